//! The Official path, with each role in a project and a process of its own.

pub mod instance;
mod path;
mod runner;
mod verifier;
