//! Isolation, process supervision and workspace snapshots.
//!
//! A [`Sandbox`] hands out [`Room`]s: a fresh workspace, home and `/tmp`. A [`Step`] runs in a room under a
//! supervisor, and no process of it is left when [`Room::run`] returns.

mod bubblewrap;
mod environment;
mod etc;
mod policy;
mod room;
mod sandbox;
mod scratch;
mod seal;
mod seatbelt;
mod secrets;
mod shell;
mod snapshot;
mod step;
mod supervisor;
mod toolchains;

pub use environment::Environment;
pub use room::{Place, Room};
pub use sandbox::{Isolation, Sandbox};
pub use seal::Sealed;
pub use secrets::Secrets;
pub use snapshot::Snapshot;
pub use step::{Budget, End, Finished, Network, Resource, Step};
pub use supervisor::serve_if_asked;
