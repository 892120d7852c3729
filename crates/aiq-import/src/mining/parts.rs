//! Takes a change apart into a task's workspace, its hidden tests and its gold answer.

use std::collections::BTreeSet;

use aiq_evidence::Digest;
use globset::GlobSet;
use miette::Result;

use super::code::Code;
use super::git::Repository;
use super::history::Change;
use super::paths::{Language, Role};
use super::tree::Tree;
use super::unit_tests;

pub struct Parts {
    /// The parent, with the change's own manifests and lock files: an agent cannot install anything.
    pub workspace: Tree,
    pub has_new_manifests: bool,
    pub hidden: Tree,
    pub gold: Tree,
    pub deleted: Vec<String>,
    /// The source that gold writes, without its unit tests.
    pub sources: Vec<ChangedFile>,
    /// The files of `hidden`.
    pub tests: Vec<ChangedFile>,
}

pub struct ChangedFile {
    pub path: String,
    pub before: String,
    pub after: String,
    /// Null for data.
    pub code: Option<Code>,
}

impl ChangedFile {
    pub fn new(path: &str, language: Option<Language>, before: String, after: String) -> Self {
        Self { path: path.into(), code: language.map(|it| Code::changed(it, &before, &after)), before, after }
    }
}

impl Parts {
    pub fn of(repository: &Repository, change: &Change, excluded: &GlobSet) -> Result<Self> {
        let mut workspace = Tree::read(repository, &change.parent, excluded, None)?;
        let paths = Vec::from_iter(change.files.iter().map(|(path, _)| path.as_str()));
        let after = Tree::read(repository, &change.commit, excluded, Some(&paths))?;
        workspace.lacking.extend(after.lacking.iter().cloned());
        let mut parts = Self {
            workspace,
            has_new_manifests: false,
            hidden: Tree::default(),
            gold: Tree::default(),
            deleted: Vec::new(),
            sources: Vec::new(),
            tests: Vec::new(),
        };
        after.paths().for_each(|path| parts.take(path, &after));
        let gone =
            Vec::from_iter(paths.into_iter().filter(|path| !after.has(path) && parts.workspace.has(path)));
        gone.into_iter().for_each(|path| parts.take_deleted(path));
        Ok(parts)
    }

    /// The same for a change that was rebased or picked for another branch.
    pub fn fingerprint(&self) -> Digest {
        let added = |file: &ChangedFile| {
            let lines =
                file.code.iter().flat_map(|code| code.added.iter().map(|&line| code.lines[line].clone()));
            (file.path.clone(), Vec::from_iter(lines))
        };
        Digest::of_json(&Vec::from_iter(self.sources.iter().chain(&self.tests).map(added)))
    }

    /// Lines added to or removed from source, apart from unit tests.
    pub fn source_lines(&self) -> u64 {
        let changed = self.sources.iter().map(|file| {
            let added = file.code.as_ref().map_or(0, |code| code.added.len());
            2 * added + file.before.lines().count() - file.after.lines().count()
        });
        let deleted = self.deleted.iter().filter(|path| Role::of(path) == Role::Source);
        changed.chain(deleted.map(|path| self.workspace.text(path).lines().count())).sum::<usize>() as u64
    }

    /// Every word of the parent's source.
    pub fn known_words(&self) -> BTreeSet<&str> {
        let sources = self.workspace.paths().filter(|path| Role::of(path) == Role::Source);
        let mut known = std::collections::HashSet::new();
        sources.for_each(|path| {
            known.extend(super::code::words(path).chain(super::code::words(self.workspace.text(path))))
        });
        known.into_iter().collect()
    }

    fn take(&mut self, path: &str, after: &Tree) {
        let file = after.files[path].clone();
        let language = Language::of(path);
        let [old, new] = [&self.workspace, after].map(|tree| tree.text(path).to_owned());
        match Role::of(path) {
            Role::Manifest => {
                self.has_new_manifests = true;
                self.workspace.files.insert(path.into(), file);
            }
            Role::Test => {
                self.hidden.files.insert(path.into(), file);
                self.tests.push(ChangedFile::new(path, language, old, new));
            }
            Role::Source if language == Some(Language::Rust) => {
                self.gold.files.insert(path.into(), file);
                let [old_tests, new_tests] = [&old, &new].map(|text| unit_tests::module(text));
                if let Some(tests) = new_tests.filter(|it| Some(it) != old_tests.as_ref()) {
                    let copy = format!("{}{path}", unit_tests::FOLDER);
                    self.hidden.set_text(&copy, tests.clone());
                    self.tests.push(ChangedFile::new(&copy, language, old_tests.unwrap_or_default(), tests));
                }
                let [old, new] = [&old, &new].map(|text| unit_tests::without_module(text));
                self.sources.push(ChangedFile::new(path, language, old, new));
            }
            role => {
                self.gold.files.insert(path.into(), file);
                self.sources
                    .extend((role == Role::Source).then(|| ChangedFile::new(path, language, old, new)));
            }
        }
    }

    fn take_deleted(&mut self, path: &str) {
        match (Role::of(path), Language::of(path)) {
            (Role::Manifest, _) => _ = self.workspace.files.remove(path),
            // A test that has moved would otherwise be declared twice, and an obsolete one would not compile.
            (Role::Test, Some(Language::Go)) => {
                let package = self.workspace.text(path).lines().find(|line| line.starts_with("package "));
                self.hidden.set_text(path, format!("{}\n", package.unwrap_or_default()));
            }
            (Role::Test, Some(Language::Rust)) => self.hidden.set_text(path, String::new()),
            (Role::Test, _) => {}
            _ => self.deleted.push(path.into()),
        }
    }
}
