//! What a set-up made, which lies under each room of its task and is no part of an answer.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use aiq_evidence::FileTime;
use fs_err as fs;

use walkdir::WalkDir;

use crate::folder_tree::set_time;
use crate::{Environment, Layer, RoomFolder, folder_tree};

/// Where package managers put programs.
const PROGRAMS: [(RoomFolder, &str); 7] = [
    (RoomFolder::Workspace, ".venv/bin"),
    (RoomFolder::Workspace, "venv/bin"),
    (RoomFolder::Workspace, "node_modules/.bin"),
    (RoomFolder::Home, ".local/bin"),
    (RoomFolder::Home, ".cargo/bin"),
    (RoomFolder::Home, "go/bin"),
    (RoomFolder::Home, "node_modules/.bin"),
];
/// A larger file is no script or setting.
const LARGEST_REWRITTEN: u64 = 1 << 20;

impl Layer {
    /// Its part of a room's workspace or home.
    pub fn part(&self, folder: RoomFolder, environment: &Environment) -> PathBuf {
        self.folder.join(Self::part_name(folder, environment))
    }

    pub fn part_name(folder: RoomFolder, environment: &Environment) -> PathBuf {
        match (folder, environment.is_image) {
            (RoomFolder::Home, false) => "home".into(),
            (RoomFolder::Home, true) => "system/root".into(),
            (_, false) => "workspace".into(),
            (_, true) => Path::new("system").join(environment.workdir_in_root()),
        }
    }

    pub(crate) fn program_folders(
        &self,
        environment: &Environment,
    ) -> impl Iterator<Item = (RoomFolder, &str)> {
        PROGRAMS.into_iter().filter(move |(folder, path)| self.part(*folder, environment).join(path).is_dir())
    }

    /// For a room that has no overlay.
    pub(crate) fn copy_into(&self, room: &Path, environment: &Environment) -> io::Result<()> {
        let [workspace, home] = [RoomFolder::Workspace, RoomFolder::Home].map(|it| room.join(it.relative()));
        let from = self.part(RoomFolder::Workspace, environment);

        folder_tree::copy(&self.part(RoomFolder::Home, environment), &home)?;
        self.contents.copy(&from, &workspace)?;
        let Some(old) = &self.contents.made_in else { return Ok(()) };
        let copied =
            self.contents.roots.iter().filter_map(|root| folder_tree::below(&workspace, root.as_path()));
        copied.chain([home]).try_for_each(|top| relocate(&top, old, room))
    }
}

/// A virtual environment's scripts and an editable package name the room in which they were installed.
fn relocate(top: &Path, old: &Path, new: &Path) -> io::Result<()> {
    let [old_text, new_text] = [old, new].map(|room| format!("{}/", room.display()));
    for found in WalkDir::new(top).follow_root_links(false) {
        let found = found?;
        let path = found.path();
        let metadata = found.metadata()?;
        if found.path_is_symlink() {
            let Ok(rest) = fs::read_link(path)?.strip_prefix(old).map(Path::to_owned) else { continue };
            fs::remove_file(path).and_then(|()| fs::os::unix::fs::symlink(new.join(rest), path))?;
        } else if metadata.is_file() && metadata.len() <= LARGEST_REWRITTEN {
            let text =
                fs::read_to_string(path).ok().filter(|text| text.contains(&old_text) && !text.contains('\0'));
            let Some(text) = text else { continue };
            fs::remove_file(path).and_then(|()| fs::write(path, text.replace(&old_text, &new_text)))?;
            fs::set_permissions(path, metadata.permissions())?;
            set_time(path, FileTime(std::os::unix::fs::MetadataExt::mtime(&metadata), 0))?;
        }
    }
    Ok(())
}

pub(crate) fn joined(folders: impl Iterator<Item = PathBuf>, rest: &std::ffi::OsStr) -> OsString {
    let mut parts = Vec::from_iter(folders.map(PathBuf::into_os_string));
    parts.retain(|part| !part.as_bytes().contains(&b':'));
    parts.push(rest.into());
    parts.join(":".as_ref())
}
