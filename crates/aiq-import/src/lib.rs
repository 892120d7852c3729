//! Turns other benchmarks, and Git histories, into corpora. A task is imported whole and proved, or else listed with the reason.

mod batch;
mod error;
pub mod exercism;
mod files;
pub mod harbor;
pub mod humaneval;
pub mod mining;
mod trial;

pub use batch::{Import, Options, Skipped};
pub use error::{ImportError, SkipReason};
