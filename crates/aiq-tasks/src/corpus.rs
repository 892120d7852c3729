//! An ordered set of tasks, and the one way to load it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, Digest, Problem, Problems, TaskId};
use miette::{Result, miette};
use serde_json::json;

use crate::layout::{DEFINITION, PROMPT, WORKSPACE};
use crate::{Task, text, toml_file};

/// The optional file that orders a corpus.
pub const MANIFEST: &str = "corpus.toml";
const VERSION: u32 = 1;

#[derive(Debug)]
pub struct Corpus {
    folder: PathBuf,
    real_folder: PathBuf,
    tasks: Vec<Task>,
    digest: Digest,
}

impl Corpus {
    /// Loads a folder of tasks, or a folder that is one task. Mistakes come back together as [`Problems`].
    pub fn load(folder: &Path) -> Result<Self> {
        let (corpus, problems) = Self::survey(folder)?;
        if problems.is_empty() { Ok(corpus) } else { Err(Problems(problems).into()) }
    }

    /// Loads a folder that must itself be a task, as a corpus of one.
    pub fn load_one(folder: &Path) -> Result<Self> {
        if !is_task(folder) {
            let help = format!("name one task's folder, the one that holds its {DEFINITION}");
            return Err(miette!(help = help, "{} is not a task", folder.display()));
        }
        Self::load(folder)
    }

    /// The tasks that load, and the mistakes in the rest.
    pub(crate) fn survey(folder: &Path) -> Result<(Self, Vec<Problem>)> {
        let help = "name a folder of tasks; `aiq task new FOLDER/NAME` makes one";
        let real_folder =
            folder.canonicalize().map_err(|error| miette!(help = help, "{}: {error}", folder.display()))?;
        if !real_folder.is_dir() {
            return Err(miette!(help = help, "{} is not a folder", folder.display()));
        }
        let mut problems = Vec::new();
        let members = if is_task(folder) {
            let name = folder.file_name().or(real_folder.file_name()).unwrap_or_default();
            vec![(name.to_string_lossy().into_owned(), folder.to_owned())]
        } else {
            let names = ordered(folder, task_names(folder, &mut problems)?, &mut problems);
            names.into_iter().map(|name| (name.clone(), folder.join(name))).collect()
        };
        if members.is_empty() && problems.is_empty() {
            return Err(miette!(help = help, "{} holds no tasks", folder.display()));
        }
        let load = |(name, folder): (String, PathBuf)| {
            Task::load(TaskId::new(name), &folder).map_err(|found| problems.extend(found.0)).ok()
        };
        let tasks: Vec<_> = members.into_iter().filter_map(load).collect();
        let planned: Vec<_> = tasks.iter().map(Task::planned).collect();
        let digest = Digest::of_json(&json!({"version": VERSION, "tasks": planned}));
        Ok((Self { folder: folder.into(), real_folder, tasks, digest }, problems))
    }

    /// Binds each task's id and content, and their order.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The folder as the user named it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    pub fn task(&self, id: &TaskId) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == *id)
    }

    /// The real paths that a sandbox must conceal: the corpus, and each task that is linked into it.
    pub fn folders(&self) -> Vec<PathBuf> {
        let linked = self.tasks.iter().map(|task| &task.real_folder);
        let outside = linked.filter(|folder| !folder.starts_with(&self.real_folder));
        [&self.real_folder].into_iter().chain(outside).cloned().collect()
    }
}

/// Whether a folder is meant as a task, complete or not.
fn is_task(folder: &Path) -> bool {
    folder.join(DEFINITION).exists() || folder.join(PROMPT).exists()
}

fn task_names(folder: &Path, problems: &mut Vec<Problem>) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        let (path, name) = (entry.path(), entry.file_name());
        let nests_tasks =
            || fs::read_dir(&path).into_iter().flatten().flatten().any(|inner| is_task(&inner.path()));
        let message = match name.to_str() {
            Some(name) if name.starts_with(['.', '_']) => continue,
            Some(name) if is_task(&path) || path.join(WORKSPACE).exists() => {
                names.insert(name.into());
                continue;
            }
            None if is_task(&path) => "a task's name must be UTF-8; rename the folder",
            _ if !path.exists() => "the link leads nowhere; repair or remove it",
            _ if nests_tasks() => {
                "tasks cannot be nested; move them up, or start this folder's name with `_`"
            }
            _ => continue,
        };
        problems.push(Problem::new(path, None, message));
    }
    problems.sort();
    Ok(names)
}

/// The manifest's order, or else the order of the names.
fn ordered(folder: &Path, names: BTreeSet<String>, problems: &mut Vec<Problem>) -> Vec<String> {
    let manifest = folder.join(MANIFEST);
    if !manifest.exists() {
        return names.into_iter().collect();
    }
    let listed = toml_file::read(&manifest, |root| {
        root.allow(&["version", "tasks", "allow_unlisted"]);
        root.version(VERSION);
        let spelt = |typed: String| match names.contains(&typed) {
            true => typed,
            false => names.iter().find(|name| text::same_name(name, &typed)).cloned().unwrap_or(typed),
        };
        let listed: Vec<_> = root.require::<Vec<String>>("tasks")?.into_iter().map(spelt).collect();
        let mut unlisted = names.clone();
        for name in listed.iter().filter(|name| !unlisted.remove(*name)) {
            let fault = if names.contains(name) { "is listed twice" } else { "is listed and has no folder" };
            root.problem("tasks", format!("the task {name:?} {fault}"));
        }
        if root.get("allow_unlisted") == Some(true) {
            return Some(listed.into_iter().chain(unlisted).collect());
        }
        for name in unlisted {
            root.problem("tasks", format!("the task {name:?} has a folder and is not listed; add it"));
        }
        Some(listed)
    });
    listed.unwrap_or_else(|found| {
        problems.extend(found.0);
        names.into_iter().collect()
    })
}
