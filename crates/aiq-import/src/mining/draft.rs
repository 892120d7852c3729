//! A task's folder while it is being proved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use aiq_evidence::TaskId;
use aiq_files::{FileResult, new_folder};
use aiq_sandbox::folder_tree;
use aiq_tasks::authoring::{ACCEPTANCE, DEFINITION, PROMPT, WORKSPACE};
use aiq_tasks::{CASE_FILE, Source, Task};
use fs_err as fs;
use miette::{IntoDiagnostic, Result};
use serde::{Deserialize, Serialize};

use super::parts::Parts;
use super::paths::{self, Role};
use super::recipe::{Recipe, quoted};
use super::tree::Tree;
use super::unit_tests;

pub const GOLD: &str = "gold";
/// Gold with other private names.
pub const RENAMED: &str = "alternate_correct";
/// The tests that must come to pass, and those that must keep passing.
pub const LISTS: [&str; 2] = ["expected/fixed.txt", "expected/kept.txt"];

/// Among thousands of tests, some fail too seldom for mining to see it.
const RETRIES: u32 = 2;

/// `task.toml`, in the order in which it is written.
#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    pub title: String,
    pub domain: String,
    pub level: usize,
    pub source: Source,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    environment: Option<Environment>,
    budget: Budget,
    check: Vec<Check>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Environment {
    setup: Option<String>,
    inputs: Option<Vec<String>>,
    variables: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Budget {
    cpu_seconds: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Check {
    id: String,
    tests: String,
    runner: Option<String>,
    junit: Option<Vec<String>>,
    editable: Option<Vec<String>>,
    pass_file: String,
    partial: Option<bool>,
    gate: Option<bool>,
    weight: Option<u32>,
    retries: Option<u32>,
}

pub struct Draft {
    pub folder: PathBuf,
    pub definition: Definition,
    /// What adds the hidden unit tests to their files.
    preparation: String,
    /// Source that a `tests` check would take for tests.
    editable: Vec<String>,
}

impl Definition {
    pub fn new(title: String, domain: String, level: usize, source: Source) -> Self {
        Self {
            title,
            domain,
            level,
            source,
            environment: None,
            budget: Budget { cpu_seconds: 0 },
            check: Vec::new(),
        }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        toml::from_str(&fs::read_to_string(folder.join(DEFINITION)).or_report()?).into_diagnostic()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        fs::write(folder.join(DEFINITION), toml::to_string_pretty(self).into_diagnostic()?).or_report()
    }

    pub fn drop_gate(&mut self) {
        self.check.truncate(1);
    }
}

impl Draft {
    pub fn lay_out(folder: PathBuf, parts: &Parts, definition: Definition) -> Result<Self> {
        folder_tree::remove(&folder);
        parts.workspace.write(&folder.join(WORKSPACE))?;
        parts.hidden.write(&folder.join("hidden"))?;
        let append = |copy: &str| {
            Some(format!(
                "cat {} >> {}\n",
                quoted(copy),
                quoted(&format!("./{}", copy.strip_prefix(unit_tests::FOLDER)?))
            ))
        };
        let is_mistaken = |path: &&str| {
            Role::of(path) == Role::Source && path.split('/').any(|it| ["spec", "specs"].contains(&it))
        };
        let mistaken = parts.workspace.paths().chain(parts.gold.paths()).filter(is_mistaken);
        let beside = |path: &str| {
            format!(
                "{}*.{}",
                globset::escape(paths::folder(path)),
                path.rsplit('.').next().unwrap_or_default()
            )
        };
        let editable = Vec::from_iter(BTreeSet::from_iter(mistaken.map(beside)));
        let draft = Self {
            folder,
            definition,
            editable,
            preparation: parts.hidden.paths().filter_map(append).collect(),
        };
        draft.add_case(GOLD, &parts.gold, &parts.deleted)?;
        new_folder::write(&draft.folder, [(PROMPT, "-"), (LISTS[0], "-"), (LISTS[1], "-")])?;
        Ok(draft)
    }

    pub fn id(&self) -> TaskId {
        TaskId::new(self.folder.file_name().unwrap_or_default().to_string_lossy())
    }

    pub fn case_folder(&self, name: &str) -> PathBuf {
        self.folder.join(ACCEPTANCE).join(name)
    }

    pub fn add_case(&self, name: &str, files: &Tree, deleted: &[String]) -> Result<()> {
        let folder = self.case_folder(name);
        files.write(&folder)?;
        let is_there = |path: &&String| self.folder.join(WORKSPACE).join(path).symlink_metadata().is_ok();
        let deleted = Vec::from_iter(deleted.iter().filter(is_there));
        if deleted.is_empty() {
            return Ok(());
        }
        let text = toml::to_string_pretty(&BTreeMap::from([("delete", deleted)])).into_diagnostic()?;
        fs::write(folder.join(CASE_FILE), text).or_report()
    }

    /// Makes it a task that runs these tests.
    pub fn load(&mut self, recipe: &Recipe, tests: &str, cpu_seconds: u64) -> Result<Task> {
        let some = |texts: Vec<String>| (!texts.is_empty()).then_some(texts);
        let variables = recipe.variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        self.definition.environment =
            (recipe.setup.is_some() || !recipe.variables.is_empty()).then(|| Environment {
                setup: recipe.setup.clone(),
                inputs: some(recipe.inputs.iter().map(|path| globset::escape(path)).collect()),
                variables: Some(BTreeMap::from_iter(variables)).filter(|it| !it.is_empty()),
            });
        let check = |id: &str, list: &str| Check {
            id: id.into(),
            tests: format!("{}{tests}", self.preparation),
            runner: recipe.runner.map(Into::into),
            junit: some(recipe.junit.iter().map(ToString::to_string).collect()),
            editable: some(self.editable.clone()),
            pass_file: list.into(),
            ..Check::default()
        };
        self.definition.check = vec![
            Check { partial: Some(true), ..check("fixed", LISTS[0]) },
            Check {
                gate: Some(true),
                weight: Some(0),
                retries: Some(RETRIES),
                ..check("nothing-broken", LISTS[1])
            },
        ];
        self.definition.budget.cpu_seconds = cpu_seconds;
        self.definition.write(&self.folder)?;
        Ok(Task::load(self.id(), &self.folder)?)
    }

    pub fn require(&mut self, lists: [&BTreeSet<String>; 2], cpu_seconds: u64) -> Result<()> {
        self.definition.budget.cpu_seconds = cpu_seconds;
        write_lists(&self.folder, &mut self.definition, lists)
    }
}

pub fn read_lists(folder: &Path) -> [BTreeSet<String>; 2] {
    LISTS.map(|name| {
        fs::read_to_string(folder.join(name)).unwrap_or_default().lines().map(String::from).collect()
    })
}

/// With no test to keep passing, the task has no gate.
pub fn write_lists(folder: &Path, definition: &mut Definition, lists: [&BTreeSet<String>; 2]) -> Result<()> {
    for (name, tests) in LISTS.into_iter().zip(lists) {
        fs::write(folder.join(name), String::from_iter(tests.iter().map(|it| format!("{it}\n"))))
            .or_report()?;
    }
    if lists[1].is_empty() {
        definition.drop_gate();
        fs::remove_file(folder.join(LISTS[1])).or_report()?;
    }
    definition.write(folder)
}
