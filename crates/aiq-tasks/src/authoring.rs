//! What a program that writes tasks needs: the names and rules of the format, and trials of its checks.

use std::collections::HashSet;
use std::time::Duration;

use aiq_sandbox::Sandbox;
use miette::Result;

use crate::check::Program;
use crate::execution::{Execution, Executor};
use crate::test_suite::Status;
use crate::{Task, TaskScorer, Work};

pub use crate::check::reward::parse as parse_reward;
pub use crate::environment::{root_digest, workdir};
pub use crate::layout::{ACCEPTANCE, DEFINITION, PROMPT, WORKSPACE, work_path};
pub use crate::text::excerpt;

pub struct ScriptRun {
    /// What it printed if it exited 0, or else in words how it ended.
    pub output: Result<String, String>,
    /// The end of both its streams.
    pub log: Option<String>,
    pub cpu: Duration,
}

/// Runs a script on some work exactly as a `run` check of the task would.
pub fn run_script(script: &str, task: &Task, sandbox: &Sandbox, work: &Work) -> Result<ScriptRun> {
    let Execution { output, log, usage, .. } = Executor { task, scorer: TaskScorer::NEWEST, sandbox }
        .run(Program::Script(script), &work.as_checked(task, script))?;
    Ok(ScriptRun { output: output.text, log, cpu: usage.cpu })
}

pub struct SuiteRun {
    pub passed: Vec<String>,
    pub failed: Vec<String>,
    /// What the runner said of those.
    pub messages: Vec<String>,
    /// Why some results do not count.
    pub doubt: Option<String>,
    pub log: Option<String>,
    pub cpu: Duration,
}

/// Runs the suite of each `tests` check on some work, and gives each with its check's id.
pub fn run_suites<'a>(task: &'a Task, sandbox: &Sandbox, work: &Work) -> Result<Vec<(&'a str, SuiteRun)>> {
    let mut runs = Vec::new();
    let mut seen = HashSet::new();
    for check in &task.rubric.checks {
        let Some(program @ Program::Tests(suite)) =
            check.subject.program().filter(|it| seen.insert(it.key()))
        else {
            continue;
        };
        let executor = Executor { task, scorer: TaskScorer::NEWEST, sandbox };
        let Execution { report, log, usage, .. } = executor.run(program, &work.for_tests(task, suite))?;
        let [passed, failed] =
            [Status::Passed, Status::Failed].map(|status| report.with(status).cloned().collect());
        runs.push((
            check.id.as_str(),
            SuiteRun {
                passed,
                failed,
                messages: report.messages.into_values().collect(),
                doubt: report.doubt,
                log,
                cpu: usage.cpu,
            },
        ));
    }
    Ok(runs)
}

/// Whether any test passes in the workspace as an agent gets it.
pub fn runs_without_hidden(task: &Task, sandbox: &Sandbox) -> Result<bool> {
    let mut programs = task.rubric.checks.iter().filter_map(|check| check.subject.program());
    let Some(program) = programs.find(|it| matches!(it, Program::Tests(_))) else { return Ok(false) };
    let report = Executor { task, scorer: TaskScorer::NEWEST, sandbox }.run(program, &task.workspace)?.report;
    Ok(report.with(Status::Passed).next().is_some())
}
