//! What the commands print.

pub mod checks;
pub mod failure;
pub mod logging;
pub mod markdown;
pub mod output;
pub mod progress;
pub mod recommendation;
pub mod story;
pub mod tables;
