//! What is watched.

use std::fmt;

use aiq_evidence::CellStatus;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Table;
use crate::table::{Row, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Score,
    /// Output tokens.
    Tokens,
    Time,
    /// The share of cells that end invalid.
    Invalid,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Score, Self::Tokens, Self::Time, Self::Invalid];

    /// Tokens and time are watched as logarithms, so that no long task outweighs the rest. A cell without a
    /// score did not do the task, and counts for neither, nor for the score.
    pub(super) fn value(self, table: &Table, row: &Row) -> Option<f64> {
        match (self, row.status) {
            (Self::Score, CellStatus::Scored) => Some(row.value),
            (Self::Tokens, CellStatus::Scored) => Some(libm::log1p(table.usage(row).output_tokens? as f64)),
            (Self::Time, CellStatus::Scored) => Some(libm::log1p(table.usage(row).wall_ms? as f64)),
            (Self::Invalid, CellStatus::Scored) => Some(0.0),
            (Self::Invalid, CellStatus::Invalid) => Some(1.0),
            _ => None,
        }
    }

    /// Whether it is told in points out of 100, and not as a percentage of its former level.
    pub fn is_share(self) -> bool {
        matches!(self, Self::Score | Self::Invalid)
    }

    /// The standard deviation between whole slots that the test for a jump allows, however calm the history.
    pub(super) fn least_wobble(self) -> f64 {
        if self.is_share() { 0.04 } else { 0.35 }
    }

    pub(super) fn level(self, mean: f64) -> f64 {
        if self.is_share() { 100.0 * mean } else { libm::expm1(mean) }
    }

    pub(super) fn size(self, shift: f64) -> f64 {
        100.0 * if self.is_share() { shift } else { libm::expm1(shift) }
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
    pub(super) const BOTH: [Self; 2] = [Self::Down, Self::Up];

    pub(super) fn sign(self) -> f64 {
        if self == Self::Up { 1.0 } else { -1.0 }
    }
}

/// One measure of some configurations, over the slots that have it.
pub struct Series {
    pub members: Vec<usize>,
    pub measure: Measure,
    pub slots: Vec<usize>,
    /// Each member has tasks of its own, numbered on from those of the member before.
    pub tallies: Vec<Vec<Tally>>,
}

impl Series {
    pub fn of(table: &Table, members: Vec<usize>, measure: Measure, places: &[Option<usize>]) -> Self {
        let mut slots: Vec<(usize, Vec<Tally>)> = vec![Default::default(); places.len()];
        let usual = members
            .iter()
            .map(|&config| table.tasks.len().min(table.rows_of(config).len() / places.len() + 1))
            .sum();
        for (member, &config) in members.iter().enumerate() {
            // A lost cell is lost, although a score from another slot has taken its place.
            let covered = table
                .covered
                .iter()
                .filter(|row| measure == Measure::Invalid && row.config as usize == config);
            for row in table.rows_of(config).iter().chain(covered) {
                let (Some(value), Some(place)) = (measure.value(table, row), places[row.slot as usize])
                else {
                    continue;
                };
                let (slot, tallies) = &mut slots[place];
                if tallies.is_empty() {
                    *slot = row.slot as usize;
                    tallies.reserve_exact(usual);
                }
                let tally = Tally::of(member * table.tasks.len() + row.task as usize, [value]);
                let is_next = tallies.last().is_none_or(|last| last.task < tally.task);
                match if is_next {
                    Err(tallies.len())
                } else {
                    tallies.binary_search_by_key(&tally.task, |it| it.task)
                } {
                    Ok(at) => tallies[at] = tallies[at].join(tally),
                    Err(at) => tallies.insert(at, tally),
                }
            }
        }
        let (slots, tallies) = slots.into_iter().filter(|(_, tallies)| !tallies.is_empty()).unzip();
        Self { members, measure, slots, tallies }
    }
}
