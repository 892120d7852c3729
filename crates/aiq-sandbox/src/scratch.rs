//! The temporary folder that holds one process's rooms.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

const PREFIX: &str = "aiq-scratch-";
/// Folders deeper than this are moved to the top before they are removed, so no path or stack grows long.
const SHALLOW: usize = 8;

/// A private folder, locked while its owner lives. An unlocked one is a leftover, which the next owner removes.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let parent = parent.canonicalize()?;
        sweep(&parent)?;
        loop {
            let private = Permissions::from_mode(0o700);
            let path =
                tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(&parent)?.keep();
            // Another process may sweep the folder away before the lock is taken.
            match File::open(&path).and_then(|lock| lock.lock().map(|()| lock)) {
                Ok(lock) if path.exists() => return Ok(Self { path, _lock: lock }),
                Err(error) if path.exists() => return Err(error),
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn sweep(parent: &Path) -> io::Result<()> {
    let ours = |entry: &fs::DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|it| it.is_dir() && it.uid() == rustix::process::geteuid().as_raw())
    };
    for entry in fs::read_dir(parent)?.flatten().filter(ours) {
        if let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            remove(&entry.path());
        }
    }
    Ok(())
}

/// Removes a folder whatever its depth and modes. What cannot be removed is left for the next sweep.
pub fn remove(root: &Path) {
    let mut lifted = Vec::new();
    empty(root, 0, root, &mut lifted);
    while let Some(folder) = lifted.pop() {
        empty(&folder, 0, root, &mut lifted);
        let _ = fs::remove_dir(folder);
    }
    let _ = fs::remove_dir(root);
}

fn empty(folder: &Path, depth: usize, root: &Path, lifted: &mut Vec<PathBuf>) {
    let entries: Vec<fs::DirEntry> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    for entry in entries {
        let path = entry.path();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let _ = fs::remove_file(path);
            continue;
        }
        if fs::remove_dir(&path).is_ok() {
            continue;
        }
        let _ = fs::set_permissions(&path, Permissions::from_mode(0o700));
        if depth < SHALLOW {
            empty(&path, depth + 1, root, lifted);
            let _ = fs::remove_dir(path);
        } else if let Ok(metadata) = entry.metadata() {
            let top = root.join(format!("lifted-{}", metadata.ino()));
            if fs::rename(path, &top).is_ok() {
                lifted.push(top);
            }
        }
    }
}
