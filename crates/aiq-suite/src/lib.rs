//! AIQ Core: generators that turn a secret seed into a private corpus.
//!
//! Exact-work tasks and searches are Rust functions. Open-ended tasks are the JavaScript in `open/`.

mod coding;
mod data_processing;
mod debugging;
mod documentation_communication;
mod error;
mod files;
mod instruction_following;
pub mod kit;
mod mint;
mod open_ended;
mod planning_execution;
mod reliability_recovery;
mod repository_understanding;
mod retrieval_verification;
mod suite;
mod tool_use;

pub use error::MintError;
pub use files::{File, Files};
pub use kit::{Generator, Level};
pub use mint::{Mint, RECORD};
pub use suite::{Entry, Suite};
