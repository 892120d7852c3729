use std::collections::BTreeSet;

use miette::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::Version;
use crate::official::Permit;
use crate::{
    Aggregate, Artifacts, Attempt, Bank, Cell, Changes, ConfigId, Digest, Executable, Limits, MergedShard,
    Outcome, Plan, Predicate, Prices, RunId, Status, Time,
};

/// The one signed file in a package.
pub const ENVELOPE_FILE: &str = "envelope.json";
/// The signed attestation, which lies beside a package and never in it.
pub const ATTESTATION_FILE: &str = "attestation.json";
/// The folder of a package that holds its artifacts.
pub const ARTIFACTS_FOLDER: &str = "artifacts";

/// The test of one configuration before any cell is bought.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Preflight {
    pub config: ConfigId,
    /// Why the configuration is unsupported; null if it passed or has not finished.
    pub refusal: Option<String>,
    /// The marker probes. There is none if the catalog already refused.
    pub attempts: Vec<Attempt>,
}

/// Everything that a run did. A package signs this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub version: Version<1>,
    pub id: RunId,
    pub started_at: Time,
    /// Null while cells are pending.
    pub finished_at: Option<Time>,
    pub plan: Plan,
    /// Null unless the run was admitted under a reference.
    pub permit: Option<Permit>,
    /// Each runner executable that worked on the run.
    pub runners: Vec<Executable>,
    /// Each set of safety boundaries that was in force.
    pub limits: Vec<Limits>,
    /// The prices of the plan's models when the run began.
    pub prices: Prices,
    pub bank: Option<Bank>,
    pub preflights: Vec<Preflight>,
    pub cells: Vec<Cell>,
    pub aggregates: Vec<Aggregate>,
    /// Empty unless the run was merged from these, which are in order.
    pub shards: Vec<MergedShard>,
}

impl Predicate for Run {
    const TYPE: &'static str = "urn:aiq:run:1";
}

impl Run {
    /// Why a calibration or Official run, whose matrix can no longer be complete, buys nothing more.
    pub fn halt(&self) -> Option<String> {
        if !self.plan.class.is_strict() {
            return None;
        }
        let cut =
            |cell: &&Cell| cell.attempts.last().is_some_and(|last| last.outcome == Outcome::Interrupted);
        let interrupted = self.cells.iter().find(cut).map(|cell| format!("{} was interrupted", cell.key));
        let refused = self.preflights.iter().find(|preflight| preflight.refusal.is_some());
        let cause = interrupted.or(refused.map(|preflight| format!("{} is unsupported", preflight.config)))?;
        Some(format!("not bought, since {cause} and a {} run must be complete", self.plan.class))
    }

    /// Whether it is a slot's run with a cell that failed through no fault of the agent. Such a run is kept as
    /// evidence, and is no score.
    pub fn is_withheld(&self) -> bool {
        let is_lost = |cell: &Cell| match cell.status {
            Status::Scored | Status::Pending => false,
            Status::Invalid | Status::Missing => true,
            Status::Unsupported => self.plan.class.is_strict() || cell.answer().is_none(),
        };
        self.plan.slot.is_some() && self.cells.iter().any(is_lost)
    }

    /// How many cells still need a model's answer.
    pub fn unbought(&self) -> usize {
        let is_bought = |cell: &&Cell| cell.status != Status::Pending || cell.answer().is_some();
        self.plan.size().saturating_sub(self.cells.iter().filter(is_bought).count())
    }

    pub fn refusal(&self, config: &ConfigId) -> Option<&String> {
        self.preflights.iter().find(|preflight| preflight.config == *config)?.refusal.as_ref()
    }

    /// The status and reason that a cell must have, given [`Run::halt`]. Runner and verifier share this rule.
    pub fn status(&self, cell: &Cell, halt: Option<&str>) -> (Status, Option<String>) {
        let settled = Cell::settle(&cell.attempts, cell.judgement.as_ref(), self.plan.class);
        if settled.0 != Status::Pending || cell.answer().is_some() {
            return settled;
        }
        match (self.refusal(&cell.key.config), halt) {
            (Some(refusal), _) => (Status::Unsupported, Some(refusal.clone())),
            (None, Some(halt)) => (Status::Missing, Some(halt.into())),
            (None, None) => settled,
        }
    }

    /// One configuration's cells of one repeat, in the order they were taken.
    pub fn series(&self, config: &ConfigId, repeat: u32) -> Vec<&Cell> {
        self.cells.iter().filter(|cell| cell.key.config == *config && cell.key.repeat == repeat).collect()
    }

    pub fn count(&self, status: Status) -> usize {
        self.cells.iter().filter(|cell| cell.status == status).count()
    }

    /// Every attempt with its configuration, preflight probes first.
    pub fn attempts(&self) -> impl Iterator<Item = (&ConfigId, &Attempt)> {
        let probes = self.preflights.iter().map(|preflight| (&preflight.config, &preflight.attempts));
        let cells = self.cells.iter().map(|cell| (&cell.key.config, &cell.attempts));
        probes
            .chain(cells)
            .flat_map(|(config, attempts)| attempts.iter().map(move |attempt| (config, attempt)))
    }

    /// Every artifact that the run names, directly or through a sealed workspace.
    pub fn artifacts(&self, store: &Artifacts) -> Result<BTreeSet<Digest>> {
        let mut named = BTreeSet::new();
        let mut workspaces = BTreeSet::new();
        for (_, attempt) in self.attempts() {
            if let Some(transcript) = attempt.transcript {
                named.extend([transcript.stdout, transcript.stderr].into_iter().chain(transcript.log));
            }
            if let Some(answer) = attempt.answer {
                named.extend([answer.response, answer.workspace]);
                workspaces.insert(answer.workspace);
            }
        }
        for evaluation in self.cells.iter().filter_map(Cell::evaluation) {
            named.extend([evaluation.output, evaluation.notes]);
        }
        for workspace in workspaces {
            named.extend(store.read_json::<Changes>(workspace)?.files());
        }
        Ok(named)
    }
}
