//! Plans a run, buys its answers, keeps its journal and signs its package.

mod journal;
mod ledger;
mod package;
mod state;

pub use package::write_tar;
pub use state::{State, StoredRun};
