//! All of AIQ's statistics. `docs/method.md` explains each figure.
//!
//! Runs and results files become a [`Table`], and every statistic is a pure function of one. Transcendental
//! functions come from `libm` and random draws are seeded, so each machine derives the same figures.

mod ability;
mod adaptive;
mod bank;
mod builder;
mod distribution;
mod history;
mod leaderboard;
mod paired;
mod quality;
mod random;
mod rank;
mod report;
pub mod results;
mod spending;
mod table;
mod task_mix;

pub use ability::Aiq;
pub use adaptive::{next_task, task_after};
pub use bank::{check_bank, load_bank};
pub use builder::{Duplicate, Record, TableBuilder};
pub use leaderboard::{ConfigReport, StrictPass};
pub use random::Random;
pub use report::{CellReport, Labels, Report, aggregates};
pub use spending::{Spending, Usage};
pub use table::{Origin, Slot, Table};
