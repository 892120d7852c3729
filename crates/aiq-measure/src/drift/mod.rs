//! Did anything change? Sequential alarms on score, output tokens, time and invalid cells.

mod alarm;
mod baseline;
mod changes;
mod clues;
mod detector;
mod episode;
mod levels;
mod limits;
mod report;
mod series;
mod watcher;

pub use self::alarm::{Alarm, Ending};
pub use self::clues::{DomainChange, ServedChange, Switch};
pub(crate) use self::levels::PresentLevels;
pub use self::report::{Drift, DriftSettings, Thresholds, Watched};
pub use self::series::{Direction, Measure};
