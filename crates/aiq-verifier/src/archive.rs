//! Unpacks a package's tar archive. No path from the archive is ever used to write.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use aiq_evidence::{ARTIFACTS_FOLDER, AtPath, Digest, ENVELOPE_FILE};
use tar::{Archive, EntryType};

use crate::failure::{Because, Cause, Failure, require};

/// Gives the package's folder, which is `into`. The files may lie in one top folder, as `tar -cf` leaves them.
pub fn unpack(archive: &Path, into: &Path) -> Result<PathBuf, Failure> {
    let broken =
        |error: io::Error| Cause::Archive.because(format!("not a whole, uncompressed tar archive: {error}"));
    fs::create_dir(into.join(ARTIFACTS_FOLDER)).at(into)?;
    if !fs::metadata(archive).at(archive)?.is_file() {
        return Err(miette::miette!("{} is neither a folder nor a tar file", archive.display()).into());
    }
    let mut archive = Archive::new(BufReader::new(File::open(archive).at(archive)?));
    let mut buffer = vec![0; 1 << 16];
    for entry in archive.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let (name, kind) = (entry.path().map_err(broken)?.into_owned(), entry.header().entry_type());
        if kind.is_dir() {
            continue;
        }
        let Some(place) = place(&name).filter(|_| kind == EntryType::Regular) else {
            return Err(
                Cause::Archive.because(format!("the archive holds {name:?}, which is no file of a package"))
            );
        };
        let path = into.join(place);
        let file = File::create_new(&path);
        let is_repeat = file.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists);
        require!(!is_repeat, Archive, "the archive holds {name:?} twice");
        let mut file = file.at(&path)?;
        // Not io::copy: a read error is the archive's fault, and a write error is this machine's.
        while let length @ 1.. = entry.read(&mut buffer).map_err(broken)? {
            file.write_all(&buffer[..length]).at(&path)?;
        }
    }
    Ok(into.into())
}

fn place(name: &Path) -> Option<PathBuf> {
    let plain = |part| if let Component::Normal(name) = part { name.to_str() } else { None };
    let parts =
        name.components().filter(|part| *part != Component::CurDir).map(plain).collect::<Option<Vec<_>>>()?;
    match parts[..] {
        [ENVELOPE_FILE] | [_, ENVELOPE_FILE] => Some(ENVELOPE_FILE.into()),
        [ARTIFACTS_FOLDER, digest] | [_, ARTIFACTS_FOLDER, digest] => {
            Some(Path::new(ARTIFACTS_FOLDER).join(digest.parse::<Digest>().ok()?.to_string()))
        }
        _ => None,
    }
}
