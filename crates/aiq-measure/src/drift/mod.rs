//! Did anything change? Sequential alarms on score, output tokens and time, for each configuration.

mod alarm;
mod cusum;
mod episode;
mod timeline;

use std::collections::BTreeMap;
use std::fmt;

use aiq_evidence::ConfigId;
use miette::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::alarm::{Alarm, DomainChange, ExecutableChange};
pub(crate) use self::timeline::plain_time;
use crate::table::{Row, Tally};
use crate::{Slot, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Score,
    /// Output tokens.
    Tokens,
    Time,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Measure {
    /// Tokens and time are watched as logarithms, so that no long task outweighs the rest. A cell without a
    /// score did not do the task, and counts for none of the three.
    fn value(self, table: &Table, row: &Row) -> Option<f64> {
        let score = row.score()?;
        match self {
            Self::Score => Some(score),
            Self::Tokens => Some(libm::log1p(table.usage(row).output_tokens? as f64)),
            Self::Time => Some(libm::log1p(table.usage(row).wall_ms? as f64)),
        }
    }

    fn level(self, mean: f64) -> f64 {
        if self == Self::Score { 100.0 * mean } else { libm::expm1(mean) }
    }

    fn size(self, shift: f64) -> f64 {
        100.0 * if self == Self::Score { shift } else { libm::expm1(shift) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Down,
    Up,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Direction {
    fn sign(self) -> f64 {
        if self == Self::Up { 1.0 } else { -1.0 }
    }
}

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

/// The CUSUM's limits, in standard deviations.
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
    /// Whether that is enough for silence to mean anything.
    pub established: bool,
    /// The measures that the results record.
    pub measures: Vec<Measure>,
}

impl Watched {
    /// With a shorter baseline than this, even a large change can go unnoticed.
    pub const ESTABLISHED: usize = 10;
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Drift {
    /// In order of time.
    pub alarms: Vec<Alarm>,
    /// Whether a downward alarm on score still stands.
    pub dropped: bool,
    pub slots: usize,
    pub configs: Vec<Watched>,
    pub settings: DriftSettings,
    pub thresholds: Thresholds,
}

/// One measure of one configuration, over the slots that have it.
struct Series {
    config: usize,
    measure: Measure,
    slots: Vec<usize>,
    tallies: Vec<Vec<Tally>>,
}

impl Table {
    pub fn drift(&self, settings: &DriftSettings) -> Result<Drift> {
        let quiet_slots = settings.slots_per_year / settings.false_alarms_per_year;
        if !(settings.false_alarms_per_year > 0.0 && (10.0..1e15).contains(&quiet_slots)) {
            bail!("the false alarms of a year must be more than 0, and at most a tenth of its slots");
        }
        if self.origin.adaptive.is_some() {
            bail!(
                help = "record runs without --adaptive",
                "drift needs runs of the whole corpus, and these are adaptive"
            );
        }
        if self.slots.iter().all(|slot| slot.id.is_empty()) {
            let help = "add a `slot` column that says when each row was run, such as 2026-08-12T03-00Z";
            bail!(help = help, "drift needs results over time, and these have no slots");
        }
        let places = self.places_since(settings.since.as_deref())?;
        let thresholds = Thresholds {
            alarm: cusum::threshold(quiet_slots),
            strong: cusum::threshold(quiet_slots * self.configs.len() as f64),
        };
        let (mut alarms, mut configs) = (Vec::new(), Vec::new());
        for (config, id) in self.configs.iter().enumerate() {
            let all =
                [Measure::Score, Measure::Tokens, Measure::Time].map(|m| self.series(config, m, &places));
            for series in &all {
                let changes = cusum::changes(&series.tallies, self.tasks.len(), thresholds);
                let times = changes.iter().map(|change| places[series.slots[change.raised]]);
                alarms.extend(times.zip(alarm::describe(self, series, &changes)));
            }
            let slots = all[0].slots.len();
            let measures = all.iter().filter(|series| !series.slots.is_empty()).map(|s| s.measure).collect();
            configs.push(Watched {
                config: id.clone(),
                slots,
                established: slots >= Watched::ESTABLISHED,
                measures,
            });
        }
        alarms.sort_by_key(|(place, _)| *place);
        let alarms: Vec<_> = alarms.into_iter().map(|(_, alarm)| alarm).collect();
        Ok(Drift {
            dropped: alarms.iter().any(|alarm| alarm.is_drop() && alarm.standing),
            alarms,
            slots: places.iter().flatten().max().map_or(0, |last| last + 1),
            configs,
            settings: settings.clone(),
            thresholds,
        })
    }

    /// Each slot's place in time, counted from `since`, and `None` for those before it.
    fn places_since(&self, since: Option<&str>) -> Result<Vec<Option<usize>>> {
        let places = timeline::places(&self.slots)?;
        let Some(since) = since else { return Ok(places.into_iter().map(Some).collect()) };
        let named = self.slots.iter().find(|slot| slot.id == since).cloned();
        let mark = named.unwrap_or(Slot { id: since.into(), ..Slot::default() });
        let marked = timeline::places(&[&self.slots[..], &[mark]].concat())?;
        let later = places.iter().zip(&marked).filter(|(_, place)| **place >= marked[places.len()]);
        let Some(&first) = later.map(|(place, _)| place).min() else {
            bail!("there is no slot since {since}")
        };
        Ok(places.into_iter().map(|place| place.checked_sub(first)).collect())
    }

    fn series(&self, config: usize, measure: Measure, places: &[Option<usize>]) -> Series {
        let mut slots: BTreeMap<usize, (usize, Vec<Tally>)> = BTreeMap::new();
        for row in self.rows_of(config) {
            let (Some(value), Some(place)) = (measure.value(self, row), places[row.slot as usize]) else {
                continue;
            };
            let (_, tallies) = slots.entry(place).or_insert((row.slot as usize, Vec::new()));
            let tally = Tally::of(row.task as usize, [value]);
            match tallies.last_mut().filter(|last| last.task == tally.task) {
                Some(last) => *last = last.join(tally),
                None => tallies.push(tally),
            }
        }
        let (slots, tallies) = slots.into_values().unzip();
        Series { config, measure, slots, tallies }
    }
}

impl Alarm {
    /// Whether the score went down.
    pub fn is_drop(&self) -> bool {
        self.measure == Measure::Score && self.direction == Direction::Down
    }
}
