//! One task, read from its folder.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use aiq_evidence::{Digest, Entry, PlannedTask, TaskId, Tree, WorkPath};
use aiq_files::toml_file::{self, Table};
use aiq_files::{Problem, Problems, new_folder};
use aiq_sandbox::{Budget, Environment, SYSTEM_CHANGES, Sandbox, Snapshot};
use serde_json::json;

use crate::by_products::{ByProducts, is_bytecode};
use crate::check::tests::Baseline;
use crate::check::{Check, Subject};
use crate::environment::DeclaredEnvironment;
use crate::layout::{ACCEPTANCE, DEFINITION, EXPECTED, HIDDEN, Layout, PROMPT, WORKSPACE, gold_in};
use crate::patterns::{FolderNames, Patterns};
use crate::test_suite::{Pristine, TestSuite};
use crate::{Source, budget, runtime};

const VERSION: u32 = 1;
const DEFAULT_DOMAIN: &str = "general";

#[derive(Debug)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    pub domain: String,
    /// How hard the task is meant to be, from 1 to 5.
    pub level: Option<u32>,
    pub source: Option<Source>,
    pub prompt: String,
    /// Binds everything that the agent or the evaluator reads, wherever the task lies.
    pub digest: Digest,
    /// Binds the part of that which only the evaluator reads.
    pub evaluator: Digest,
    /// Binds what the agent is given: the prompt, the workspace and the environment. While it stays the same, a
    /// stored answer is still an answer to this task.
    pub question: Digest,
    pub workspace: Snapshot,
    /// The folder as the user named it.
    pub folder: PathBuf,
    pub(crate) real_folder: PathBuf,
    pub(crate) hidden: Snapshot,
    pub(crate) rubric: Rubric,
    by_products: ByProducts,
    /// The toolchain on which gold has passed every `run` check in this process.
    pub(crate) proven_on: Mutex<Option<Digest>>,
    /// By the keys of its suites.
    pub(crate) baselines: Mutex<HashMap<String, Arc<Baseline>>>,
}

/// What `task.toml` says about grading.
#[derive(Debug)]
pub(crate) struct Rubric {
    pub checks: Vec<Check>,
    pub budget: Budget,
    pub budget_line: usize,
    pub build_output: Patterns,
    /// Those that it needs from the host.
    pub programs: BTreeSet<String>,
    pub declared: DeclaredEnvironment,
}

impl Task {
    /// Mistakes come back together. [`crate::Corpus::load`] is the usual way to a task.
    pub fn load(id: TaskId, folder: &Path) -> Result<Self, Problems> {
        let real_folder =
            folder.canonicalize().map_err(|error| Problem::new(folder, None, error.to_string()))?;
        let layout = Layout::new(folder);
        let mut problems = Vec::new();
        let definition = layout.text(DEFINITION).map_err(Problems::from).and_then(|_| {
            toml_file::read(&folder.join(DEFINITION), |root| {
                root.allow(&[
                    "version",
                    "title",
                    "domain",
                    "level",
                    "source",
                    "requires",
                    "budget",
                    "build_output",
                    "environment",
                    "check",
                ]);
                root.version(VERSION);
                Some((
                    label(root, "title"),
                    label(root, "domain"),
                    level(root),
                    root.table("source").as_ref().and_then(Source::read),
                    Rubric::read(root, &layout, &real_folder),
                ))
            })
        });
        let definition = definition.map_err(|found| problems.extend(found.0)).ok();
        let prompt = layout.text(PROMPT).map_err(|problem| problems.push(problem)).ok();
        if prompt.as_ref().is_some_and(|prompt| prompt.trim().is_empty()) {
            problems.push(Problem::new(
                folder.join(PROMPT),
                None,
                "the prompt is empty; say what the agent must do",
            ));
        }
        let [workspace, hidden, expected] =
            [WORKSPACE, HIDDEN, EXPECTED].map(|name| layout.part(name, &mut problems));
        let (Some((title, domain, level, source, rubric)), Some(prompt), []) =
            (definition, prompt, problems.as_slice())
        else {
            return Err(Problems(problems));
        };
        let tells_by_products = rubric
            .checks
            .iter()
            .any(|check| matches!(check.subject, Subject::Changes(_) | Subject::Tests(_)));
        let by_products = tells_by_products.then(|| ByProducts::of(&workspace)).transpose();
        let by_products =
            by_products.map_err(|error| Problem::new(folder.join(WORKSPACE), None, error.to_string()))?;
        let mut texts = layout.into_texts();
        let hidden_files = without_folders(&hidden);
        let expected_files = without_folders(&expected);
        let mut whole = json!({
            "version": VERSION,
            "texts": texts,
            "workspace": workspace.tree(),
            "hidden": hidden_files,
            "expected": expected_files,
        });
        texts.retain(|path, _| path.as_path() != Path::new(PROMPT));
        let mut of_evaluator = json!({"texts": texts, "hidden": hidden_files, "expected": expected_files});
        if let Some(gold) = rubric.deciding_gold(folder)? {
            whole["gold"] = json!(gold);
            of_evaluator["gold"] = json!(gold);
        }
        rubric.declared.image.iter().for_each(|image| whole["image"] = image.identity());
        for image in rubric.declared.check_image.iter().map(|image| image.identity()) {
            whole["check_image"] = image.clone();
            of_evaluator["check_image"] = image;
        }
        let [digest, evaluator] = [whole, of_evaluator].map(|bound| Digest::of_json(&bound));
        let question = Digest::of_json(&json!({
            "prompt": Digest::of(&prompt),
            "workspace": workspace.tree(),
            "environment": rubric.declared.identity(),
        }));
        Ok(Self {
            title: title.unwrap_or_else(|| id.to_string()),
            domain: domain.unwrap_or_else(|| DEFAULT_DOMAIN.into()),
            folder: folder.into(),
            id,
            level,
            source,
            prompt,
            digest,
            evaluator,
            question,
            workspace,
            real_folder,
            hidden,
            rubric,
            by_products: by_products.unwrap_or_default(),
            proven_on: Mutex::default(),
            baselines: Mutex::default(),
        })
    }

