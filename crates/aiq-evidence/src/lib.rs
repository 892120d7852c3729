//! What AIQ stores and signs: document types, digests, signatures and identities.
//!
//! Signed documents hold no floating-point number, so a package made on one machine replays on any other.

mod aggregate;
pub mod alerts;
mod artifacts;
mod attempt;
mod attestation;
mod bank;
pub mod bundle;
mod cell;
mod changes;
pub mod detail;
mod digest;
pub mod durable;
mod envelope;
mod evaluation;
mod fraction;
mod ids;
pub mod json;
mod keys;
mod limits;
pub mod official;
mod plan;
mod problem;
mod run;
mod seal;
pub mod secret;
mod shard;
mod slot;
mod speed;
mod statement;
mod time;
pub mod tool_type;
mod usage;
pub mod wire;

pub use aggregate::{Aggregate, Fixed};
pub use artifacts::Artifacts;
pub use attempt::{Answer, Attempt, Effort, Exit, Outcome, Pause, ToolUse, Transcript};
pub use attestation::{Attestation, Independence};
pub use bank::Bank;
pub use cell::{Cell, CellKey, Judgement, Status};
pub use changes::{Change, Changes, Entry, Tree, WorkPath};
pub use digest::{Digest, Hasher};
pub use envelope::Envelope;
pub use evaluation::{CheckNote, CheckResult, Evaluation};
pub use fraction::Fraction;
pub use ids::{ConfigId, RunId, TaskId};
pub use keys::{Keys, PrivateKey, PublicKey, Role, Trust};
pub use limits::{Boundary, Limits};
pub use plan::{
    Adaptive, AgentKind, Class, Configuration, Executable, Method, Plan, PlannedTask, SandboxMode,
};
pub use problem::{AtPath, Problem, Problems};
pub use run::{ARTIFACTS_FOLDER, ATTESTATION_FILE, ENVELOPE_FILE, Preflight, Run};
pub use seal::{Catalog, CatalogTask, Reveal, Review, ReviewVerdict, Revision, Seal, SealedTask, Tool};
pub use shard::{MergedShard, Shard};
pub use slot::SlotId;
pub use speed::{Availability, SPEED_FILE, Speed, SpeedMode, TimedMode, Trial};
pub use statement::{Predicate, Statement, Subject};
pub use time::Time;
pub use usage::{Cost, LongContext, Price, Prices, Tokens};
