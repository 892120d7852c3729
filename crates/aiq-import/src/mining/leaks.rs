//! Later versions of the project that a room can read: among its dependencies, or installed on this machine.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use fs_err as fs;
use walkdir::WalkDir;

use super::parts::{ChangedFile, Parts};
use super::paths;

/// A shorter line is in many files.
const SHORTEST_TELLING: usize = 16;

/// The files of some folders that have the name of a changed source file, or the folders of a crate's releases.
#[derive(Default)]
pub struct Namesakes(HashMap<String, Vec<PathBuf>>);

impl Namesakes {
    pub fn find(folders: &[PathBuf], names: &BTreeSet<&str>) -> Self {
        let mut found = Self::default();
        let walks = folders.iter().flat_map(|folder| WalkDir::new(folder).into_iter().flatten());
        for entry in walks.filter(|it| it.file_type().is_file()) {
            let name = entry.file_name().to_string_lossy();
            if names.contains(&*name) || name == "Cargo.toml.orig" {
                found.0.entry(name.into()).or_default().push(entry.into_path());
            }
        }
        found
    }

    /// A file that holds the fix, or the folder of a later release.
    pub fn giving_away(&self, parts: &Parts, is_readable: impl Fn(&Path) -> bool) -> Option<PathBuf> {
        let named = |name: &str| self.0.get(name).into_iter().flatten().filter(|path| is_readable(path));
        let copy = parts.sources.iter().find_map(|file| {
            named(paths::name(&file.path))
                .find(|path| fs::read_to_string(path).is_ok_and(|text| holds_fix(&text, file)))
        });
        let manifests = parts.workspace.paths().filter(|path| paths::name(path) == "Cargo.toml");
        let own = Vec::from_iter(manifests.filter_map(|path| release(parts.workspace.text(path))));
        let is_later = |manifest: &&PathBuf| {
            let other = fs::read_to_string(manifest.with_extension("")).ok().and_then(|text| release(&text));
            other
                .is_some_and(|other| own.iter().any(|(name, version)| *name == other.0 && *version < other.1))
        };
        copy.cloned().or_else(|| Some(named("Cargo.toml.orig").find(is_later)?.parent()?.into()))
    }
}

/// Whether the text is a version of that file, with a fair share of the lines that the fix adds.
fn holds_fix(text: &str, file: &ChangedFile) -> bool {
    let [other, before, after] = [text, &file.before, &file.after].map(|text| {
        BTreeSet::from_iter(text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_TELLING))
    });
    let added = &after - &before;
    let [shared, fixed] = [&after, &added].map(|lines| lines.intersection(&other).count());
    shared * 5 >= after.len() * 2 && fixed * 3 >= added.len().max(1)
}

fn release(manifest: &str) -> Option<(String, Vec<u64>)> {
    let manifest: toml::Table = manifest.parse().ok()?;
    let field = |key: &str| manifest.get("package")?.get(key)?.as_str();
    let numbers = field("version")?.split(['.', '-', '+']).map_while(|part| part.parse().ok());
    Some((field("name")?.into(), numbers.collect()))
}
