//! The changes to an image's file system. While steps run, they are the upper folder of an overlay, with the workspace
//! in its place. At rest they lie in the workspace's `.aiq-root`, and so are stored like any other work.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aiq_evidence::Limits;
use fs_err as fs;
use walkdir::WalkDir;

use crate::environment::IMAGE_PATH;
use crate::folder_tree::{self, below, is_folder, is_whiteout, make_whiteout, open_up};
use crate::{Environment, RoomFolder};

pub const SYSTEM_CHANGES: &str = ".aiq-root";
/// As in an image's layer, an empty file with this in front of a name deletes what has that name.
pub const DELETED: &str = ".wh.";
pub(crate) const UPPER: &str = "system";

/// The sandbox's own, a verifier's, caches, and where agents keep their sessions.
const NEVER_STORED: [&str; 16] = [
    "aiq",
    "logs/agent",
    "logs/verifier",
    "solution",
    "tests",
    "root/.bun/install/cache",
    "root/.cache",
    "root/.config/mini-swe-agent",
    "root/.config/opencode",
    "root/.local/share/opencode",
    "root/.local/state/opencode",
    "root/.npm",
    "tmp/node-compile-cache",
    "tmp/opencode",
    "var/cache/apt",
    "var/lib/apt/lists",
];

pub(crate) struct System<'a> {
    pub room: &'a Path,
    pub environment: &'a Environment,
}

