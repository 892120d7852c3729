//! Each acceptance case must score as its class says, and the same when it is graded again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use aiq_evidence::{CheckNote, CheckResult, Fraction, Limits};
use aiq_files::{FileResult, Problem, Problems, toml_file};
use fs_err as fs;
use miette::Result;

use super::grader::Grader;
use super::proof::Proof;
use crate::case::{CASE_FILE, Case, Coverage};
use crate::execution::Usage;

use crate::layout::{ACCEPTANCE, DEFINITION, GOLD};
use crate::{Task, TaskScorer, Verdict, Work};

pub const CLASSES: [&str; 5] = [GOLD, "alternate_correct", PARTIAL, ADVERSARIAL, EMPTY];

pub const PARTIAL: &str = "partial";
const ADVERSARIAL: &str = "adversarial_format";
pub const EMPTY: &str = "empty";

/// A budget must be this many times what gold uses, so that only a wrong program exceeds it.
const HEADROOM: u32 = 100;
/// From this budget on less will do, or an endless loop in a real test suite would run for hours.
const LONG_BUDGET: Duration = Duration::from_secs(600);
const LONG_HEADROOM: u32 = 10;
/// A load does not lengthen sleep, so less will do for that.
const WAIT_HEADROOM: u32 = 3;
/// A declared score is read to two decimal places.
const DECLARED_WITHIN: f64 = 0.005_001;

/// Grades every case, and returns the first that is declared or classed as right and scores 1.
pub fn prove(grader: &Grader, proof: &mut Proof) -> Result<Option<Work>> {
    let task = grader.task;
    let mut cases = Vec::new();
    for (name, folder) in folders(&task.folder.join(ACCEPTANCE))? {
        match Case::read(task, &folder, Coverage::Overlay, grader.sandbox)
            .map_err(|error| error.downcast::<Problems>())
        {
            Ok(case) => cases.push((name, folder, case)),
            Err(found) => proof.findings.problems.extend(found?.0),
        }
    }
    if cases.iter().all(|(name, ..)| name != EMPTY) {
        cases.push((EMPTY.into(), task.folder.clone(), Case::untouched(task)));
    }
    for (name, folder, case) in &cases {
        try_case(grader, proof, name, folder, case)?;
    }
    cases.sort_by_key(|(name, ..)| (!name.starts_with(GOLD), !name.starts_with(PARTIAL)));
    let is_right = |name: &String| proof.acceptance[name] == Some(1.0);
    let right = cases
        .iter()
        .find(|(name, _, case)| is_right(name) && (name.starts_with(GOLD) || case.declared.is_some()));
    // One case that passes and one that does not take a driver down both of its paths.
    let has_driver =
        task.rubric.checks.iter().any(|check| !matches!(check.subject, crate::check::Subject::Tests(_)));
    let wrong =
        cases.iter().find(|(name, ..)| has_driver && !is_right(name) && proof.acceptance[name].is_some());
    for (name, folder, case) in right.into_iter().chain(wrong) {
        if let Some(difference) = grader.regrade(&case.work)? {
            let message = format!("grading {name} twice gives different results: {difference}");
            proof.findings.problems.push(Problem::new(folder, None, message));
        }
    }
    if right.is_none() && !task.folder.join(ACCEPTANCE).join(GOLD).is_dir() {
        let message = "nothing shows that the task can be solved; add acceptance/gold/";
        proof.findings.warnings.push(Problem::new(&task.folder, None, message));
    }
    Ok(right.map(|(_, _, case)| case.work.clone()))
}

