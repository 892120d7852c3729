//! The gateway: it takes in signed evidence, leases it to verifiers, and serves what is published.
//!
//! `intake` decides what enters the record, `index` derives the result tables from the record, `public` reads
//! them, and `http` puts routes and limits around the three.

mod alarms;
mod gateway;
mod http;
mod index;
mod intake;
mod local;
mod public;
mod summary;

pub use gateway::{Clock, Gateway};
pub use http::{DEFAULT_RATE, Mode, Options, Server, openapi};
pub use index::Rebuilt;
