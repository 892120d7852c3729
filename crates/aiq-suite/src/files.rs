//! A folder in memory.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    /// Unix permission bits.
    pub mode: u32,
}

impl File {
    pub const PLAIN: u32 = 0o644;
    pub const EXECUTABLE: u32 = 0o755;

    pub fn plain(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), mode: Self::PLAIN }
    }
}

/// Files by their relative path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files(pub BTreeMap<String, File>);

impl Files {
    pub(crate) fn add(&mut self, path: String, file: File) {
        assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)), "{path} is not a plain path");
        assert!(!self.0.contains_key(&path), "{path} is written twice");
        self.0.insert(path, file);
    }

    /// Fails rather than replace a file.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        for (path, file) in &self.0 {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            OpenOptions::new()
                .write(true)
                .create_new(true)
                .mode(file.mode)
                .open(path)?
                .write_all(&file.bytes)?;
        }
        Ok(())
    }
}
