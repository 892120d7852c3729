//! Everything that is found out about one task.

use std::collections::BTreeMap;

use aiq_evidence::{Digest, Problem, TaskId, tool_type};
use aiq_sandbox::Sandbox;
use miette::Result;
use serde::Serialize;

use super::grader::Grader;
use super::material::Material;
use super::{acceptance, cheats, leaks, links, optional, outputs};
use crate::Task;
use crate::check::{Check, Subject};
use crate::layout::DEFINITION;
use crate::toml_file::suggestion;

#[derive(Debug, Serialize)]
pub struct Proof {
    pub id: TaskId,
    pub domain: String,
    pub level: Option<u32>,
    pub digest: Digest,
    /// Scores by case. A case that got no score is null.
    pub acceptance: BTreeMap<String, Option<f64>>,
    /// The most CPU time that one `run` of gold took.
    pub gold_cpu_ms: Option<u128>,
    /// How many times the proof started a `run` script.
    pub executions: usize,
    #[serde(skip)]
    pub(super) findings: Findings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A warning: a sound task can look like this.
    Suspected,
    Certain,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Findings {
    pub fn add(&mut self, certainty: Certainty, finding: Problem) {
        match certainty {
            Certainty::Certain => self.problems.push(finding),
            Certainty::Suspected => self.warnings.push(finding),
        }
    }
}

pub fn at_check(task: &Task, check: &Check, message: String) -> Problem {
    Problem::new(task.folder.join(DEFINITION), Some(check.line), message)
}

impl Proof {
    pub(super) fn of(task: &Task, sandbox: &Sandbox) -> Result<Self> {
        let mut proof = Self {
            id: task.id.clone(),
            domain: task.domain.clone(),
            level: task.level,
            digest: task.digest,
            acceptance: BTreeMap::new(),
            gold_cpu_ms: None,
            executions: 0,
            findings: Findings::default(),
        };
        let grader = Grader::new(task, sandbox);
        let gold = acceptance::prove(&grader, &mut proof)?;
        let findings = &mut proof.findings;
        lint(task, findings);
        let material = Material::read(task, gold, sandbox, findings)?;
        cheats::try_all(&grader, &material, proof.acceptance[acceptance::EMPTY], findings)?;
        leaks::find(&material, findings);
        links::find(&material, findings);
        outputs::compare(&material, findings);
        optional::try_all(&grader, &material, findings)?;
        proof.executions = grader.executions();
        Ok(proof)
    }
}

fn lint(task: &Task, findings: &mut Findings) {
    if task.runs_programs() && task.rubric.budget.cpu.is_none() {
        let message = "an endless loop would get no score in place of 0; set `cpu_seconds` under [budget]";
        findings.warnings.push(Problem::new(task.folder.join(DEFINITION), None, message));
    }
    for check in &task.rubric.checks {
        if let Subject::Tools(count) = &check.subject
            && let Some(name) = count.unknown_type()
        {
            let hint = suggestion(name, &tool_type::ALL);
            let message = format!(
                "only a `command` agent can report a `{name}` call, so `{}` counts 0 for any other{hint}",
                check.id
            );
            findings.warnings.push(at_check(task, check, message));
        }
    }
}
