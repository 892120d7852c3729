//! `aiq corpus mine`

mod command;
mod report;
mod writer;

pub use command::{Mine, MiningChoice};
pub use report::{exit_status, render};
