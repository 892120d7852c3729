//! Plans a run, buys its answers, keeps its journal and signs its package.
//!
//! A [`Project`] and a [`Selection`] give a [`Planned`] run. A [`Session`] opens its journal, dispatches what is
//! pending and signs the result. `docs/architecture.md` describes the loop.

mod admission;
mod atif;
mod attempt;
pub mod cluster;
mod dispatch;
pub mod doctor;
mod journal;
mod ledger;
mod merge;
pub mod official;
mod package;
mod planning;
mod preflight;
mod project;
mod retirement;
mod session;
mod simulation;
mod slot_run;
pub mod speed;
mod state;
mod steps;
mod worker;

pub use atif::write_atif;
pub use dispatch::{Control, Event, Hold, Progress};
pub use merge::{Part, merge};
pub use package::{submit, write_tar};
pub use planning::{Planned, Selection};
pub use project::{CONCEAL_VARIABLE, CONFIG_FILE, MAX_JOBS, Project, STARTER};
pub use session::{Resumable, Session};
pub use simulation::Simulation;
pub use slot_run::SlotRun;
pub use state::{State, StoredRun};
pub use steps::{Finish, Means};
