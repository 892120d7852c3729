//! The task format, its checks, and the tools that make and prove a corpus.
//!
//! [`Corpus::load`] is the one loader and [`Task::judge`] the one evaluator, for runner and verifier alike.

mod check;
mod corpus;
mod evaluator;
mod execution;
mod layout;
mod matcher;
mod runtime;
mod task;
pub mod text;
pub mod toml_file;
mod verdict;
mod work;

pub use corpus::{Corpus, MANIFEST};
pub use task::Task;
pub use verdict::Verdict;
pub use work::Work;