impl System<'_> {
    pub fn upper(&self) -> PathBuf {
        self.room.join(UPPER)
    }

    /// Leaves an empty folder where the workspace was.
    pub fn assemble(&self) -> io::Result<()> {
        let upper = self.upper();
        let workspace = self.room.join(RoomFolder::Workspace.relative());
        let stored = workspace.join(SYSTEM_CHANGES);
        if is_folder(&stored) { fs::rename(stored, &upper) } else { fs::create_dir(&upper) }?;
        let workdir = self.environment.workdir_in_root();
        let mounted = ["aiq", "dev", "proc", "etc/hosts", "etc/resolv.conf"].map(Path::new);
        let in_the_way = workdir.ancestors().skip(1).filter(|above| !is_folder(&upper.join(above)));
        Vec::from_iter(in_the_way)
            .into_iter()
            .rev()
            .chain(mounted)
            .chain([workdir])
            .for_each(|path| self.remove(path));
        let place = folder_tree::reach(&upper, workdir).ok_or(io::ErrorKind::NotADirectory)?;
        fs::rename(&workspace, place).and_then(|()| fs::create_dir(&workspace))?;

        self.remove_stand_ins();
        let found =
            WalkDir::new(&upper).min_depth(1).into_iter().flatten().filter(|it| it.file_type().is_file());
        for found in Vec::from_iter(found) {
            let name = found.file_name().as_bytes().strip_prefix(DELETED.as_bytes());
            if let Some(name) = name.filter(|name| !matches!(*name, b"" | b"." | b"..")) {
                let deleted = found.path().with_file_name(OsStr::from_bytes(name));
                fs::remove_file(found.path())?;
                deleted.symlink_metadata().map(drop).or_else(|_| make_whiteout(&deleted))?;
            } else if self
                .is_kept_from_answers(found.path().strip_prefix(&upper).expect("the walk stays in it"))
            {
                fs::remove_file(found.path())?;
            }
        }
        Ok(())
    }

    /// Makes each deletion explicit, and takes out the places at which something was mounted.
    pub fn settle(&self, mounted: &[PathBuf]) -> io::Result<()> {
        self.settle_folder(Path::new(""), false)?;
        for path in
            mounted.iter().map(|path| path.strip_prefix("/").unwrap_or(path)).chain([Path::new("aiq")])
        {
            self.remove(path);
            let emptied =
                path.ancestors().skip(1).filter(|it| !self.environment.workdir_in_root().starts_with(it));
            emptied.filter_map(|it| below(&self.upper(), it)).for_each(|folder| drop(fs::remove_dir(folder)));
        }
        Ok(())
    }

    /// The inverse of [`System::assemble`], once it is settled.
    pub fn take_apart(&self) -> io::Result<()> {
        let upper = self.upper();
        NEVER_STORED.iter().for_each(|path| self.remove(path.as_ref()));
        let workdir = self.environment.workdir_in_root();
        let installed = self.environment.installed();
        let is_deleted = |path: &PathBuf| {
            below(&upper, path).and_then(|it| it.symlink_metadata().ok()).is_some_and(|it| is_whiteout(&it))
        };
        let [roots, folders] = [&installed.roots, &installed.folders]
            .map(|paths| paths.iter().map(|it| workdir.join(it.as_path())));
        roots.chain(folders.filter(is_deleted)).for_each(|path| self.remove(&path));
        let walk = WalkDir::new(&upper).min_depth(1).max_depth(Limits::DEPTH).contents_first(true);
        for found in Vec::from_iter(walk.into_iter().flatten()) {
            let path = found.path().strip_prefix(&upper).expect("the walk stays in it");
            let metadata = found.metadata()?;
            let is_unchanged = |lower: PathBuf| {
                lower.join(path).symlink_metadata().is_ok_and(|it| it.mode() == metadata.mode())
            };
            if is_whiteout(&metadata) {
                let name = OsString::from_iter([DELETED.as_ref(), found.file_name()]);
                fs::remove_file(found.path())
                    .and_then(|()| fs::write(found.path().with_file_name(name), ""))?;
            } else if metadata.is_dir() && !path.starts_with(workdir) {
                if found.file_name() == "__pycache__"
                    && self.lowers().any(|it| it.join(path).with_file_name("").is_dir())
                {
                    folder_tree::remove(found.path());
                } else if self.lowers().any(is_unchanged) {
                    let _ = fs::remove_dir(found.path());
                }
            }
        }
        let workspace = self.room.join(RoomFolder::Workspace.relative());
        if let Some(place) = below(&upper, workdir).filter(|place| is_folder(place)) {
            fs::rename(place, &workspace)?;
        }
        workdir
            .ancestors()
            .skip(1)
            .filter_map(|it| below(&upper, it))
            .for_each(|folder| drop(fs::remove_dir(folder)));
        let stored = workspace.join(SYSTEM_CHANGES);
        folder_tree::remove(&stored);
        if is_folder(&upper) { fs::rename(upper, stored) } else { Ok(()) }
    }

    /// A folder that was deleted and made again hides all that the image has in it.
    fn settle_folder(&self, folder: &Path, is_hidden: bool) -> io::Result<()> {
        let on_disk = self.upper().join(folder);
        open_up(&on_disk, &fs::symlink_metadata(&on_disk)?)?;
        let mut mark = [0];
        let is_opaque =
            rustix::fs::lgetxattr(&on_disk, "user.overlay.opaque", &mut mark).is_ok() && mark == *b"y";
        let mut own = BTreeSet::new();
        for entry in fs::read_dir(&on_disk)? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            let is_within_limits =
                path.iter().count() < Limits::DEPTH && path.as_os_str().len() < Limits::PATH_BYTES;
            if entry.file_type()?.is_dir() && is_within_limits {
                self.settle_folder(&path, is_hidden || is_opaque)?;
            }
            own.insert(entry.file_name());
        }
        let hidden = self
            .lowers()
            .filter(|_| is_hidden || is_opaque)
            .filter(|it| below(it, &folder.join("any")).is_some());
        for entry in hidden.flat_map(|lower| fs::read_dir(lower.join(folder))).flatten() {
            let name = entry?.file_name();
            if own.insert(name.clone()) {
                make_whiteout(&on_disk.join(name))?;
            }
        }
        Ok(())
    }

    /// Whatever an answer has put on `PATH` under the name of one of the checks' own programs.
    fn remove_stand_ins(&self) {
        let environment = self.environment;
        let Some(tools) = &environment.check_tools else { return };
        let named =
            environment.variables.iter().filter(|(name, _)| name == "PATH").map(|(_, value)| value.as_str());
        let listed = named.chain([
            environment.search_path.as_deref().unwrap_or(IMAGE_PATH),
            "/root/.local/bin:/root/.cargo/bin",
        ]);
        let folders = listed.flat_map(|it| it.split(':')).filter_map(|it| it.strip_prefix('/'));
        let folders = Vec::from_iter(folders.map(Path::new));
        let installed = folders.iter().filter_map(|it| below(&tools.folder.join(UPPER), &it.join("any")));
        for program in installed.flat_map(|it| fs::read_dir(it.with_file_name(""))).flatten().flatten() {
            folders.iter().for_each(|folder| self.remove(&folder.join(program.file_name())));
        }
    }

    /// The programs that were installed for the checks alone.
    fn is_kept_from_answers(&self, path: &Path) -> bool {
        let installed =
            self.environment.check_tools.as_ref().and_then(|it| below(&it.folder.join(UPPER), path));
        installed
            .and_then(|it| it.symlink_metadata().ok())
            .is_some_and(|it| !it.is_dir() && it.mode() & 0o100 != 0)
    }

    /// From the bottom up.
    pub fn lowers(&self) -> impl Iterator<Item = PathBuf> {
        self.environment
            .root
            .iter()
            .cloned()
            .chain(self.environment.layers().map(|layer| layer.folder.join(UPPER)))
    }

    fn remove(&self, path: &Path) {
        below(&self.upper(), path)
            .filter(|_| path.parent().is_some())
            .inspect(|path| folder_tree::remove(path));
    }
}
