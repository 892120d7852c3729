//! A room as a task from a container expects it. Only bubblewrap can give one.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// What `PATH` is in a root filesystem.
pub const IMAGE_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Environment {
    /// Where the workspace appears, in place of `/workspace`.
    pub workdir: Option<PathBuf>,
    /// A folder that stands, read-only, in place of the host's system and toolchains.
    pub root: Option<PathBuf>,
    /// In a value, `$PATH` is the room's own.
    pub variables: Vec<(String, String)>,
}

impl Environment {
    pub const USUAL: Self = Self { workdir: None, root: None, variables: Vec::new() };

    /// Whether the root filesystem has something of its own at this path.
    pub(crate) fn has(&self, path: &Path) -> bool {
        let below = |root: &PathBuf| root.join(path.strip_prefix("/").unwrap_or(path));
        self.root.as_ref().is_some_and(|root| below(root).symlink_metadata().is_ok())
    }
}

/// One piece of a root filesystem, by its path inside.
pub enum Piece {
    Mount(PathBuf),
    Link(PathBuf),
}

/// The pieces that show `root` without the `holes`. A read-only mount can take no new mount point, so each folder
/// above a hole is shown entry by entry.
pub fn pieces(root: &Path, inside: &Path, holes: &[&Path]) -> io::Result<Vec<(PathBuf, Piece)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        let (path, kind) = (inside.join(entry.file_name()), entry.file_type()?);
        if holes.contains(&path.as_path()) {
            continue;
        }
        if kind.is_symlink() {
            found.push((path, Piece::Link(fs::read_link(entry.path())?)));
        } else if kind.is_dir() && holes.iter().any(|hole| hole.starts_with(&path)) {
            found.extend(pieces(&entry.path(), &path, holes)?);
        } else if kind.is_dir() || kind.is_file() {
            found.push((path, Piece::Mount(entry.path())));
        }
    }
    Ok(found)
}
