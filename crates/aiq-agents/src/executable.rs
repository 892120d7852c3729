use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use aiq_evidence::{AtPath, Digest, Executable};
use miette::{Result, miette};

use crate::Spec;

/// Finds a bare name on `PATH`, and any other path from the project folder.
pub fn find(spec: &Spec, program: &Path, help: &str) -> Result<PathBuf> {
    if is_bare(program) {
        let found = which::which_in(program, env::var_os("PATH"), spec.path("."));
        return found.map_err(|_| miette!(help = help.to_owned(), "`{}` is not on PATH", program.display()));
    }
    let path = spec.path(program);
    let fault = if path.is_file() { "is not executable; run chmod +x on it" } else { "is not a file" };
    which::which(&path).map_err(|_| miette!(help = help.to_owned(), "{} {fault}", path.display()))
}

pub fn is_bare(program: &Path) -> bool {
    !program.as_os_str().as_encoded_bytes().contains(&b'/')
}

/// Binds a file by its content. Configurations share programs of 300 MB, so an unchanged file is hashed once.
pub fn bind(name: &str, path: &Path) -> Result<Executable> {
    type Stamp = (u64, u64, u64, i64, i64);
    static KNOWN: Mutex<BTreeMap<Stamp, Digest>> = Mutex::new(BTreeMap::new());

    let file = fs::metadata(path).at(path)?;
    let stamp = (file.dev(), file.ino(), file.size(), file.ctime(), file.ctime_nsec());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let sha256 = match known.get(&stamp) {
        Some(digest) => *digest,
        None => Digest::of_file(path).at(path)?,
    };
    known.insert(stamp, sha256);
    Ok(Executable { name: name.to_owned(), sha256 })
}
