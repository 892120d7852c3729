//! The files of one commit, with those of its submodules and its large files where the clone has them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;

use aiq_evidence::WorkPath;
use aiq_files::FileResult;
use fs_err as fs;
use globset::GlobSet;
use miette::Result;
use regex::bytes::Regex;

use super::git::{Listed, Repository};
use super::{MiningError, Reason};

const MOST_BYTES: u64 = 1 << 30;
/// Documentation of this size has been generated, and every task would hold a copy.
const MOST_DOCS_BYTES: u64 = 10 << 20;
const DOCS: [&str; 4] = ["doc/", "docs/", "site/", "website/"];
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

#[derive(Clone, Debug, Default)]
pub struct File {
    pub bytes: Vec<u8>,
    mode: String,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub files: BTreeMap<String, File>,
    /// What the clone lacks, each with the way to get it.
    pub lacking: BTreeSet<String>,
}

impl Tree {
    /// With `only`, it holds no other path.
    pub fn read(
        repository: &Repository,
        commit: &str,
        excluded: &GlobSet,
        only: Option<&[&str]>,
    ) -> Result<Self> {
        let mut listed = wanted(repository.list(commit)?, excluded);
        let is_asked = |it: &Listed| only.is_none_or(|paths| paths.contains(&it.path.as_str()));
        let (submodules, blobs): (Vec<_>, Vec<_>) =
            listed.extract_if(.., |it| is_asked(it)).partition(|it| it.mode == SUBMODULE);
        if blobs.iter().filter_map(|it| it.bytes).sum::<u64>() > MOST_BYTES {
            return Err(Reason::TooLarge
                .with("the repository holds over 1 GB; leave some out with --exclude")
                .into());
        }
        let mut tree = Self::default();
        let contents = repository.contents(&Vec::from_iter(blobs.iter().map(|it| it.id.as_str())))?;
        for (Listed { path, mode, .. }, bytes) in blobs.into_iter().zip(contents) {
            let said = format!("it lacks {path} of commit {commit}");
            let bytes = bytes.ok_or_else(|| MiningError::Git { repository: repository.top.clone(), said })?;
            let bytes = tree.large_file(repository, bytes);
            tree.files.insert(path, File { bytes, mode });
        }
        for Listed { path, id, .. } in submodules {
            let inner =
                Repository::open(&repository.top.join(&path)).ok().filter(|it| it.top != repository.top);
            match inner.and_then(|inner| Self::read(&inner, &id, &GlobSet::empty(), None).ok()) {
                Some(inner) => {
                    let files = inner.files.into_iter().map(|(own, file)| (format!("{path}/{own}"), file));
                    tree.files.extend(files.filter(|(path, _)| !is_excluded(path, excluded)));
                    tree.lacking.extend(inner.lacking);
                }
                None => {
                    tree.lacking.insert(format!(
                        "The submodule {path} is not in this clone, so tasks lack it. If tests need it, run: git submodule update --init --recursive"
                    ));
                }
            }
        }
        Ok(tree)
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Empty for a file that is absent or no text.
    pub fn text(&self, path: &str) -> &str {
        self.files.get(path).and_then(|file| str::from_utf8(&file.bytes).ok()).unwrap_or_default()
    }

    pub fn set_text(&mut self, path: &str, text: String) {
        self.files.entry(path.into()).or_default().bytes = text.into();
    }

    /// A link that leads nowhere or out of the folder is left out, since no task can hold one.
    pub fn write(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).or_report()?;
        let (links, files): (Vec<_>, Vec<_>) = self.files.iter().partition(|(_, file)| file.mode == LINK);
        for path in self.files.keys() {
            fs::create_dir_all(folder.join(path).with_file_name("")).or_report()?;
        }
        for (path, file) in files {
            let mode = Permissions::from_mode(if file.mode.ends_with("755") { 0o755 } else { 0o644 });
            fs::write(folder.join(path), &file.bytes)
                .and_then(|()| fs::set_permissions(folder.join(path), mode))
                .or_report()?;
        }
        for (path, file) in links.iter().filter(|(_, file)| !file.bytes.starts_with(b"/")) {
            fs::os::unix::fs::symlink(OsStr::from_bytes(&file.bytes), folder.join(path)).or_report()?;
        }
        let top = fs::canonicalize(folder).or_report()?;
        let strays = links.iter().map(|(path, _)| folder.join(path));
        let strays = strays.filter(|link| !link.canonicalize().is_ok_and(|real| real.starts_with(&top)));
        Vec::from_iter(strays).iter().for_each(|link| _ = fs::remove_file(link));
        Ok(())
    }

    /// The file that a Git LFS pointer stands for. Anything else stays as it is.
    fn large_file(&mut self, repository: &Repository, bytes: Vec<u8>) -> Vec<u8> {
        static POINTER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\Aversion https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})").expect("it is valid")
        });
        let Some(id) = POINTER.captures(&bytes).map(|it| String::from_utf8_lossy(&it[1]).into_owned()) else {
            return bytes;
        };
        fs::read(repository.git_folder.join("lfs/objects").join(&id[..2]).join(&id[2..4]).join(&id)).unwrap_or_else(|_| {
            let advice = "Some Git LFS files are not in this clone, so tasks hold their pointers. If tests need them, run: git lfs fetch --all";
            self.lacking.insert(advice.into());
            bytes
        })
    }
}

/// What a task may hold of a commit.
pub fn wanted(mut listed: Vec<Listed>, excluded: &GlobSet) -> Vec<Listed> {
    for docs in DOCS {
        let bytes: u64 = listed.iter().filter(|it| it.path.starts_with(docs)).filter_map(|it| it.bytes).sum();
        listed.retain(|it| bytes <= MOST_DOCS_BYTES || !it.path.starts_with(docs));
    }
    let is_plain = |path: &str| {
        WorkPath::new(path).is_ok() && path.split('/').all(|part| !part.eq_ignore_ascii_case(".git"))
    };
    listed.retain(|it| is_plain(&it.path) && !is_excluded(&it.path, excluded));
    listed
}

pub fn is_excluded(path: &str, excluded: &GlobSet) -> bool {
    Path::new(path).ancestors().any(|it| excluded.is_match(it))
}
