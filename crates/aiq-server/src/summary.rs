//! What is public of a run whatever its state.

use aiq_evidence::official::Reference;
use aiq_evidence::wire::RunState;
use aiq_evidence::{Class, Digest, Method, Run, RunId, SlotId, Status, Time};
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
        let (started_at, finished_at) = (run.started_at, run.finished_at);
        Self { started_at, finished_at, cells: run.plan.size(), scored: run.count(Status::Scored) }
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
        let (run, method) = (self.run.clone(), Digest::of_json(&self.method));
        RunRow { run, listing: self.listing, place: self.place(), method, state: self.state, body: self }
    }
}
