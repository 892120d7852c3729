//! Applies a task's checks to an answer.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use aiq_evidence::{Answer, Artifacts, CheckNote, CheckResult, Digest, Redacted, ToolUse, Ungradable};
use aiq_sandbox::{Sandbox, Snapshot};
use miette::Result;

use crate::check::reward::NoReward;
use crate::check::tests::TestsCheck;
use crate::check::{Check, Program, Subject};
use crate::execution::{Ending, Execution, Executor, Usage};
use crate::finding::{Finding, reward_of};
use crate::matcher::Mismatch;
use crate::test_suite::{Report, Status};
use crate::work::Work;
use crate::{Doubts, Task, TaskError, TaskScorer, Verdict};

/// What a passed check's note says was found. It is the same for every answer, so passing notes are stored once.
const AS_EXPECTED: &str = "as expected";

/// With its check, and that check's position.
type Found<'a> = (usize, &'a Check, Finding);

/// Gives the outcome of a program on a workspace.
pub(crate) type Execute<'a> = &'a dyn Fn(Program, &Snapshot) -> Result<Rc<Execution>>;

impl Task {
    /// Judges a stored answer and writes nothing. An error is the evaluator's fault and never the agent's. Whoever
    /// turns the verdict into a score must first have it confirmed, by [`Task::confirm`].
    pub fn judge(
        &self,
        scorer: TaskScorer,
        sandbox: &Sandbox,
        artifacts: &Artifacts,
        answer: Answer,
        tools: Option<&ToolUse>,
    ) -> Result<Verdict> {
        let mut work = Work::stored(&self.workspace, artifacts, answer, tools)?;
        if scorer > TaskScorer::V1 && !work.changes.records_attributes() {
            work.order_for_rebuilding()?;
        }
        self.grade(scorer, sandbox, &work)
    }

    /// Takes the text of declared commands out of a verdict's notes.
    pub fn withhold_commands(&self, verdict: &mut Verdict) {
        let Verdict::Graded { notes, .. } = verdict else { return };
        for (check, note) in self.rubric.checks.iter().zip(notes) {
            if let Subject::Tools(count) = &check.subject {
                note.expected = count.without_command(&note.expected);
                note.found = count.without_command(&note.found);
            }
        }
    }

    /// Whether any check looks at one of these parts of an answer.
    pub fn reads(&self, parts: Redacted) -> bool {
        self.rubric.checks.iter().any(|check| match check.subject {
            Subject::File(..) | Subject::Run(..) | Subject::Tests(_) | Subject::Changes(_) => parts.workspace,
            Subject::Response(_) => parts.response,
            Subject::Tools(_) => parts.tool_calls,
        })
    }

    /// Whether the check of that id starts a program, and so can end differently another time.
    pub fn is_run(&self, id: &str) -> bool {
        self.rubric.checks.iter().any(|check| check.id == id && check.subject.program().is_some())
    }

    /// Judges work from any source.
    pub fn grade(&self, scorer: TaskScorer, sandbox: &Sandbox, work: &Work) -> Result<Verdict> {
        let executor = Executor { task: self, scorer, sandbox };
        Ok(executor.grade(work, &|program, workspace| executor.run(program, workspace).map(Rc::new))?.0)
    }

    pub fn require_runtime(&self, sandbox: &Sandbox) -> Result<()> {
        if let Some(need) = self.lacks(sandbox) {
            return Err(TaskError::RuntimeMissing { task: self.id.clone(), need }.into());
        }
        if self.runs_programs() { sandbox.require_execution() } else { Ok(()) }
    }

    fn verdict(&self, findings: impl Iterator<Item = Finding>, doubts: Doubts, started: Instant) -> Verdict {
        let mut results = Vec::new();
        let mut notes = Vec::new();
        for (check, Finding { subject, wanted, outcome, log, partial }) in
            self.rubric.checks.iter().zip(findings)
        {
            let id = check.id.clone();
            let passed = outcome.is_ok();
            tracing::debug!(task = %self.id, check = %id, passed, "applied a check");
            let Mismatch { expected, found } =
                outcome.err().unwrap_or_else(|| Mismatch::new(wanted, AS_EXPECTED));
            notes.push(CheckNote { id: id.clone(), expected, found, log: log.filter(|_| !passed) });
            results.push(CheckResult {
                id,
                weight: check.weight,
                gate: check.gate,
                passed,
                partial,
                subject,
            });
        }
        let evaluator_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        Verdict::Graded {
            score: CheckResult::score(&results),
            results,
            notes,
            evaluator_ms,
            doubts,
            environment: self.environment_digest(),
        }
    }
}