    pub fn planned(&self) -> PlannedTask {
        PlannedTask { id: self.id.clone(), domain: self.domain.clone(), digest: self.digest }
    }

    /// Lays out the workspace in a new or empty folder, as an agent would find it.
    pub fn checkout(&self, folder: &Path) -> miette::Result<()> {
        new_folder::create(folder, |staging| self.workspace.furnish(staging))
    }

    /// Whether the path is build output, of which nothing is stored.
    pub fn is_unstored(&self, path: &WorkPath, is_folder: bool) -> bool {
        self.rubric.build_output.covers(path, is_folder)
    }

    /// Whether ordinary work may leave this file, so that `may_change` passes over it.
    pub(crate) fn is_by_product(&self, path: &WorkPath) -> bool {
        self.environment().installed().owns(path)
            || path.as_path().starts_with(SYSTEM_CHANGES)
            || self.is_unstored(path, false)
            || self.by_products.root_of(path, &self.workspace).is_some()
    }

    /// The by-product of which this file is a part, if `may_change` only passes over it. Python loads bytecode in place
    /// of the source, so that counts even where it may change.
    pub(crate) fn excused<'a>(&self, path: &'a WorkPath) -> Option<&'a Path> {
        let has_scope = self.rubric.checks.iter().any(|check| matches!(check.subject, Subject::Changes(_)));
        let is_system = path.as_path().starts_with(SYSTEM_CHANGES);
        let is_excused = has_scope && !is_system && (is_bytecode(path) || !self.may_change(path));
        is_excused.then(|| self.by_products.root_of(path, &self.workspace))?
    }

    pub(crate) fn pristine<'a>(&'a self, suite: &'a TestSuite) -> Pristine<'a> {
        Pristine { suite, workspace: &self.workspace, hidden: &self.hidden }
    }

    /// Whether every `may_change` lists it.
    pub(crate) fn may_change(&self, path: &WorkPath) -> bool {
        let forbids =
            |check: &Check| matches!(&check.subject, Subject::Changes(scope) if !scope.allows(path));
        !self.rubric.checks.iter().any(forbids)
    }

    /// Whether grading needs the agent's tool calls.
    pub fn needs_tools(&self) -> bool {
        self.rubric.checks.iter().any(|check| matches!(check.subject, Subject::Tools(_)))
    }

    /// Whether it can be graded without isolation, and the same.
    pub fn needs_sandbox(&self) -> bool {
        self.runs_programs()
            || self.rubric.declared.setup.is_some()
            || *self.environment() != Environment::USUAL
    }

    /// Whether grading starts a program.
    pub fn runs_programs(&self) -> bool {
        self.rubric.checks.iter().any(|check| check.subject.program().is_some())
    }

    /// Completes "the task needs …", if the sandbox cannot give it all. It builds nothing.
    pub fn lacks(&self, sandbox: &Sandbox) -> Option<String> {
        self.lacks_on_host(sandbox).or_else(|| self.lacks_built(sandbox))
    }

    pub(crate) fn lacks_on_host(&self, sandbox: &Sandbox) -> Option<String> {
        let program = self.rubric.programs.iter().find(|program| sandbox.which(program).is_none());
        let program = program.map(|program| format!("`{program}`, which is not on PATH in the sandbox"));
        program.or_else(|| self.rubric.declared.lacks(sandbox))
    }
}

