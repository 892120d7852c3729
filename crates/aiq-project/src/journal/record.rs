//! The records of a journal.

use std::collections::BTreeMap;

use aiq_evidence::official::Permit;
use aiq_evidence::{
    Attempt, Bank, CellKey, ConfigId, Digest, Digested, Executable, Judgement, Limits, Plan, Prices, RunId,
    RunVersion, TaskId, Time,
};
use serde::{Deserialize, Serialize};

/// What an attempt is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Preflight(ConfigId),
    Cell(CellKey),
}

impl Job {
    pub fn config(&self) -> &ConfigId {
        match self {
            Self::Preflight(config) | Self::Cell(CellKey { config, .. }) => config,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JournalHeader {
    pub version: RunVersion,
    pub id: RunId,
    pub started_at: Time,
    pub plan: Digested<Plan>,
    pub permit: Option<Digested<Permit>>,
    pub prices: Prices,
    /// Version 1 has neither of these.
    #[serde(default)]
    pub questions: BTreeMap<TaskId, Digest>,
    pub request: Option<RunRequest>,
}

/// What the command asked for, by which it is known again after the project has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunRequest {
    /// Configuration ids or globs; none means all.
    pub only: Vec<String>,
    /// Task ids or globs; none means all.
    pub tasks: Vec<String>,
    /// Whether it takes only what the history lacks.
    pub fill: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Record {
    Begun(Box<JournalHeader>),
    /// A runner took the run up.
    Opened {
        runner: Executable,
        limits: Limits,
        bank: Option<Digested<Bank>>,
    },
    /// An adaptive run picked its next cell.
    Chosen(CellKey),
    /// A run that goes on until decided picked its next cell, while those at these positions had no result.
    Steered {
        key: CellKey,
        awaited: Vec<u32>,
    },
    /// Written before the agent starts.
    Started {
        job: Job,
        at: Time,
    },
    /// Written after the attempt's artifacts are durable, and before it is evaluated.
    Ended {
        job: Job,
        attempt: Box<Attempt>,
    },
    Judged {
        key: CellKey,
        judgement: Judgement,
    },
    /// An invocation could not grade the answer.
    Deferred(CellKey),
    Preflighted {
        config: ConfigId,
        refusal: Option<String>,
    },
}
