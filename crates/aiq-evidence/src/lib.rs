//! What AIQ stores and signs: document types, digests, signatures and identities.
//!
//! Signed documents hold no floating-point number, so a package made on one machine replays on any other.

mod address;
mod aggregate;
mod artifacts;
mod attempt;
mod attestation;
mod bank;
pub mod bundle;
mod cell;
mod changes;
mod class;
mod digest;
mod digested;
mod display;
mod envelope;
mod error;
mod evaluation;
mod fraction;
mod ids;
pub mod json;
mod keys;
mod limits;
mod meter;
pub mod official;
mod permit;
mod plan;
mod role;
mod run;
mod seal;
pub mod secret;
mod shard;
mod slot;
mod speed;
mod statement;
mod time;
pub mod tool_type;
mod trust;
mod until_decided;
mod usage;
pub mod wire;

pub use address::{Address, AddressError};
pub use aggregate::{Aggregate, Fixed};
pub use artifacts::Artifacts;
pub use attempt::{
    Answer, Attempt, AttemptOutcome, Effort, Exit, Pause, Redacted, Shortfall, ToolUse, Traffic, Transcript,
};
pub use attestation::{Attestation, Dispute, Independence};
pub use bank::Bank;
pub use cell::{Cell, CellKey, CellStatus, Judgement, Ungradable};
pub use changes::{Attributes, Change, Changes, Entry, FileTime, Tree, WorkPath};
pub use class::Class;
pub use digest::{Digest, Hasher};
pub use digested::Digested;
pub use envelope::Envelope;
pub use error::EvidenceError;
pub use evaluation::{CheckNote, CheckResult, Evaluation};
pub use fraction::Fraction;
pub use ids::{AgentName, ConfigId, RunId, TaskId};
pub use keys::{PrivateKey, PublicKey};
pub use limits::{Boundary, Limits};
pub use meter::{Meter, MeteredRequest, RelayRefusal, RequestEnd, Service};
pub use plan::{
    Adaptive, Configuration, Executable, Method, Options, Plan, PlannedTask, Sampling, SandboxMode,
};
pub use role::Role;
pub use run::{Preflight, Run, RunVersion, SourceRun};
pub use seal::{Catalog, CatalogTask, Reveal, Review, ReviewVerdict, Revision, Seal, SealedTask, Tool};
pub use shard::{MergedShard, Shard};
pub use slot::SlotId;
pub use speed::{Availability, Speed, SpeedMode, TimedMode, Trial};
pub use statement::{ARTIFACTS_FOLDER, ENVELOPE_FILE, Predicate, Statement, Subject};
pub use time::Time;
pub use trust::Trust;
pub use until_decided::{EarlierResults, UntilDecided};
pub use usage::{Cost, LongContext, Price, Prices, Tokens};
