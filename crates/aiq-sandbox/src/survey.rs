//! Reads the workspace that an agent left, with its modes, times and hard links.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use aiq_evidence::json::MAX_INTEGER;
use aiq_evidence::{Attributes, Boundary, Entry, FileTime, Limits, WorkPath};
use aiq_files::FileResult;
use fs_err as fs;
use miette::Result;

use crate::snapshot::work_path;
use crate::{LayerContents, Snapshot, folder_tree};

/// Whether a path, which may be a folder, is build output that is not stored.
pub type Unstored<'a> = &'a dyn Fn(&WorkPath, bool) -> bool;

/// Whether a new path, which may be an empty folder, is the agent's program's own and not its model's work.
pub type ProgramsOwn<'a> = &'a dyn Fn(&Path, bool) -> bool;

pub(crate) struct Survey<'a> {
    pub base: &'a Snapshot,
    pub is_programs: ProgramsOwn<'a>,
    pub is_unstored: Unstored<'a>,
    pub installed: &'a LayerContents,
    pub limits: Limits,
}

/// What was found, with the metadata from before anything was made readable.
#[derive(Default)]
struct Listing {
    entries: BTreeMap<WorkPath, Metadata>,
    unstored: Vec<WorkPath>,
}

impl Survey<'_> {
    /// No process of the agent is left, so nothing changes between looking at a path and opening it.
    pub fn of(&self, workspace: &Path) -> Result<Result<Snapshot, Boundary>> {
        let Listing { entries, mut unstored } = match self.list(workspace)? {
            Ok(listing) => listing,
            Err(boundary) => return Ok(Err(boundary)),
        };
        let mut left = Snapshot::default();
        for (path, metadata) in &entries {
            left.read(path.clone(), &workspace.join(path.as_path()), metadata)?;
        }
        left.take_attributes(&entries);
        unstored.sort();
        unstored.iter().for_each(|path| left.revert(path, self.base));
        Ok(Ok(Snapshot { unstored, ..left }))
    }

    /// Lists everything before anything is read, so that an oversized workspace is refused quickly.
    fn list(&self, workspace: &Path) -> Result<Result<Listing, Boundary>> {
        let mut listing = Listing::default();
        let mut size = Size::default();
        // Without a sandbox, an agent can remove its workspace or put a link in its place.
        let Some(root) = fs::symlink_metadata(workspace).ok().filter(Metadata::is_dir) else {
            return Ok(Ok(listing));
        };
        make_readable(workspace, &root)?;
        let mut folders = vec![(PathBuf::new(), 0)];
        while let Some((folder, depth)) = folders.pop() {
            for child in fs::read_dir(workspace.join(&folder)).or_report()? {
                let child = child.or_report()?;
                let path = work_path(&folder.join(child.file_name()))?;
                if depth >= Limits::DEPTH || path.as_path().as_os_str().len() >= Limits::PATH_BYTES {
                    return Ok(Err(Boundary::WorkspaceDepth));
                }
                let metadata = child.metadata().or_report()?;
                if folder_tree::is_whiteout(&metadata) || self.installed.roots.binary_search(&path).is_ok() {
                    continue;
                }
                if (self.is_unstored)(&path, metadata.is_dir()) {
                    listing.unstored.push(path);
                    continue;
                }
                let is_empty =
                    metadata.is_dir() && fs::read_dir(child.path()).is_ok_and(|mut it| it.next().is_none());
                if !self.base.tree.contains_key(&path) && (self.is_programs)(path.as_path(), is_empty) {
                    continue;
                }
                if metadata.is_dir() {
                    make_readable(&child.path(), &metadata)?;
                    folders.push((path.as_path().into(), depth + 1));
                }
                if let Some(boundary) = size.add(&metadata, self.limits) {
                    return Ok(Err(boundary));
                }
                listing.entries.insert(path, metadata);
            }
        }
        // A set-up's folder is part of the answer only with what the agent put there.
        for folder in self.installed.folders.iter().rev().filter(|it| !self.base.tree.contains_key(it)) {
            let next = listing.entries.range(folder..).nth(1);
            let is_filled = next.is_some_and(|(path, _)| path.as_path().starts_with(folder.as_path()));
            if !is_filled && listing.entries.get(folder).is_some_and(Metadata::is_dir) {
                listing.entries.remove(folder);
            }
        }
        // Only now, since hard links share a mode.
        for (path, metadata) in listing.entries.iter().filter(|(_, metadata)| metadata.is_file()) {
            make_readable(&workspace.join(path.as_path()), metadata)?;
        }
        Ok(Ok(listing))
    }
}

