//! What is asked of drift, and what it answers.

use aiq_evidence::ConfigId;
use schemars::JsonSchema;
use serde::Serialize;

use super::alarm::Alarm;
use super::clues::ServedChange;
use super::series::Measure;
use crate::Table;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct DriftSettings {
    /// For each configuration, measure and direction.
    pub false_alarms_per_year: f64,
    pub slots_per_year: f64,
    /// Slots before this one are left out, which accepts the level from there on.
    pub since: Option<String>,
}

impl Default for DriftSettings {
    /// One false alarm a year, at two slots a day.
    fn default() -> Self {
        Self { false_alarms_per_year: 1.0, slots_per_year: 730.0, since: None }
    }
}

impl DriftSettings {
    /// One false alarm a year, at the schedule that the table was made on.
    pub fn usual_for(table: &Table) -> Self {
        let usual = Self::default();
        Self { slots_per_year: table.slots_per_year.unwrap_or(usual.slots_per_year), ..usual }
    }
}

/// The limits of the CUSUM that finds steps, in standard deviations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Thresholds {
    pub alarm: f64,
    /// Gives the false-alarm rate across all configurations together.
    pub strong: f64,
}

/// How much is known of one configuration.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Watched {
    pub config: ConfigId,
    /// Slots in which it has a score.
    pub slots: usize,
    /// Whether that is enough for silence to mean much.
    pub established: bool,
    /// The smallest drop, in points of mean task score, that would now raise an alarm within five slots about half the
    /// time; null if not even a fall to 0 would.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub detectable: Option<f64>,
    /// The measures that the results record.
    pub measures: Vec<Measure>,
}

impl Watched {
    /// With a shorter baseline than this, only a large change shows.
    pub const ESTABLISHED: usize = 10;
    /// The slots within which a detectable drop shows.
    pub const HORIZON: usize = 5;
    /// A configuration counts as retired once another has had this many slots since its last.
    pub const RETIRED_AFTER: usize = 14;
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Drift {
    /// In order of time.
    pub alarms: Vec<Alarm>,
    /// Whether a downward alarm on score still stands.
    pub dropped: bool,
    /// Each time that a model answered a configuration which it had never answered before, in order of time.
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub served_changes: Vec<ServedChange>,
    pub slots: usize,
    pub configs: Vec<Watched>,
    pub settings: DriftSettings,
    pub thresholds: Thresholds,
}