impl Executor<'_> {
    pub(crate) fn grade(self, work: &Work, execute: Execute) -> Result<(Verdict, Usage)> {
        let Self { task, scorer, sandbox } = self;
        let started = Instant::now();
        let mut usage = Usage::default();
        if task.needs_tools() && work.tools.is_none() {
            return Ok((Verdict::NoToolEvidence, usage));
        }
        if let Some(path) = work.lacks_for(task) {
            let reason = format!("{path} was not stored, and the task no longer names it as build output");
            return Ok((Verdict::Ungraded { cause: Ungradable::Unstored, reason }, usage));
        }
        task.require_runtime(sandbox)?;
        let is_first = scorer == TaskScorer::V1;
        let seen_by = |check: &str| {
            if is_first { Cow::Borrowed(&work.workspace) } else { work.as_checked(task, check) }
        };
        let mut findings = BTreeMap::new();
        let mut doubts = Doubts::default();
        for (index, check) in task.rubric.checks.iter().enumerate() {
            let finding = match &check.subject {
                Subject::Run(..) | Subject::Tests(_) if findings.contains_key(&index) => continue,
                Subject::Run(..) | Subject::Tests(_) => {
                    let program = check.subject.program().expect("these have one");
                    let workspace = match program {
                        Program::Script(script) => seen_by(script),
                        Program::Tests(suite) => Cow::Owned(work.for_tests(task, suite)),
                    };
                    let mut execution = execute(program, &workspace)?;
                    let mut found = self.findings(program, &execution)?;
                    let fails = |found: &[Found]| found.iter().any(|(.., it)| it.outcome.is_err());
                    if execution.was_disturbed && fails(&found) {
                        execution = self.run_alone(program, &workspace)?.into();
                        found = self.findings(program, &execution)?;
                    }
                    if execution.met_full_disk && fails(&found) {
                        return Err(TaskError::DiskFull { task: task.id.clone() }.into());
                    }
                    if let Ending::Crossed(boundary) = execution.ending {
                        return Ok((Verdict::Stopped(boundary), usage));
                    }
                    usage = usage.max(execution.usage);
                    for (index, check, mut finding) in found {
                        if let Subject::Tests(tests) = &check.subject
                            && let Some(report) = self.retried(tests, &execution.report, &workspace)?
                        {
                            finding =
                                Finding::of_tests(tests.judge(&report, &*self.baseline(tests)?), &execution);
                        }
                        if finding.outcome.is_err() {
                            self.doubt(check, &execution, &mut doubts);
                            if let Program::Tests(suite) = program
                                && let Some(undone) = work.undone_for(task, suite)
                            {
                                let log = finding.log.unwrap_or_default();
                                finding.log = Some(format!(
                                    "{log}\n\nThe tests ran without the answer's changes to {undone}"
                                ));
                            }
                        }
                        findings.insert(index, finding);
                    }
                    continue;
                }
                Subject::File(path, matcher) => {
                    let workspace = seen_by(&path.to_string());
                    let resolved = workspace.resolve(path, task.environment()).filter(|_| !is_first);
                    let content = Work::file(&workspace, resolved.as_ref().unwrap_or(path))?;
                    Finding::of_content(&content, &format!("in {path}"), matcher.as_ref())
                }
                Subject::Response(matcher) => {
                    Finding::of_content(&work.response, "in the response", Some(matcher))
                }
                Subject::Changes(scope) => {
                    let subject = if is_first {
                        Digest::of_json(&work.changes)
                    } else {
                        Digest::of_json(&work.changes.changes)
                    };
                    let outcome = scope.judge(&work.changes, |path| !is_first && task.is_by_product(path));
                    Finding::new(subject, scope.wanted(), outcome)
                }
                Subject::Tools(count) => {
                    let tools = work.tools.as_ref().expect("work without tool evidence has been refused");
                    Finding::new(Digest::of_json(tools), count.wanted(), count.judge(tools))
                }
            };
            findings.insert(index, finding);
        }
        Ok((task.verdict(findings.into_values(), doubts, started), usage))
    }

    /// The report with each test that passes in a further run, if the check allows any and could gain by one.
    fn retried(self, check: &TestsCheck, first: &Report, workspace: &Snapshot) -> Result<Option<Report>> {
        let mut best: Option<Report> = None;
        for _ in 0..check.retries {
            if !check.nearly_holds(best.as_ref().unwrap_or(first), &*self.baseline(check)?) {
                break;
            }
            let again = self.run(Program::Tests(&check.suite), workspace)?.report;
            let best = best.get_or_insert_with(|| first.clone());
            for name in again.with(Status::Passed) {
                best.tests.insert(name.clone(), Status::Passed);
                best.messages.remove(name);
            }
        }
        Ok(best)
    }

    /// Of the checks that share this program.
    fn findings(&self, program: Program, execution: &Execution) -> Result<Vec<Found<'_>>> {
        let key = Some(program.key());
        let sharing = self
            .task
            .rubric
            .checks
            .iter()
            .enumerate()
            .filter(|(_, it)| it.subject.program().map(Program::key) == key);
        let find = |check: &Check| {
            Ok(match &check.subject {
                Subject::Tests(tests) => {
                    Finding::of_tests(tests.judge(&execution.report, &*self.baseline(tests)?), execution)
                }
                _ if check.is_reward => Finding::of_reward(execution, check.reward_member.as_deref()),
                subject => Finding::of_run(execution, program.command(), subject.matcher()),
            })
        };
        sharing.map(|(index, check)| find(check).map(|finding| (index, check, finding))).collect()
    }

    /// For a `run` check that failed. Breaking the budget is the answer's own doing.
    fn doubt(self, check: &Check, execution: &Execution, doubts: &mut Doubts) {
        doubts.failed_runs.push(check.id.clone());
        doubts.is_machine_strained |= execution.was_disturbed || execution.ending == Ending::Killed;
        if let Ending::OverBudget(boundary) = execution.ending {
            doubts.boundary = doubts.boundary.or(boundary);
        } else if let Some(found) =
            reward_of(execution, check.reward_member.as_deref()).err().filter(|_| check.is_reward)
        {
            doubts.unrewarded.push(NoReward {
                task: self.task.id.to_string(),
                check: check.id.clone(),
                found,
            });
        }
    }
}
