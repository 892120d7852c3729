//! All of AIQ's statistics. `docs/method.md` explains each figure.
//!
//! Runs and results files become a [`Table`], and every statistic is a pure function of one. Transcendental
//! functions come from `libm` and random draws are seeded, so each machine derives the same figures.

mod ability;
mod adaptive;
mod bank;
mod builder;
mod calibration;
mod comparison;
mod distribution;
mod drift;
mod history;
mod imported;
mod leaderboard;
mod pace;
mod paired;
mod quality;
mod random;
mod rank;
mod report;
pub mod results;
mod spending;
mod standings;
mod table;
mod task_mix;
mod wording;

pub use ability::Aiq;
pub use adaptive::{Replay, next_task, task_after};
pub use bank::{check_bank, load_bank, save_bank};
pub use builder::{Duplicate, Record, TableBuilder};
pub use calibration::{Calibration, Fit, Gate, GateId, TaskFit};
pub use comparison::{Comparison, Interval, Outcome, Side, TaskDifference};
pub use drift::{
    Alarm, Direction, DomainChange, Drift, DriftSettings, ExecutableChange, Measure, Thresholds, Watched,
};
pub use history::{History, definition};
pub use imported::Imported;
pub use leaderboard::{ConfigReport, StrictPass};
pub use pace::Pace;
pub use random::Random;
pub use report::{CellReport, Labels, Report, aggregates};
pub use spending::{Spending, Usage};
pub use standings::{Standings, TradeOff};
pub use table::{Origin, Slot, Table};
pub use wording::{counted, some_of};
