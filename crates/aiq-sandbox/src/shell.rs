//! A room's folders. Making and removing folders is most of what a short step costs, so untouched ones are kept.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aiq_evidence::AtPath;
use miette::Result;

use crate::{Place, scratch};

/// The folder above the home and the state, so that one mount serves both.
pub const OWN: &str = "aiq";
const KEPT: [Place; 3] = [Place::Home, Place::Tmp, Place::State];

/// Inode and status-change time. Any change to a folder's entries, mode or attributes moves that time, and no
/// program can set it back.
type Stamp = (u64, i64, i64);

/// Every folder of a room but its workspace.
pub struct Shell {
    root: PathBuf,
    stamps: Option<Vec<Stamp>>,
}

impl Shell {
    pub fn create(root: PathBuf) -> Result<Self> {
        let mut shell = Self { root, stamps: None };
        for folder in std::iter::once(shell.root.clone()).chain(shell.visible()) {
            fs::create_dir(&folder).at(&folder)?;
        }
        shell.stamps = shell.stamps();
        Ok(shell)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Removes all that the room held. The shell comes back only if no step touched it.
    pub fn vacate(self) -> Option<Self> {
        let is_empty = |place: Place| {
            fs::read_dir(self.root.join(place.relative())).is_ok_and(|mut it| it.next().is_none())
        };
        let is_untouched =
            self.stamps.is_some() && self.stamps() == self.stamps && KEPT.into_iter().all(is_empty);
        (is_untouched && scratch::clear(&self.root, &[OWN, Place::Tmp.relative()])).then_some(self)
    }

    fn visible(&self) -> impl Iterator<Item = PathBuf> {
        std::iter::once(OWN).chain(KEPT.map(Place::relative)).map(|name| self.root.join(name))
    }

    fn stamps(&self) -> Option<Vec<Stamp>> {
        let stamp =
            |folder| fs::symlink_metadata(folder).ok().map(|it| (it.ino(), it.ctime(), it.ctime_nsec()));
        self.visible().map(stamp).collect()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        scratch::remove(&self.root);
    }
}
