//! The files of the index. Each holds what was derived from some other files, and is void once one of those changes.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aiq_evidence::{Digest, Hasher};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raise it whenever an entry's types, or the figures in them, change.
const FORMAT: u32 = 5;

/// Differs once any of the files has been written, replaced, added or removed. No program can set the time of an
/// inode's last change, so an edit that keeps the size and the modification time shows too.
pub fn stamp(context: &[u8], files: impl IntoIterator<Item = impl AsRef<Path>>) -> Digest {
    let mut hasher = Hasher::new(std::io::sink());
    let mut add = |bytes: &[u8]| hasher.write_all(bytes).expect("a sink takes every write");
    add(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes());
    add(&FORMAT.to_le_bytes());
    add(context);
    for file in files {
        add(file.as_ref().as_os_str().as_encoded_bytes());
        if let Ok(it) = file.as_ref().metadata() {
            let marks =
                [it.ino() as i64, it.len() as i64, it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
            add(marks.map(i64::to_le_bytes).as_flattened());
        }
    }
    hasher.finish().0
}

#[derive(Clone)]
pub struct CacheFile {
    pub path: PathBuf,
    pub stamp: Digest,
}

impl CacheFile {
    /// `None` if it is absent, outdated or damaged. Otherwise the first value, and the bytes after it.
    pub fn read<T: DeserializeOwned>(&self) -> Option<(T, Vec<u8>)> {
        let bytes = fs_err::read(&self.path).ok()?;
        let (content, checksum) = bytes.split_last_chunk()?;
        let body = content.strip_prefix(self.stamp.as_bytes())?;
        let is_whole = crc32fast::hash(content) == u32::from_le_bytes(*checksum);
        let (value, rest) = is_whole.then(|| postcard::take_from_bytes(body).ok())??;
        Some((value, rest.into()))
    }

    /// False if it could not be written, which costs only time. Nothing is synced, since the checksum finds what a
    /// power cut left.
    pub fn write(&self, value: &impl Serialize, rest: &[u8]) -> bool {
        let mut bytes = [self.stamp.as_bytes(), &encode(value)[..], rest].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let folder = self.path.with_file_name("");
        let write = || -> std::io::Result<()> {
            fs_err::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(&bytes)?;
            Ok(file.persist(&self.path).map(drop)?)
        };
        write().inspect_err(|error| tracing::debug!(%error, "the index cannot be written")).is_ok()
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the index holds only plain types")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_changed_byte_and_no_cut_is_believed() {
        let folder = tempfile::tempdir().unwrap();
        let file = CacheFile { path: folder.path().join("entry"), stamp: Digest::of("one") };
        assert!(file.write(&7_u32, b"rest"));
        assert_eq!(file.read(), Some((7_u32, b"rest".into())));
        assert!(CacheFile { stamp: Digest::of("two"), ..file.clone() }.read::<u32>().is_none());

        let whole = fs_err::read(&file.path).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&changed[..], &whole[..at]] {
                fs_err::write(&file.path, damaged).unwrap();
                assert!(file.read::<u32>().is_none(), "byte {at}");
            }
        }
    }
}