impl Rubric {
    fn read(root: &Table, layout: &Layout, folder: &Path) -> Self {
        let checks = Check::read_all(root, layout);
        let mut programs: BTreeSet<_> = root.one_or_more("requires").into_iter().flatten().collect();

        let budget = root.table("budget").as_ref().map(budget::read).unwrap_or_default();
        let declared = root
            .table("environment")
            .map(|table| DeclaredEnvironment::read(&table, folder))
            .unwrap_or_default();
        // A set-up installs programs of its own.
        let commands =
            checks.iter().filter_map(|check| check.subject.program()).filter(|_| declared.setup.is_none());
        programs.extend(commands.flat_map(|program| runtime::programs(program.command())));
        programs.retain(|_| !declared.supplies_programs());
        let build_output = Patterns::read(root, "build_output", FolderNames::Anywhere).unwrap_or_default();
        for check in &checks {
            if let Subject::File(path, _) = &check.subject
                && build_output.matches(path)
            {
                root.problem(
                    "build_output",
                    format!("`{}` reads {path}, which would not be stored", check.id),
                );
            }
        }
        Self { checks, budget, build_output, budget_line: root.line("budget"), programs, declared }
    }

    /// The gold answer's files, if a check takes its tests from what they fix.
    fn deciding_gold(&self, folder: &Path) -> Result<Option<Tree>, Problem> {
        let takes_tests =
            |check: &&Check| matches!(&check.subject, Subject::Tests(tests) if tests.needs_baseline());
        let Some(check) = self.checks.iter().find(takes_tests) else { return Ok(None) };
        let problem = |message| Problem::new(folder.join(DEFINITION), Some(check.line), message);
        let lacking = || {
            problem(format!(
                "`{}` takes its tests from the gold answer; add {ACCEPTANCE}/gold/, or list them in `pass`",
                check.id
            ))
        };
        let gold = Snapshot::of(&gold_in(folder).ok_or_else(lacking)?)
            .map_err(|error| problem(error.to_string()))?;
        Ok(Some(without_folders(&gold)))
    }
}

fn label(root: &Table, key: &str) -> Option<String> {
    let text = root.get::<String>(key)?.trim().to_owned();
    root.accept(key, if text.is_empty() { Err(format!("`{key}` is empty")) } else { Ok(text) })
}

fn level(root: &Table) -> Option<u32> {
    let level = Some(root.get("level")?).filter(|level| (1..=5).contains(level));
    root.accept("level", level.ok_or("`level` must be a whole number from 1 to 5"))
}

/// Git keeps no empty folder, so outside the workspace a folder alone leaves the digest as it is.
fn without_folders(snapshot: &Snapshot) -> Tree {
    let mut tree = snapshot.tree().clone();
    tree.retain(|_, entry| *entry != Entry::Folder);
    tree
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHECK: &str = "[[check]]\nid = 'it'\nfile = 'out'\nequals = '1'\n";

    /// A small task, with one file added or replaced.
    fn task_with(name: &str, content: &str) -> Task {
        let folder = tempfile::tempdir().unwrap();
        let files = [(DEFINITION, CHECK), (PROMPT, "Write 1."), ("workspace/in", "0"), (name, content)];
        new_folder::write(folder.path(), files).unwrap();
        Task::load(TaskId::new("task"), folder.path()).unwrap()
    }

    fn rooted(digest: &str, root: &str) -> String {
        format!("{CHECK}[environment]\nroot = '{root}'\ndigest = '{}'", Digest::of(digest))
    }

    #[test]
    fn the_question_is_the_same_when_only_grading_or_labels_change() {
        let original = task_with(DEFINITION, CHECK);
        for (name, content) in [
            (DEFINITION, CHECK.replace("'1'", "'2'")),
            (
                DEFINITION,
                format!(
                    "title = 'New'\ndomain = 'new'\nlevel = 3\nrequires = 'sh'\n{CHECK}[budget]\ncpu_seconds = 9"
                ),
            ),
            ("hidden/test", "new".into()),
            ("expected/out", "new".into()),
        ] {
            let edited = task_with(name, &content);
            assert!(
                edited.question == original.question && edited.digest != original.digest,
                "{name}: {content}"
            );
        }
        let [here, there] =
            ["/here", "/there"].map(|root| task_with(DEFINITION, &rooted("image", root)).question);
        assert_eq!(here, there);
    }

    #[test]
    fn the_question_changes_with_anything_that_the_agent_is_given() {
        let tasks = [
            task_with(DEFINITION, CHECK),
            task_with(PROMPT, "Write one."),
            task_with("workspace/in", "1"),
            task_with("workspace/more", ""),
            task_with(DEFINITION, &format!("{CHECK}[environment]\nworkdir = '/app'")),
            task_with(DEFINITION, &format!("{CHECK}[environment]\nvariables = {{ A = 'b' }}")),
            task_with(DEFINITION, &rooted("image", "/root")),
            task_with(DEFINITION, &rooted("other image", "/root")),
        ];
        assert_eq!(BTreeSet::from_iter(tasks.iter().map(|task| task.question)).len(), tasks.len());
    }
}
