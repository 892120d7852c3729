//! The task format, its checks, and the tools that make and prove a corpus.
//!
//! [`Corpus::load`] is the one loader and [`Task::judge`] the one evaluator, for runner and verifier alike.

mod audit;
mod case;
mod check;
pub mod contrast;
mod corpus;
mod environment;
mod evaluator;
mod execution;
pub mod import;
mod layout;
mod matcher;
pub mod new_folder;
mod runtime;
pub mod scaffold;
pub mod sealing;
mod task;
pub mod text;
pub mod toml_file;
mod verdict;
mod work;

pub use audit::{Audit, CLASSES, Proof};
pub use case::{CASE_FILE, Case, Coverage};
pub use corpus::{Corpus, MANIFEST};
pub use task::Task;
pub use verdict::Verdict;
pub use work::Work;
