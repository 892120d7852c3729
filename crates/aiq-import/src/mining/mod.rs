//! Mines tasks from a Git history. `docs/mining.md` describes the steps.

mod bindings;
mod choice;
mod code;
mod definitions;
mod diagnosis;
mod draft;
mod error;
mod git;
mod history;
mod leaks;
mod ledger;
mod maker;
mod message;
mod miner;
mod parts;
mod paths;
mod private_names;
mod proof;
mod recipe;
mod required_tests;
mod secrets;
mod statement;
mod summary;
mod test_cases;
mod tree;
mod unit_tests;
mod window;
mod writing;

pub use error::{Dropped, MiningError, Reason};
pub use ledger::Settings;
pub use miner::{Miner, Request};
pub use secrets::Secret;
pub use summary::{DroppedChange, MinedTask, Summary};

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}
