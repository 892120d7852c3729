use std::collections::BTreeSet;

use miette::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::Version;
use crate::{
    Aggregate, Artifacts, Attempt, Bank, Cell, Changes, ConfigId, Digest, Executable, Limits, Plan,
    Predicate, Prices, RunId, Time,
};

/// The one signed file in a package.
pub const ENVELOPE_FILE: &str = "envelope.json";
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
}

impl Predicate for Run {
    const TYPE: &'static str = "urn:aiq:run:1";
}

impl Run {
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
