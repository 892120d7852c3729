//! What the recipes of all languages work with: a change among its project's files, and shell commands.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::mining::parts::{ChangedFile, Parts};
use crate::mining::paths::{self, Language, Role};
use crate::mining::tree::Tree;
use crate::mining::{test_cases, unit_tests};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    pub setup: Option<String>,
    /// The only files that the set-up sees, so that tasks can share it. Without any it sees all.
    pub inputs: Vec<String>,
    pub variables: BTreeMap<&'static str, &'static str>,
    /// It runs the whole suite.
    pub test: String,
    /// It runs the tests near the change, for a suite that is too slow.
    pub near_test: Option<String>,
    /// It runs only the changed test files, where those are fewer.
    pub own_test: Option<String>,
    pub runner: Option<&'static str>,
    pub junit: Vec<&'static str>,
}

/// A change, as a recipe needs to know it.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub files: &'a Tree,
    pub parts: &'a Parts,
    pub language: Language,
    /// A test or source file of the change, from which its manifests are found.
    pub anchor: &'a str,
    /// Where no lock file says otherwise, no dependency is newer.
    pub installed_at: Timestamp,
}

impl<'a> Project<'a> {
    pub fn of(parts: &'a Parts, installed_at: Timestamp) -> Option<Self> {
        let weighed = |files: &'a [ChangedFile]| {
            let with_code = files.iter().filter_map(|file| Some((file.path.as_str(), file.code.as_ref()?)));
            with_code.max_by_key(|(_, code)| (code.language != Language::Other, code.added.len()))
        };
        let tests = weighed(&parts.tests).filter(|(_, code)| code.language != Language::Other);
        let (path, code) = tests.or(weighed(&parts.sources))?;
        let anchor = path.trim_start_matches(unit_tests::FOLDER);
        Some(Self { files: &parts.workspace, parts, language: code.language, anchor, installed_at })
    }

    /// The same change, as seen from each file in which it changes a test.
    pub fn others(self) -> impl Iterator<Item = Self> {
        self.parts.tests.iter().filter_map(move |file| {
            let code = file
                .code
                .as_ref()
                .filter(|it| it.language != Language::Other && !test_cases::changed(it).is_empty())?;
            let is_data = ["fixture", "testdata/"].iter().any(|it| file.path.contains(it));
            (!is_data).then(|| Self {
                anchor: file.path.trim_start_matches(unit_tests::FOLDER),
                language: code.language,
                ..self
            })
        })
    }

    /// The folders in and below this one that hold one of these manifests, apart from examples and the like.
    pub fn packages(&self, root: &str, names: &[&str]) -> BTreeSet<&'a str> {
        let manifests =
            self.files.paths().filter(|path| path.starts_with(root) && names.contains(&paths::name(path)));
        manifests
            .map(paths::folder)
            .filter(|folder| Role::of(&format!("{folder}any.py")) == Role::Source)
            .collect()
    }

    /// The commands for the whole of these suites, each a folder with its command, and for the tests near the change.
    /// `narrow` gives the start of a command to which files are added.
    pub fn tests(
        &self,
        suites: &BTreeMap<&str, String>,
        is_test: impl Fn(&str) -> bool,
        narrow: impl Fn(&str) -> String,
    ) -> Recipe {
        let nearest = |path: &str| suites.keys().copied().filter(|folder| path.starts_with(folder)).max();
        let [own_test, near_test] = self.own_and_near_tests(is_test).map(|files| {
            let of_suite = |(&folder, command): (&&'_ str, &String)| {
                let own = files
                    .iter()
                    .filter(|path| nearest(path) == Some(folder))
                    .map(|path| &path[folder.len()..]);
                Some((folder.to_owned(), with_paths(&narrow(command), &Vec::from_iter(own))?))
            };
            Some(in_each(suites.iter().filter_map(of_suite))).filter(|command| !command.is_empty())
        });
        let test = in_each(suites.iter().map(|(folder, command)| (folder.to_string(), command.clone())));
        Recipe { test, near_test, own_test, ..Recipe::default() }
    }

    /// The folders above the change that hold one of these files, the nearest first.
    pub fn folders_with(&self, names: &[&str]) -> Vec<&'a str> {
        let holds = |folder: &&str| names.iter().any(|name| self.has(folder, name));
        paths::folders_above(self.anchor).filter(holds).collect()
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.files.has(&format!("{folder}{name}"))
    }

    pub fn text(&self, folder: &str, name: &str) -> &'a str {
        self.files.text(&format!("{folder}{name}"))
    }

    pub fn toml(&self, folder: &str, name: &str) -> toml::Value {
        toml::Value::Table(self.text(folder, name).parse().unwrap_or_default())
    }

    /// The manifests in and below a folder whose names hold one of these words.
    pub fn manifests(&self, folder: &str, kinds: &[&str]) -> Vec<String> {
        let is_own = |path: &&str| {
            path.strip_prefix(folder).is_some_and(|rest| kinds.iter().any(|kind| rest.contains(kind)))
                && Role::of(path) == Role::Manifest
        };
        self.files.paths().filter(is_own).map(Into::into).collect()
    }

    /// The changed test files with those that name changed test data; and the same with those that are
    /// named after changed source.
    pub fn own_and_near_tests(&self, is_test: impl Fn(&str) -> bool) -> [Vec<&'a str>; 2] {
        let hidden = &self.parts.hidden;
        let data = hidden.paths().filter(|path| !is_test(path));
        let data =
            Vec::from_iter(data.flat_map(|path| {
                [paths::stem(path), paths::name(paths::folder(path).trim_end_matches('/'))]
            }));
        let data = Vec::from_iter(
            data.into_iter().filter(|it| !["", "test", "tests", "fixtures", "data"].contains(it)),
        );
        let modules = BTreeSet::from_iter(
            self.parts.sources.iter().map(|file| paths::stem(&file.path).trim_matches('_')),
        );
        let is_own = |path: &str| {
            let text = self.files.text(path);
            let names = |name: &&str| {
                ['"', '\'', '/']
                    .iter()
                    .any(|mark| ['.', '/'].iter().any(|end| text.contains(&format!("{mark}{name}{end}"))))
            };
            hidden.has(path) || data.iter().any(names)
        };
        let is_namesake = |path: &str| {
            let name = paths::name(path).rsplit_once('.').unwrap_or_default().0.trim_start_matches("test_");
            modules.contains(
                ["_test", ".test", ".spec"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name),
            )
        };
        let all = BTreeSet::from_iter(self.files.paths().chain(hidden.paths()));
        [false, true].map(|with_namesakes| {
            let chosen = all
                .iter()
                .filter(|path| is_test(path) && (is_own(path) || with_namesakes && is_namesake(path)));
            chosen.copied().collect()
        })
    }
}

/// The command, run in a folder.
pub fn within(folder: &str, command: &str) -> String {
    if folder.is_empty() {
        command.into()
    } else {
        format!("cd {} && {command}", quoted(&format!("./{folder}")))
    }
}

/// Each command in its folder, whatever becomes of the others.
pub fn in_each(commands: impl Iterator<Item = (String, String)>) -> String {
    let line = |(folder, command): (String, String)| {
        if folder.is_empty() { command } else { format!("({})", within(&folder, &command)) }
    };
    Vec::from_iter(commands.map(line)).join("\n")
}

/// Git has no path with a NUL in it.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}

/// Null without any. None can be taken for an option.
pub fn with_paths(command: &str, paths: &[&str]) -> Option<String> {
    let word = |path: &&str| format!(" {}{}", if path.starts_with('-') { "./" } else { "" }, quoted(path));
    (!paths.is_empty()).then(|| format!("{command}{}", String::from_iter(paths.iter().map(word))))
}
