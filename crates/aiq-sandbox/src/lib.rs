//! Isolation, process supervision and workspace snapshots.
//!
//! A [`Sandbox`] hands out [`Room`]s: a fresh workspace, home and `/tmp`. A [`Step`] runs in a room under a
//! supervisor, and no process of it is left when [`Room::run`] returns. [`Room::converse`] runs one whose standard
//! input stays open. What isolates a room is its backend, and other crates ask only for its [`Capabilities`].

mod backend;
mod compressed;
mod disk;
mod environment;
mod error;
pub mod folder_tree;
mod folders;
mod installed;
mod layer;
mod layer_contents;
mod links;
mod policy;
mod port;
mod room;
mod sandbox;
mod scratch;
mod seal;
mod secrets;
mod skeleton;
mod snapshot;
mod step;
mod supervisor;
mod survey;
mod system;
mod toolchains;
mod visibility;
mod writer;

pub use backend::Capabilities;
pub use compressed::holds as packed_file_holds;
pub use environment::{Environment, Layer};
pub use error::SandboxError;
pub use folders::RoomFolder;
pub use layer_contents::LayerContents;

pub use port::Port;
pub use room::Room;
pub use sandbox::{Isolation, Sandbox};
pub use seal::Sealed;
pub use secrets::Secrets;
pub use snapshot::Snapshot;
pub use step::{Budget, End, Finished, MemoryCount, Network, Resource, Step, Usage};
pub use supervisor::{Conversation, LiveOutput, RunningStep, serve_if_asked};
pub use survey::Unstored;
pub use system::{DELETED, SYSTEM_CHANGES};
pub use toolchains::installation_of;
