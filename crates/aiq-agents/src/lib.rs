//! The coding agents that AIQ can drive, and their prices.
//!
//! An agent has two halves. An [`Agent`] says how to start it in a room, and only the runner needs that. A
//! translator turns its output into common events, from which [`read`] derives the same [`Reading`] for the runner
//! and for the verifier.

mod agent;
mod claude;
mod codex;
mod command;
mod environment;
mod executable;
mod gemini;
mod matrix;
mod prices;
mod records;
mod settings;
mod setup;
mod spec;
mod transcript;

pub use agent::{Agent, Launch, Output, Place, Places, Run, official_bar, prepare};
pub use matrix::{core_matrix, core_qualification};
pub use prices::{Rates, credits, prices};
pub use spec::{Spec, resolve};
pub use transcript::{Reading, Response, STOPPED, Stream, Streams, Turn, read, read_stored, scrub, turns};
