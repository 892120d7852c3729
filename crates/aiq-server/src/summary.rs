//! What is public of a run whatever its state.

use std::collections::BTreeSet;

use aiq_evidence::official::Reference;
use aiq_evidence::wire::RunState;
use aiq_evidence::{Class, Digest, Method, Run, RunId, SlotId, Status, Time};
use aiq_measure::Report;
use aiq_store::{Entry, Kind, Listing, RunRow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::index::stands;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    pub run: RunId,
    pub listing: Listing,
    pub class: Class,
    pub state: RunState,
    /// Whether one operator holds the runner's key and the verifier's.
    pub self_verified: bool,
    pub method: Method,
    pub slot: Option<SlotId>,
    pub registered_at: Option<Time>,
    /// Null until a package has come.
    pub extent: Option<Extent>,
    /// Each signed file about the run, in the order they came.
    pub chain: Vec<Link>,
    /// The publisher's reason, if the run was withdrawn.
    pub withdrawal: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Extent {
    pub started_at: Time,
    pub finished_at: Option<Time>,
    pub cells: usize,
    pub scored: usize,
    pub tasks: usize,
    /// The same for any two runs of one corpus that take the same tasks.
    pub task_set: Digest,
    pub repeats: u32,
    /// How many cells each configuration takes, where tasks are chosen adaptively.
    pub adaptive: Option<u64>,
    /// The bank that gives its AIQ.
    pub bank: Option<Digest>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub kind: Kind,
    pub digest: Digest,
    /// The id of the key.
    pub signer: Digest,
    pub at: Time,
}

impl Extent {
    pub fn of(run: &Run) -> Self {
        let plan = &run.plan;
        Self {
            started_at: run.started_at,
            finished_at: run.finished_at,
            cells: plan.size(),
            scored: run.count(Status::Scored),
            tasks: plan.tasks.len(),
            task_set: Digest::of_json(&BTreeSet::from_iter(plan.tasks.iter().map(|task| &task.id))),
            repeats: plan.repeats,
            adaptive: plan.adaptive.map(|adaptive| u64::from(adaptive.count) * u64::from(plan.repeats)),
            bank: run.bank.as_ref().map(Digest::of_json),
        }
    }

    pub fn of_imported(Report { started_at, configs, cells, adaptive, .. }: &Report) -> Self {
        let tasks = BTreeSet::from_iter(cells.iter().map(|cell| &cell.task));
        Self {
            started_at: *started_at,
            finished_at: None,
            cells: configs.iter().map(|config| config.cells() as usize).sum(),
            scored: configs.iter().map(|config| config.scored as usize).sum(),
            tasks: tasks.len(),
            task_set: Digest::of_json(&tasks),
            repeats: BTreeSet::from_iter(cells.iter().map(|cell| cell.repeat)).len() as u32,
            adaptive: *adaptive,
            bank: None,
        }
    }
}

impl From<&Entry> for Link {
    fn from(entry: &Entry) -> Self {
        Self { kind: entry.kind, digest: entry.digest, signer: entry.signer, at: entry.received_at }
    }
}

impl RunSummary {
    /// Official runs are ordered by their slots, and others by their starts.
    pub fn place(&self) -> String {
        match (self.slot.filter(|_| self.listing == Listing::Official), self.extent) {
            (Some(slot), _) => slot.to_string(),
            (None, extent) => {
                format!("{:015}.{}", extent.map_or(0, |it| it.started_at.0.as_millisecond()), self.run)
            }
        }
    }

    /// The name and time under which it stands in trends and alarms.
    pub fn mark(&self) -> (String, Time) {
        let started_at = self.extent.map_or(Time(jiff::Timestamp::UNIX_EPOCH), |extent| extent.started_at);
        match self.slot.filter(|_| self.listing == Listing::Official) {
            Some(slot) => (slot.to_string(), slot.start()),
            None => (self.run.to_string(), started_at),
        }
    }

    pub fn link(&self, kind: Kind) -> Option<Link> {
        self.chain.iter().rfind(|link| link.kind == kind).copied()
    }

    /// Whether it is published, not withdrawn, and signed by a runner that is still trusted. A bank outlives the
    /// other two keys of its calibration, since a new admission is a new replay.
    pub fn is_published_work(&self, reference: &Reference) -> bool {
        let is_trusted = self.link(Kind::Package).is_some_and(|link| stands(reference, link.signer));
        is_trusted && self.link(Kind::Publication).is_some() && self.withdrawal.is_none()
    }

    pub fn row(&self) -> RunRow<&Self> {
        let method = match self.listing {
            Listing::Local if self.state == RunState::Incomplete => Digest::of(self.run.as_str()),
            Listing::Local => pool(self.method, self.class, self.extent.and_then(|extent| extent.adaptive)),
            Listing::Official | Listing::Calibration => Digest::of_json(&self.method),
        };
        RunRow {
            run: self.run.clone(),
            listing: self.listing,
            place: self.place(),
            method,
            state: self.state,
            body: self,
        }
    }
}

/// The same for a project's runs that can be pooled.
pub fn pool(method: Method, class: Class, adaptive: Option<u64>) -> Digest {
    Digest::of_json(&(method, class == Class::Synthetic, adaptive))
}
