use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::ops::Bound;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use aiq_evidence::{Artifacts, AtPath, Changes, Digest, Entry, Hasher, Tree, WorkPath};
use miette::{Result, bail, miette};
use walkdir::WalkDir;

/// A folder's tree, and where each file's content lies.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    tree: Tree,
    contents: HashMap<Digest, PathBuf>,
}

impl Snapshot {
    /// Reads a folder without following a link in it or opening a special file.
    pub fn of(folder: &Path) -> Result<Self> {
        let mut snapshot = Self::default();
        for found in WalkDir::new(folder).min_depth(1) {
            let found = found.map_err(|error| miette!("{error}"))?;
            let path = found.path();
            let entry = read_entry(path, &fs::symlink_metadata(path).at(path)?).at(path)?;
            if let Entry::File { digest, .. } = entry {
                snapshot.contents.insert(digest, path.into());
            }
            let relative = path.strip_prefix(folder).expect("the walk stays in the folder");
            snapshot.tree.insert(WorkPath::new(relative).map_err(|error| miette!(error))?, entry);
        }
        Ok(snapshot)
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn open(&self, digest: Digest) -> Result<File> {
        let path = self.content(digest)?;
        File::open(path).at(path)
    }

    /// This snapshot with another laid over it.
    pub fn overlay(&self, top: &Self) -> Self {
        let mut merged = self.clone();
        for (path, entry) in &top.tree {
            if *entry != Entry::Folder {
                merged.remove(path);
            }
            merged.tree.insert(path.clone(), entry.clone());
        }
        merged.contents.extend(top.contents.clone());
        merged
    }

    /// Takes out a path and whatever lies below it.
    pub fn remove(&mut self, path: &WorkPath) {
        let from = self.tree.range((Bound::Included(path), Bound::Unbounded)).map(|(below, _)| below);
        let gone: Vec<WorkPath> =
            from.take_while(|below| below.as_path().starts_with(path.as_path())).cloned().collect();
        for below in gone {
            self.tree.remove(&below);
        }
    }

    /// The workspace that an agent left, from its sealed changes.
    pub fn apply(&self, changes: &Changes, artifacts: &Artifacts) -> Result<Self> {
        let tree = changes.apply(&self.tree).map_err(|error| miette!(error))?;
        let mut contents = self.contents.clone();
        contents.extend(changes.files().map(|digest| (digest, artifacts.path(digest))));
        Ok(Self { tree, contents })
    }

    /// Writes the files into an empty folder, without special files or links that lead out of it or nowhere.
    pub fn restore(&self, folder: &Path) -> Result<()> {
        self.write(folder)?;
        let confined = cap_std::fs::Dir::open_ambient_dir(folder, cap_std::ambient_authority()).at(folder)?;
        let links = self.tree.iter().filter(|(_, entry)| matches!(entry, Entry::Link { .. }));
        let stray: Vec<&Path> =
            links.map(|(path, _)| path.as_path()).filter(|path| confined.metadata(path).is_err()).collect();
        stray.into_iter().try_for_each(|path| confined.remove_file(path).at(folder.join(path)))
    }

    /// Every entry's parent is a folder made here, so nothing is written through a link.
    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        for (path, entry) in &self.tree {
            let path = folder.join(path.as_path());
            match entry {
                Entry::Folder => fs::create_dir(&path).at(&path)?,
                Entry::Link { target } => symlink(target, &path).at(&path)?,
                Entry::Special => {}
                Entry::File { digest, executable } => {
                    let mode = if *executable { 0o755 } else { 0o644 };
                    let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(&path);
                    let mut out = Hasher::new(file.at(&path)?);
                    io::copy(&mut self.open(*digest)?, &mut out).at(&path)?;
                    if out.finish().0 != *digest {
                        bail!("{} changed while it was in use", self.content(*digest)?.display());
                    }
                }
            }
        }
        Ok(())
    }

    fn content(&self, digest: Digest) -> Result<&PathBuf> {
        self.contents.get(&digest).ok_or_else(|| miette!("the snapshot holds no file with digest {digest}"))
    }
}

pub(crate) fn read_entry(path: &Path, metadata: &fs::Metadata) -> io::Result<Entry> {
    Ok(if metadata.is_dir() {
        Entry::Folder
    } else if metadata.is_symlink() {
        Entry::Link { target: fs::read_link(path)? }
    } else if metadata.is_file() {
        Entry::File { digest: Digest::of_file(path)?, executable: metadata.permissions().mode() & 0o100 != 0 }
    } else {
        Entry::Special
    })
}
