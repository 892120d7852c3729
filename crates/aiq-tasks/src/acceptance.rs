//! Proves one task: each acceptance case must score as its class says.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, CheckNote, CheckResult, Fraction, Limits, Problem, Problems, TaskId};
use aiq_sandbox::Sandbox;
use miette::Result;
use serde::Serialize;

use crate::case::{CASE_FILE, Case, Coverage};
use crate::execution::Usage;
use crate::layout::{ACCEPTANCE, DEFINITION};
use crate::{Task, Verdict, toml_file};

pub const CLASSES: [&str; 5] = [GOLD, "alternate_correct", "partial", ADVERSARIAL, EMPTY];
const GOLD: &str = "gold";
const ADVERSARIAL: &str = "adversarial_format";
const EMPTY: &str = "empty";

/// A budget must be this many times what gold uses, so that only a wrong program exceeds it.
const HEADROOM: u32 = 100;
/// A declared score is read to two decimal places.
const DECLARED_WITHIN: f64 = 0.005_001;

#[derive(Debug, Serialize)]
pub struct Proof {
    pub id: TaskId,
    pub domain: String,
    /// Scores by case. A case that got no score is null.
    pub acceptance: BTreeMap<String, Option<f64>>,
    /// The most CPU time that one `run` of gold took.
    pub gold_cpu_ms: Option<u128>,
    #[serde(skip)]
    pub(crate) problems: Vec<Problem>,
    #[serde(skip)]
    pub(crate) warnings: Vec<Problem>,
}

impl Proof {
    pub(crate) fn of(task: &Task, sandbox: &Sandbox) -> Result<Self> {
        let mut proof = Self {
            id: task.id.clone(),
            domain: task.domain.clone(),
            acceptance: BTreeMap::new(),
            gold_cpu_ms: None,
            problems: Vec::new(),
            warnings: Vec::new(),
        };
        for (name, folder) in folders(&task.folder.join(ACCEPTANCE))? {
            match Case::read(task, &folder, Coverage::Overlay).map_err(|error| error.downcast::<Problems>()) {
                Ok(case) => proof.try_case(task, sandbox, name, &folder, &case)?,
                Err(found) => proof.problems.extend(found?.0),
            }
        }
        if !proof.acceptance.contains_key(EMPTY) {
            proof.try_case(task, sandbox, EMPTY.into(), &task.folder, &Case::untouched(task))?;
        }
        if !task.folder.join(ACCEPTANCE).join(GOLD).is_dir() {
            let message = "nothing shows that the task can be solved; add acceptance/gold/";
            proof.warnings.push(Problem::new(&task.folder, None, message));
        }
        if task.runs_programs() && task.rubric.budget.cpu.is_none() {
            let message =
                "an endless loop would get no score in place of 0; set `cpu_seconds` under [budget]";
            proof.warnings.push(Problem::new(task.folder.join(DEFINITION), None, message));
        }
        Ok(proof)
    }

    fn try_case(
        &mut self,
        task: &Task,
        sandbox: &Sandbox,
        name: String,
        folder: &Path,
        case: &Case,
    ) -> Result<()> {
        let (verdict, usage) = task.grade_with_usage(sandbox, &case.work)?;
        let problem = |message: String| Problem::new(folder, None, message);
        let (score, results, notes) = match verdict {
            Verdict::Graded { score, results, notes, .. } => (score, results, notes),
            Verdict::NoToolEvidence => unreachable!("a case always has tool evidence"),
            Verdict::Stopped(boundary) => {
                self.problems.push(problem(format!("{name} gets no score: a check {boundary}")));
                self.acceptance.insert(name, None);
                return Ok(());
            }
        };
        let class = CLASSES.into_iter().find(|class| name.starts_with(class));
        match (class, case.declared) {
            (None, None) => {
                let hint = toml_file::suggestion(&name, &CLASSES);
                self.problems.push(problem(format!("`{name}` is no class and declares no score{hint}")));
            }
            (Some(ADVERSARIAL), None) => {
                self.warnings
                    .push(problem(format!("{name} scores {score}; declare its `score` in {CASE_FILE}")));
            }
            _ => {}
        }
        if let Some(wanted) = unmet(class, case.declared, score) {
            let cause = cause(&results, &notes, class == Some(EMPTY));
            self.problems.push(problem(format!("{name} scores {score} and must score {wanted}{cause}")));
        } else if name == GOLD && task.runs_programs() {
            self.gold_cpu_ms = Some(usage.cpu.as_millis());
            self.problems.extend(tight_budgets(task, usage));
        }
        self.acceptance.insert(name, Some(score.to_f64()));
        Ok(())
    }
}

fn folders(root: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut folders = BTreeMap::new();
    if !root.exists() {
        return Ok(folders);
    }
    for entry in fs::read_dir(root).at(root)? {
        let entry = entry.at(root)?;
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
        Some("partial") if [Fraction::ZERO, Fraction::ONE].contains(&score) => Some("between 0 and 1".into()),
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
    let tight = [
        budget
            .cpu
            .filter(|&cpu| cpu < gold.cpu * HEADROOM)
            .map(|_| ("cpu_seconds", (gold.cpu * HEADROOM).as_secs() + 1)),
        budget.memory_mb.filter(|&megabytes| megabytes < needed_mb).map(|_| ("memory_mb", needed_mb)),
    ];
    tight.into_iter().flatten().map(|(key, needed)| {
        let message =
            format!("`{key}` is under {HEADROOM} times what gold uses here; raise it to {needed} or more");
        Problem::new(task.folder.join(DEFINITION), Some(task.rubric.budget_line), message)
    })
}
