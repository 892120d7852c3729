//! Works on folders that untrusted code has written, without following its links.

use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use aiq_evidence::FileTime;
use fs_err as fs;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};
use walkdir::WalkDir;

use crate::scratch;

/// The path of an entry below `top`, if nothing but folders leads to it. It need not exist.
pub fn below(top: &Path, relative: &Path) -> Option<PathBuf> {
    relative.ancestors().skip(1).all(|above| is_folder(&top.join(above))).then(|| top.join(relative))
}

/// The same, with the folders above it made where nothing lies.
pub fn reach(top: &Path, relative: &Path) -> Option<PathBuf> {
    if let Some(path) = below(top, relative) {
        return Some(path);
    }
    for above in Vec::from_iter(relative.ancestors().skip(1)).into_iter().rev() {
        let _ = fs::create_dir(below(top, above)?);
    }
    below(top, relative)
}

pub fn is_folder(path: &Path) -> bool {
    path.components().as_path().symlink_metadata().is_ok_and(|it| it.is_dir())
}

/// Whatever its kind, depth and modes.
pub fn remove(path: &Path) {
    if is_folder(path) {
        let _ = fs::set_permissions(path, Permissions::from_mode(0o700));
        scratch::remove(path);
    } else {
        let _ = fs::remove_file(path);
    }
}

/// Lets the owner read a file, or list and change a folder.
pub fn open_up(path: &Path, metadata: &Metadata) -> io::Result<()> {
    let needed = if metadata.is_dir() { 0o700 } else { 0o400 };
    if metadata.is_symlink() || is_whiteout(metadata) || metadata.mode() & needed == needed {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(metadata.mode() | needed))
}

/// Copies a file, link or folder with its modes and times, as clones where the file system has them.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    open_up(from, &metadata)?;
    if metadata.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
        fs::set_permissions(to, Permissions::from_mode(metadata.mode() | 0o700))?;
    } else if metadata.is_symlink() {
        fs::os::unix::fs::symlink(fs::read_link(from)?, to)?;
    } else if metadata.is_file() {
        fs::copy(from, to)?;
    } else {
        return if is_whiteout(&metadata) { make_whiteout(to) } else { Ok(()) };
    }
    set_time(to, FileTime(metadata.mtime(), metadata.mtime_nsec() as u32))
}

/// The files below a folder, with their paths from it.
pub fn files(top: &Path) -> impl Iterator<Item = (PathBuf, walkdir::DirEntry)> {
    let found = WalkDir::new(top).follow_root_links(false).sort_by_file_name().into_iter().flatten();
    found
        .filter(|it| it.file_type().is_file())
        .filter_map(move |it| Some((it.path().strip_prefix(top).ok()?.into(), it)))
}

/// A folder's paths. On Linux its access time stays, since that tells what a set-up has listed.
pub(crate) fn list_unnoticed(folder: &Path) -> impl Iterator<Item = PathBuf> {
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{Dir, Mode, OFlags, open};
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    #[cfg(target_os = "linux")]
    let flags = flags | OFlags::NOATIME;
    let entries =
        open(folder, flags, Mode::empty()).and_then(Dir::new).into_iter().flatten().map_while(Result::ok);
    entries
        .filter(|entry| !matches!(entry.file_name().to_bytes(), b"." | b".."))
        .map(move |entry| folder.join(std::ffi::OsStr::from_bytes(entry.file_name().to_bytes())))
}

/// How an overlay records that something of a lower folder was deleted.
pub fn is_whiteout(metadata: &Metadata) -> bool {
    metadata.file_type().is_char_device() && metadata.rdev() == 0
}

/// Linux lets any user make this one device.
pub fn make_whiteout(path: &Path) -> io::Result<()> {
    use nix::sys::stat::{Mode, SFlag, mknod};
    Ok(mknod(path, SFlag::S_IFCHR, Mode::empty(), 0)?)
}

pub(crate) fn set_time(path: &Path, FileTime(seconds, nanoseconds): FileTime) -> io::Result<()> {
    let time = Timespec { tv_sec: seconds, tv_nsec: (nanoseconds % 1_000_000_000).into() };
    let times = Timestamps { last_access: time, last_modification: time };
    Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}
