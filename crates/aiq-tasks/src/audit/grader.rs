//! Grades many answers to one task, and runs a script only once on any one workspace.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;

use aiq_evidence::{CheckResult, Digest, Entry, WorkPath};
use aiq_files::FileResult;
use aiq_sandbox::{Sandbox, Snapshot};
use fs_err as fs;
use miette::Result;

use crate::case::as_edit;
use crate::check::Program;
use crate::execution::{Execution, Executor, Usage};
use crate::work::Content;
use crate::{Task, TaskScorer, Verdict, Work};

/// What stands for a workspace, and a program.
type RunKey = (Digest, String);

pub struct Grader<'a> {
    pub task: &'a Task,
    pub sandbox: &'a Sandbox,
    known: RefCell<HashMap<RunKey, Rc<Execution>>>,
    /// Every run of a suite so far, by its workspace and its program.
    rounds: RefCell<HashMap<RunKey, Vec<Rc<Execution>>>>,
    executions: Cell<usize>,
}

/// What to write over an answer.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub files: BTreeMap<WorkPath, String>,
    pub response: Option<String>,
}

impl<'a> Grader<'a> {
    pub fn new(task: &'a Task, sandbox: &'a Sandbox) -> Self {
        Self {
            task,
            sandbox,
            known: RefCell::default(),
            rounds: RefCell::default(),
            executions: Cell::new(0),
        }
    }

    pub fn executions(&self) -> usize {
        self.executions.get()
    }

    pub fn grade(&self, work: &Work) -> Result<(Verdict, Usage)> {
        let changes = Digest::of_json(&work.changes);
        self.executor().grade(work, &|program, workspace| {
            let key = (changes, program.key());
            if let Some(execution) = self.known.borrow().get(&key) {
                return Ok(execution.clone());
            }
            let execution = self.execute(program, workspace)?;
            self.known.borrow_mut().insert(key, execution.clone());
            Ok(execution)
        })
    }

    /// Grades afresh, and says how the evaluator's raw output differs from that of the first grading.
    pub fn regrade(&self, work: &Work) -> Result<Option<String>> {
        let first = results(self.grade(work)?.0);
        let second =
            results(self.executor().grade(work, &|program, workspace| self.execute(program, workspace))?.0);
        Ok(match first.iter().zip(&second).find(|(first, second)| first != second) {
            Some((first, second)) if first.passed != second.passed => {
                Some(format!("`{}` passes once and fails once", first.id))
            }
            Some((first, _)) => Some(format!("the script of `{}` ends in two different ways", first.id)),
            None => (first.len() != second.len()).then(|| "only one grading gives a score".into()),
        })
    }

    /// The result of each check on an edited answer, or none if it gets no score.
    pub fn try_edit(&self, base: &Work, edit: &Edit) -> Result<Vec<CheckResult>> {
        let folder = self.sandbox.scratch_folder()?;
        for (path, text) in &edit.files {
            if edit.files.keys().any(|other| other != path && other.as_path().starts_with(path.as_path())) {
                continue;
            }
            let file = folder.path().join(path.as_path());
            let was_plain =
                matches!(base.workspace.tree().get(path), Some(Entry::File { executable: false, .. }));
            let mode = if was_plain && !text.starts_with("#!") { 0o644 } else { 0o755 };
            fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(&file, text))
                .and_then(|()| fs::set_permissions(&file, Permissions::from_mode(mode)))
                .or_report()?;
        }
        let workspace = base.workspace.overlay(&as_edit(self.task, folder.path())?);
        let work = Work {
            changes: workspace.changes_from(&self.task.workspace),
            scratch: None,
            response: edit.response.as_deref().map_or_else(|| base.response.clone(), Content::of),
            tools: base.tools.clone(),
            workspace,
        };
        Ok(results(self.grade(&work)?.0))
    }

    pub fn executor(&self) -> Executor<'_> {
        Executor { task: self.task, scorer: TaskScorer::NEWEST, sandbox: self.sandbox }
    }

    pub fn execute(&self, program: Program, workspace: &Snapshot) -> Result<Rc<Execution>> {
        self.executions.update(|count| count + 1);
        let execution = Rc::new(self.executor().run(program, workspace)?);
        if matches!(program, Program::Tests(_)) {
            self.rounds
                .borrow_mut()
                .entry(round_key(program, workspace))
                .or_default()
                .push(execution.clone());
        }
        Ok(execution)
    }

    /// So many runs of a suite, with those that grading has made already.
    pub fn rounds(&self, program: Program, workspace: &Snapshot, count: usize) -> Result<Vec<Rc<Execution>>> {
        let mut rounds =
            self.rounds.borrow().get(&round_key(program, workspace)).cloned().unwrap_or_default();
        while rounds.len() < count {
            rounds.push(self.execute(program, workspace)?);
        }
        Ok(rounds)
    }
}

fn round_key(program: Program, workspace: &Snapshot) -> RunKey {
    (Digest::of_json(workspace.tree()), program.key())
}

fn results(verdict: Verdict) -> Vec<CheckResult> {
    match verdict {
        Verdict::Graded { results, .. } => results,
        _ => Vec::new(),
    }
}