fn try_case(grader: &Grader, proof: &mut Proof, name: &str, folder: &Path, case: &Case) -> Result<()> {
    let problem = |message: String| Problem::new(folder, None, message);
    let findings = &mut proof.findings;
    let (verdict, usage) = grader.grade(&case.work)?;
    let graded = match grader.task.confirm_rewards(TaskScorer::NEWEST, grader.sandbox, verdict)? {
        Verdict::Graded { score, results, notes, .. } => Ok((score, results, notes)),
        Verdict::NoToolEvidence => unreachable!("a case always has tool evidence"),
        Verdict::Stopped(boundary) => Err(format!("a check {boundary}")),
        Verdict::Ungraded { reason, .. } => Err(reason),
    };
    let (score, results, notes) = match graded {
        Ok(graded) => graded,
        Err(reason) => {
            findings.problems.push(problem(format!("{name} gets no score: {reason}")));
            proof.acceptance.insert(name.into(), None);
            return Ok(());
        }
    };
    let class = CLASSES.into_iter().find(|class| name.starts_with(class));
    match (class, case.declared) {
        (None, None) => {
            let hint = toml_file::suggestion(name, &CLASSES);
            findings.problems.push(problem(format!("`{name}` is no class and declares no score{hint}")));
        }
        (Some(ADVERSARIAL), None) => {
            let message = format!("{name} scores {score}; declare its `score` in {CASE_FILE}");
            findings.warnings.push(problem(message));
        }
        _ => {}
    }
    let failed: BTreeSet<_> = results.iter().filter(|it| !it.passed).map(|it| it.id.clone()).collect();
    if let Some(wanted) = unmet(class, case.declared, score) {
        let cause = cause(&results, &notes, class == Some(EMPTY));
        findings.problems.push(problem(format!("{name} scores {score} and must score {wanted}{cause}")));
    } else if let Some(declared) = case.fails.as_ref().filter(|declared| **declared != failed) {
        let failed = Vec::from_iter(failed);
        let declared = Vec::from_iter(declared);
        findings
            .problems
            .push(problem(format!("{name} fails {failed:?} and is declared to fail {declared:?}")));
    } else if name == GOLD && grader.task.runs_programs() {
        proof.gold_cpu_ms = Some(usage.cpu.as_millis());
        findings.problems.extend(tight_budgets(grader.task, usage));
    }
    proof.acceptance.insert(name.into(), Some(score.to_f64()));
    Ok(())
}

fn folders(root: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut folders = BTreeMap::new();
    if !root.exists() {
        return Ok(folders);
    }
    for entry in fs::read_dir(root).or_report()? {
        let entry = entry.or_report()?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() && !name.starts_with('.') {
            folders.insert(name, entry.path());
        }
    }
    Ok(folders)
}

/// The score that a case should have had, if it has another.
fn unmet(class: Option<&str>, declared: Option<f64>, score: Fraction) -> Option<String> {
    match class {
        Some(GOLD | "alternate_correct") if score != Fraction::ONE => Some("1".into()),
        Some(PARTIAL) if [Fraction::ZERO, Fraction::ONE].contains(&score) => Some("between 0 and 1".into()),
        Some(EMPTY) if score != Fraction::ZERO => Some("0".into()),
        _ => declared
            .filter(|declared| (declared - score.to_f64()).abs() > DECLARED_WITHIN)
            .map(|declared| format!("{declared}, as declared")),
    }
}

/// The first check that explains a wrong score: one that earned weight, or else one that failed.
fn cause(results: &[CheckResult], notes: &[CheckNote], earned: bool) -> String {
    let mut checks = results.iter().zip(notes);
    let cause = if earned {
        let passed = checks.find(|(result, _)| result.passed && result.weight > 0);
        passed.map(|(result, _)| {
            format!(": `{}` passes; make it a gate with `weight = 0`, or stricter", result.id)
        })
    } else {
        let failed = checks.find(|(result, _)| !result.passed);
        failed.map(|(_, note)| format!(": `{}` expected {}; found {}", note.id, note.expected, note.found))
    };
    cause.unwrap_or_default()
}

fn tight_budgets(task: &Task, gold: Usage) -> impl Iterator<Item = Problem> {
    let budget = task.rubric.budget;
    let needed_mb = (gold.memory_bytes * u64::from(HEADROOM)).div_ceil(Limits::bytes(1));

    let needed_cpu = (gold.cpu * HEADROOM).min(LONG_BUDGET).max(gold.cpu * LONG_HEADROOM);
    let tight = [
        budget
            .cpu
            .filter(|&cpu| cpu < needed_cpu)
            .map(|_| ("cpu_seconds", needed_cpu.div_duration_f64(gold.cpu) as u32, needed_cpu.as_secs() + 1)),
        budget
            .memory_mb
            .filter(|&megabytes| megabytes < needed_mb)
            .map(|_| ("memory_mb", HEADROOM, needed_mb)),
        budget
            .wait
            .filter(|&wait| wait < gold.waited * WAIT_HEADROOM)
            .map(|_| ("wait_seconds", WAIT_HEADROOM, (gold.waited * WAIT_HEADROOM).as_secs() + 1)),
    ];
    tight.into_iter().flatten().map(|(key, times, needed)| {
        let message =
            format!("`{key}` is under {times} times what gold uses here; raise it to {needed} or more");
        Problem::new(task.folder.join(DEFINITION), Some(task.rubric.budget_line), message)
    })
}
