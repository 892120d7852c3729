//! A room as a task expects it: its paths, its system and what was installed for it.

use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;

use crate::LayerContents;

/// What `PATH` is in a root filesystem.
pub const IMAGE_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// Folders that a root filesystem does not supply. An image of a Harbor task can hold its tests and its solution.
pub const OWN_FOLDERS: [&str; 8] = ["/aiq", "/dev", "/logs", "/proc", "/solution", "/sys", "/tests", "/tmp"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Environment {
    /// Where the workspace appears, in place of `/workspace`.
    pub workdir: Option<PathBuf>,
    /// A folder that stands, read-only, in place of the host's system and toolchains.
    pub root: Option<PathBuf>,
    /// Steps are root there, and can change all of it. Their changes are part of their work.
    pub is_image: bool,
    /// An image's own `PATH`.
    pub search_path: Option<String>,
    pub dependencies: Option<Layer>,
    /// Over an image, what only the checks get.
    pub check_tools: Option<Layer>,
    /// In a value, `$PATH` is the room's own.
    pub variables: Vec<(String, String)>,
}

/// What a set-up made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// It holds `workspace` and `home`, or over an image `system`.
    pub folder: PathBuf,
    pub contents: LayerContents,
}

impl Environment {
    pub const USUAL: Self = Self {
        workdir: None,
        root: None,
        is_image: false,
        search_path: None,
        dependencies: None,
        check_tools: None,
        variables: Vec::new(),
    };

    /// Whether only a backend that can mount gives it.
    pub fn needs_mounts(&self) -> bool {
        self.is_image || self.root.is_some() || self.workdir() != Self::USUAL.workdir()
    }

    /// From the bottom up.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.dependencies.iter().chain(&self.check_tools)
    }

    /// The paths in the workspace that hold what was installed.
    pub fn installed(&self) -> &LayerContents {
        static NOTHING: LayerContents =
            LayerContents { roots: Vec::new(), folders: Vec::new(), made_in: None };
        self.dependencies.as_ref().map_or(&NOTHING, |layer| &layer.contents)
    }

    pub(crate) fn workdir_in_root(&self) -> &Path {
        self.workdir().strip_prefix("/").unwrap_or(self.workdir())
    }

    /// Where the workspace lies under a backend that can mount. Stored links name it so under any.
    pub(crate) fn workdir(&self) -> &Path {
        self.workdir.as_deref().unwrap_or(Path::new("/workspace"))
    }

    /// Whether the root filesystem has something of its own at this path.
    pub(crate) fn has(&self, path: &Path) -> bool {
        let below = |root: &PathBuf| root.join(path.strip_prefix("/").unwrap_or(path));
        self.root.as_ref().is_some_and(|root| below(root).symlink_metadata().is_ok())
    }
}

/// One part of a root filesystem, by its path inside.
pub enum RootEntry {
    Mount(PathBuf),
    Link(PathBuf),
}

/// The entries that show `root` without the `holes`. A read-only mount can take no new mount point, so each folder
/// above a hole is shown entry by entry.
pub fn root_entries(root: &Path, inside: &Path, holes: &[&Path]) -> io::Result<Vec<(PathBuf, RootEntry)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        let path = inside.join(entry.file_name());
        let kind = entry.file_type()?;
        if holes.contains(&path.as_path()) {
            continue;
        }
        if kind.is_symlink() {
            found.push((path, RootEntry::Link(fs::read_link(entry.path())?)));
        } else if kind.is_dir() && holes.iter().any(|hole| hole.starts_with(&path)) {
            found.extend(root_entries(&entry.path(), &path, holes)?);
        } else if kind.is_dir() || kind.is_file() {
            found.push((path, RootEntry::Mount(entry.path())));
        }
    }
    Ok(found)
}