impl Snapshot {
    /// Reads a folder of finished work as it is, and changes nothing in it.
    pub fn with_attributes(folder: &Path) -> Result<Self> {
        let mut snapshot = Self::of(folder)?;
        let look = |path: &WorkPath| Ok((path.clone(), fs::symlink_metadata(folder.join(path.as_path()))?));
        let entries = snapshot.tree.keys().map(look).collect::<std::io::Result<_>>().or_report()?;
        snapshot.take_attributes(&entries);
        Ok(snapshot)
    }

    /// The boundary that a room furnished with this would have crossed before its agent started.
    pub fn boundary(&self, limits: Limits) -> Option<Boundary> {
        let is_too_deep = |path: &Path| {
            path.components().count() > Limits::DEPTH || path.as_os_str().len() >= Limits::PATH_BYTES
        };
        if self.tree.keys().any(|path| is_too_deep(path.as_path())) {
            return Some(Boundary::WorkspaceDepth);
        }
        let length = |entry: &Entry| match entry {
            Entry::File { digest, .. } => self.contents.get(digest)?.metadata().ok().map(|it| it.len()),
            _ => None,
        };
        let bytes = self.tree.values().filter_map(length).fold(0, u64::saturating_add);
        Size { files: self.tree.len() as u64, bytes, ..Size::default() }.boundary(limits)
    }

    fn take_attributes(&mut self, entries: &BTreeMap<WorkPath, Metadata>) {
        let mut first_names = HashMap::new();
        for (path, metadata) in entries {
            let is_linked = metadata.is_file() && metadata.nlink() > 1;
            let first = if is_linked { *first_names.entry(metadata.ino()).or_insert(path) } else { path };
            let most = MAX_INTEGER.cast_signed();
            let attributes = Attributes {
                mode: if metadata.is_symlink() { 0o777 } else { metadata.mode() & 0o7777 },
                modified: FileTime(metadata.mtime().clamp(-most, most), metadata.mtime_nsec() as u32),
                same_as: (first != path).then(|| first.clone()),
            };
            self.set_attributes(path, attributes);
        }
        self.sealed_at = Some(now());
    }
}

/// How much a folder holds. A file with several names has its bytes counted once.
#[derive(Default)]
pub(crate) struct Size {
    files: u64,
    bytes: u64,
    linked: HashSet<u64>,
}

impl Size {
    pub fn add(&mut self, entry: &Metadata, limits: Limits) -> Option<Boundary> {
        self.files += 1;
        if entry.is_file() && (entry.nlink() == 1 || self.linked.insert(entry.ino())) {
            self.bytes = self.bytes.saturating_add(entry.len());
        }
        self.boundary(limits)
    }

    fn boundary(&self, limits: Limits) -> Option<Boundary> {
        if self.files > limits.workspace_files {
            return Some(Boundary::WorkspaceFiles);
        }
        (self.bytes > Limits::bytes(limits.workspace_mb)).then_some(Boundary::WorkspaceSize)
    }
}

/// By the clock that gives files their times.
pub(crate) fn now() -> FileTime {
    let since = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    FileTime(since.as_secs().cast_signed(), since.subsec_nanos())
}

fn make_readable(path: &Path, metadata: &Metadata) -> Result<()> {
    let needed = if metadata.is_dir() { 0o700 } else { 0o400 };
    let mode = metadata.permissions().mode();
    if mode & needed == needed {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(mode | needed)).or_report()
}
