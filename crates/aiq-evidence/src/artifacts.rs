use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use miette::{Result, miette};
use serde::de::DeserializeOwned;

use crate::{AtPath, Digest, Hasher, durable, json};

/// Content up to this size is digested in memory, so that a repeat costs no write.
const SMALL: u64 = 64 * 1024;

/// A folder of files named by their digests. What is put in is durable when the call returns.
#[derive(Debug)]
pub struct Artifacts {
    folder: PathBuf,
    durable: Mutex<HashSet<Digest>>,
}

impl Artifacts {
    /// Uses a folder that exists.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), durable: Mutex::default() }
    }

    pub fn create(folder: impl Into<PathBuf>) -> Result<Self> {
        let artifacts = Self::at(folder);
        fs::create_dir_all(&artifacts.folder).at(&artifacts.folder)?;
        Ok(artifacts)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    pub fn open(&self, digest: Digest) -> Result<File> {
        let path = self.path(digest);
        File::open(&path).or_else(|error| self.require_kept().and(Err(error).at(&path)))
    }

    pub fn read(&self, digest: Digest) -> Result<Vec<u8>> {
        let path = self.path(digest);
        fs::read(&path).or_else(|error| self.require_kept().and(Err(error).at(&path)))
    }

    pub fn require_kept(&self) -> Result<()> {
        let help =
            "a scheduled Official run drops its artifacts once they are published; its gateway has them";
        miette::ensure!(self.folder.exists(), help = help, "{} does not exist", self.folder.display());
        Ok(())
    }

    pub fn read_json<T: DeserializeOwned>(&self, digest: Digest) -> Result<T> {
        json::parse(&self.read(digest)?).map_err(|error| miette!("{}: {error}", self.path(digest).display()))
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of(bytes);
        if self.holds(digest) {
            return Ok(digest);
        }
        self.put_with(|out| out.write_all(bytes))
    }

    pub fn put_reader(&self, mut reader: impl Read) -> Result<Digest> {
        let mut head = Vec::new();
        reader.by_ref().take(SMALL).read_to_end(&mut head).at(&self.folder)?;
        if (head.len() as u64) < SMALL {
            return self.put(&head);
        }
        self.put_with(|out| io::copy(&mut head.chain(reader), out).map(drop))
    }

    /// Stores whatever `fill` writes.
    pub fn put_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Digest> {
        let store = || -> io::Result<Digest> {
            let mut file = tempfile::Builder::new()
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(&self.folder)?;
            let mut out = BufWriter::new(Hasher::new(file.as_file_mut()));
            fill(&mut out)?;
            let (digest, _) = out.into_inner()?.finish();
            if !self.holds(digest) {
                file.as_file().sync_data()?;
                file.persist(self.path(digest))?;
                durable::sync_folder(&self.folder)?;
                self.durable.lock().expect("no holder panics").insert(digest);
            }
            Ok(digest)
        };
        store().at(&self.folder)
    }

    fn holds(&self, digest: Digest) -> bool {
        self.durable.lock().expect("no holder panics").contains(&digest)
    }
}
