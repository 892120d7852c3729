//! Which results still show a configuration as it is.

use std::collections::{BTreeMap, BTreeSet};

use aiq_evidence::ConfigId;

use super::alarm::{Alarm, Ending};
use super::report::DriftSettings;
use super::series::Measure;
use super::watcher::{Placed, Watcher};
use crate::Table;
use crate::table::Row;

/// Prices change without an alarm, so a task's cost is that of its newest few slots.
const PRICED_SLOTS: usize = 4;

#[derive(Default)]
pub struct PresentLevels {
    /// Of each slot in time.
    places: Vec<Option<usize>>,
    /// For each configuration whose score has changed for good, where the last change began, and its alarm.
    changes: BTreeMap<usize, (usize, Alarm)>,
}

impl Table {
    /// Results that have no order in time are all of the present.
    pub(crate) fn present_levels(&self) -> PresentLevels {
        let settings = DriftSettings::usual_for(self);
        let watcher = (self.slots.len() > 1).then(|| Watcher::new(self, &settings).ok()).flatten();
        let Some(watcher) = watcher else { return PresentLevels::default() };
        let mut changes = BTreeMap::new();
        for Placed { start, alarm, .. } in watcher.watch(&[Measure::Score]).1 {
            for config in alarm.configs.iter().filter_map(|id| self.configs.binary_search(id).ok()) {
                let is_later = changes.get(&config).is_none_or(|(known, _)| *known < start);
                if alarm.ended != Some(Ending::WentBack) && is_later {
                    changes.insert(config, (start, alarm.clone()));
                }
            }
        }
        PresentLevels { places: watcher.places, changes }
    }
}

impl PresentLevels {
    pub fn includes(&self, row: &Row) -> bool {
        let change = self.changes.get(&(row.config as usize));
        change.is_none_or(|(start, _)| self.places[row.slot as usize] >= Some(*start))
    }

    /// Of one task's rows, those that show what it costs now.
    pub fn newest(&self, rows: &[Row]) -> Vec<Row> {
        let place = |row: &Row| self.places.get(row.slot as usize).copied().flatten();
        let scored = BTreeSet::from_iter(rows.iter().filter(|row| row.score().is_some()).map(place));
        let oldest = scored.into_iter().nth_back(PRICED_SLOTS - 1).flatten();
        rows.iter().filter(|row| place(row) >= oldest).copied().collect()
    }

    /// One for each alarm that decides which results of these configurations count.
    pub fn notes(&self, configs: &[ConfigId]) -> Vec<String> {
        let mut notes = Vec::new();
        for (_, alarm) in
            self.changes.values().filter(|(_, it)| it.configs.iter().any(|id| configs.contains(id)))
        {
            let state = if alarm.standing { "An alarm stands" } else { "There was an alarm" };
            let (subject, change, start) = (alarm.subject(), alarm.headline(), &alarm.start);
            let note = format!("{state} on {subject}: {change}. Only its results since {start} count here.");
            notes.extend((!notes.contains(&note)).then_some(note));
        }
        notes
    }
}
