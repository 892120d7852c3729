//! Proves a converted task: its own solution passes, and doing nothing does not.

use std::path::Path;
use std::time::Duration;

use aiq_evidence::{Fraction, TaskId};
use aiq_sandbox::Sandbox;
use aiq_tasks::authoring::{ACCEPTANCE, ScriptRun, SuiteRun, excerpt, run_script, run_suites};
use aiq_tasks::{Case, Coverage, Task, TaskScorer, Verdict};
use miette::Result;

use crate::SkipReason;

/// The CPU budget under which a task is first tried, and the least that it gets.
pub const TRIAL_SECONDS: u64 = 600;
const LEAST_SECONDS: u64 = 60;
/// Three times what `aiq corpus check` asks for, so that it holds on a slower machine too.
const HEADROOM: u32 = 300;
/// From here on it asks for a tenth of that.
const LONG_BUDGET: Duration = Duration::from_secs(600);

pub fn load(folder: &Path, sandbox: &Sandbox) -> Result<Task> {
    let task = Task::load(TaskId::new(folder.file_name().unwrap_or_default().to_string_lossy()), folder)?;
    task.build_environment(sandbox)?;
    task.require_runtime(sandbox).map(|()| task)
}

/// What a script made of the gold solution.
pub struct Gold {
    pub printed: String,
    pub log: Option<String>,
    /// The budget that follows from what it took.
    pub cpu_seconds: u64,
}

pub fn try_gold(task: &Task, script: &str, sandbox: &Sandbox) -> Result<Gold> {
    let gold = Case::read(task, &task.folder.join(ACCEPTANCE).join("gold"), Coverage::Overlay, sandbox)?;
    try_script(task, script, &gold, sandbox)
}

pub fn try_script(task: &Task, script: &str, case: &Case, sandbox: &Sandbox) -> Result<Gold> {
    let ScriptRun { output, log, cpu } = run_script(script, task, sandbox, &case.work)?;
    let failed = |end| SkipReason::GoldFails { end, gist: gist(log.clone()) };
    Ok(Gold { printed: output.map_err(failed)?.trim().into(), log, cpu_seconds: budget_for(cpu) })
}

/// The tests that gold passes, which must be all, and the budget that follows from what it took.
pub fn try_tests(task: &Task, sandbox: &Sandbox) -> Result<(Vec<String>, u64)> {
    let gold = Case::read(task, &task.folder.join(ACCEPTANCE).join("gold"), Coverage::Overlay, sandbox)?;
    let (_, SuiteRun { passed, failed, doubt, log, cpu, .. }) =
        run_suites(task, sandbox, &gold.work)?.remove(0);
    match doubt.or_else(|| Some(format!("the failure of {}", failed.first()?))) {
        Some(end) => Err(SkipReason::GoldFails { end, gist: gist(log) }.into()),
        None if passed.is_empty() => Err(SkipReason::NoTestRuns.into()),
        None => Ok((passed, budget_for(cpu))),
    }
}

fn budget_for(cpu: Duration) -> u64 {
    let seconds = (cpu * HEADROOM).min(LONG_BUDGET).max(cpu * HEADROOM / 10).as_secs();
    seconds.next_multiple_of(LEAST_SECONDS).max(LEAST_SECONDS)
}

/// The first line that names a fault, or else the last.
pub fn gist(log: Option<String>) -> String {
    let log = log.unwrap_or_default();
    excerpt(log.lines().find(|line| names_fault(line)).or(log.lines().last()).unwrap_or("no output").trim())
}

pub fn names_fault(line: &str) -> bool {
    ["rror", "not found", "annot", "denied", "Read-only"].iter().any(|it| line.contains(it))
}

pub fn require_work_needed(task: &Task, sandbox: &Sandbox) -> Result<()> {
    match task.grade(TaskScorer::NEWEST, sandbox, &Case::untouched(task).work)? {
        Verdict::Graded { score: Fraction::ZERO, .. } => Ok(()),
        Verdict::Graded { score, .. } => Err(SkipReason::NoWorkNeeded { score }.into()),
        _ => Err(SkipReason::CrossesBoundary.into()),
    }
}
