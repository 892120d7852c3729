//! The part of a workspace on which a set-up depended. Tasks that agree in it share what the set-up made.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use aiq_evidence::{Digest, Entry, FileTime, WorkPath};
use aiq_sandbox::Snapshot;
use fs_err as fs;
use serde::{Deserialize, Serialize};

/// The endings of files that can name others, beside files with none.
const PROGRAMS: [&str; 12] =
    ["bash", "cjs", "cmake", "gradle", "js", "mjs", "mk", "pl", "py", "rb", "rs", "sh"];
/// The scripts of a `package.json` that a set-up runs.
const HOOKS: [&str; 6] = ["preinstall", "install", "postinstall", "prepare", "build", "setup"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inputs {
    read: BTreeSet<WorkPath>,
    listed: BTreeSet<WorkPath>,
    /// The words of its commands, any of which may be a file's name.
    named: BTreeSet<String>,
    digest: Digest,
}

impl Inputs {
    /// A task's files were last read in 2020 as well, so a later time shows that a step has read one. A hard link
    /// takes the content without reading it. Where the file system does not record reads, all count.
    ///
    /// Nothing records a look at a file's size. A program finds the file by its name or in a listing, so those count.
    pub(crate) fn used_by(script: &str, folder: &Path, workspace: &Snapshot) -> Self {
        let was_read = |path: &WorkPath| {
            folder
                .join(path.as_path())
                .symlink_metadata()
                .ok()
                .is_none_or(|it| it.atime() != FileTime::OF_TASK.0 || it.is_file() && it.nlink() > 1)
        };
        let files =
            workspace.tree().iter().filter(|(_, entry)| **entry != Entry::Folder).map(|(path, _)| path);
        let (mut read, unread): (BTreeSet<_>, BTreeSet<_>) = files.cloned().partition(was_read);
        let is_file = |path: &&WorkPath| matches!(workspace.tree()[*path], Entry::File { .. });
        let is_recorded = unread.iter().filter(is_file).find_map(|path| {
            let file = folder.join(path.as_path());
            let is_plain = file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
            is_plain.then(|| fs::read(file).is_ok() && was_read(path))
        });
        let listed = BTreeSet::from_iter(
            workspace
                .tree()
                .keys()
                .filter(|path| workspace.tree()[*path] == Entry::Folder && was_read(path))
                .cloned(),
        );
        let is_top_listed = folder.metadata().is_ok_and(|it| it.atime() != FileTime::OF_TASK.0);
        let programs = Vec::from_iter(read.iter().filter_map(|path| commands_in(path, workspace)));
        let named = BTreeSet::from_iter(programs.iter().map(String::as_str).chain([script]).flat_map(names));
        let is_named = |path: &WorkPath| {
            path.as_path().file_name().and_then(|name| name.to_str()).is_some_and(|name| named.contains(name))
        };
        let is_listed = |path: &WorkPath| path.parent().map_or(is_top_listed, |it| listed.contains(&it));
        read.extend(
            unread.into_iter().filter(|path| is_recorded != Some(true) || is_named(path) || is_listed(path)),
        );
        let named = named.into_iter().map(String::from).collect();
        let mut inputs = Self { read, listed, named, digest: Digest::of("") };
        inputs.digest = inputs.digest_in(workspace);
        inputs
    }

    /// Before a set-up runs. It dates the top folder as the task's other folders are.
    pub(crate) fn watch(folder: &Path) -> std::io::Result<()> {
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(FileTime::OF_TASK.0.unsigned_abs());
        std::fs::File::open(folder)?.set_times(std::fs::FileTimes::new().set_accessed(time))
    }

    pub(crate) fn are_in(&self, workspace: &Snapshot) -> bool {
        self.digest_in(workspace) == self.digest
    }

    /// A program can look for a file without reading it, so the names at the top and beside what was read count too.
    fn digest_in(&self, workspace: &Snapshot) -> Digest {
        let above = self.read.iter().flat_map(|path| path.as_path().ancestors().skip(1));
        let folders = BTreeSet::from_iter(
            above.chain(self.listed.iter().map(WorkPath::as_path)).chain([Path::new("")]),
        );
        let is_seen = |path: &Path| {
            path.parent().is_some_and(|it| folders.contains(it))
                || path
                    .file_name()
                    .and_then(|name| name.to_str())
                    .is_some_and(|name| self.named.contains(name))
        };
        let seen = workspace.tree().iter().filter(|(path, _)| is_seen(path.as_path()));
        Digest::of_json(&Vec::from_iter(
            seen.map(|(path, entry)| (path, self.read.contains(path).then_some(entry))),
        ))
    }
}

/// The part of a file that may have been run.
fn commands_in(path: &WorkPath, workspace: &Snapshot) -> Option<String> {
    let Entry::File { digest, .. } = workspace.tree()[path] else { return None };
    let text = || std::io::read_to_string(workspace.open(digest).ok()?).ok();
    if path.as_path().ends_with("package.json") {
        let package: serde_json::Value = serde_json::from_str(&text()?).ok()?;
        return Some(String::from_iter(HOOKS.map(|hook| package["scripts"][hook].to_string())));
    }
    path.as_path().extension().is_none_or(|own| PROGRAMS.iter().any(|it| own == *it)).then(text)?
}

fn names(commands: &str) -> impl Iterator<Item = &str> {
    commands
        .split(|symbol: char| !symbol.is_alphanumeric() && !"._-+@".contains(symbol))
        .filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_linked_counts_as_read() {
        let [task, room] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let with = |text: &str| {
            fs::write(task.path().join("in.txt"), text).unwrap();
            fs::write(task.path().join("other.txt"), "other").unwrap();
            Snapshot::of(task.path()).unwrap()
        };
        let first = with("first");
        first.furnish(room.path()).unwrap();
        Inputs::watch(room.path()).unwrap();
        fs::hard_link(room.path().join("in.txt"), room.path().join("out.txt")).unwrap();
        let inputs = Inputs::used_by("", room.path(), &first);
        assert!(inputs.are_in(&first) && !inputs.are_in(&with("second")));
    }
}
