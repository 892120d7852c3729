//! Moves built environments to another machine, as one tar archive compressed with Zstandard.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use aiq_evidence::Time;
use aiq_files::FileResult;
use aiq_sandbox::{DELETED, folder_tree};
use fs_err as fs;
use miette::Result;
use walkdir::WalkDir;

use crate::cache::{self, FILES, RECORD};
use crate::unpack::{Deletions, unpack};
use crate::{Cache, Cached, EnvironmentError, Record};

pub fn export(entries: &[Cached], to: impl Write) -> io::Result<()> {
    let mut archive = tar::Builder::new(zstd::Encoder::new(to, 3)?);
    archive.follow_symlinks(false);
    for (number, entry) in entries.iter().enumerate() {
        for found in [RECORD, FILES].into_iter().flat_map(|part| WalkDir::new(entry.folder.join(part))) {
            let found = found?;
            let name = Path::new(&number.to_string())
                .join(found.path().strip_prefix(&entry.folder).expect("the walk stays in it"));
            if folder_tree::is_whiteout(&found.metadata()?) {
                let mut header = tar::Header::new_gnu();
                header.set_size(0);
                let name = name.with_file_name(OsString::from_iter([DELETED.as_ref(), found.file_name()]));
                archive.append_data(&mut header, name, io::empty())?;
            } else if found.path_is_symlink() {
                append_link(&mut archive, &name, &fs::read_link(found.path())?)?;
            } else {
                archive.append_path_with_name(found.path(), name)?;
            }
        }
    }
    archive.into_inner()?.finish().map(drop)
}

/// With its target byte for byte. The library would tidy one such as `a/./b`, and so change the digest.
fn append_link(archive: &mut tar::Builder<impl Write>, name: &Path, target: &Path) -> io::Result<()> {
    archive.append_pax_extensions([("linkpath", target.as_os_str().as_encoded_bytes())])?;
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::Symlink);
    header.set_mode(0o777);
    header.set_size(0);
    archive.append_link(&mut header, name, "-")
}

/// Each one then comes before those of its recipe that were built here. None is added unless all are whole.
pub fn import(cache: &Cache, file: &Path) -> Result<Vec<Cached>> {
    fs::metadata(file).or_report()?;
    let broken = |source| EnvironmentError::NotAnExport { file: file.into(), source };
    let staging = cache.staging()?;
    unpack(file, &staging.0, Deletions::Keep).map_err(broken)?;
    let mut staged = Vec::new();
    for entry in fs::read_dir(&staging.0).or_report()? {
        let folder = entry.or_report()?.path();
        let record = read_record(&folder).map_err(broken)?;
        if cache::digest(&folder.join(FILES))? != record.digest {
            return Err(broken(io::Error::other(format!(
                "the files of {} have another digest",
                record.label
            )))
            .into());
        }
        staged.push((folder, Record { added_at: Time(jiff::Timestamp::now()), ..record }));
    }
    if staged.is_empty() {
        return Err(broken(io::Error::other("it is empty")).into());
    }
    staged.into_iter().map(|(folder, record)| cache.add(&folder, record)).collect()
}

/// A link in the place of one of its own parts could show the host's files to a room.
fn read_record(folder: &Path) -> io::Result<Record> {
    let names = || Ok::<_, io::Error>(fs::read_dir(folder)?.count());
    let is_plain = folder_tree::is_folder(folder)
        && names()? == 2
        && folder_tree::is_folder(&folder.join(FILES))
        && folder.join(RECORD).symlink_metadata()?.is_file();
    if !is_plain {
        return Err(io::Error::other("it holds other files"));
    }
    let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD))?)?;
    if let crate::Kind::Setup { contents, .. } = &record.kind {
        let files = folder.join(FILES);
        let is_folder = |entry: fs::DirEntry| folder_tree::is_folder(&entry.path());
        let is_inside = |root: &aiq_evidence::WorkPath| {
            files.join("system").exists()
                || folder_tree::below(&files.join("workspace"), root.as_path()).is_some()
        };
        if !fs::read_dir(&files)?.flatten().all(is_folder) || !contents.paths().all(is_inside) {
            return Err(io::Error::other("it holds a link in the place of a folder"));
        }
    }
    Ok(record)
}
