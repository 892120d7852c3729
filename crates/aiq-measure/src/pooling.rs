//! What a table of several runs allows beyond one run's.

use std::borrow::Cow;
use std::collections::BTreeMap;

use aiq_evidence::{ConfigId, TaskId};
use miette::Result;

use crate::error::MeasureError;
use crate::table::{Row, USUAL_LOSS};
use crate::{Comparison, Table};

/// What became of the cells without a score.
#[derive(Debug, Default)]
pub struct CoveredGaps {
    /// The tasks on which only earlier scores are left.
    pub stale: BTreeMap<ConfigId, Vec<TaskId>>,
    /// The configurations that keep losing cells, with how many of how many.
    pub habitual: BTreeMap<ConfigId, [usize; 2]>,
}

impl Table {
    /// Sets aside each row without a score whose task the configuration has a score on in another slot, unless it
    /// loses many cells and has lost that task's again since it scored. The slots must have their places.
    pub fn cover_gaps(&mut self) -> CoveredGaps {
        let mut gaps = CoveredGaps::default();
        let mut is_kept = Vec::with_capacity(self.rows.len());
        let place = |row: &Row| self.slots[row.slot as usize].place;
        for own in self.rows.chunk_by(|a, b| a.config == b.config) {
            let config = &self.configs[own[0].config as usize];
            let losses = own.iter().filter(|row| row.score().is_none()).count();
            for rows in own.chunk_by(|a, b| a.task == b.task) {
                let scored = || rows.iter().filter(|row| row.score().is_some());
                let lost = || rows.iter().filter(|row| row.score().is_none()).map(place);
                let has_relapsed = || {
                    lost()
                        .min()
                        .zip(lost().max())
                        .is_some_and(|(first, last)| scored().any(|row| (first..last).contains(&place(row))))
                };
                if losses as f64 > USUAL_LOSS * own.len() as f64 && has_relapsed() {
                    gaps.habitual.insert(config.clone(), [losses, own.len()]);
                    is_kept.extend(rows.iter().map(|_| true));
                    continue;
                }
                // Rows are in order of slot, so these two differ if any do.
                let ends = [scored().next(), scored().next_back()];
                let is_covered = |row: &Row| {
                    ends.iter()
                        .flatten()
                        .any(|other| other.slot != row.slot || self.slots[row.slot as usize].is_open_ended)
                };
                is_kept.extend(rows.iter().map(|row| row.score().is_some() || !is_covered(row)));
                if ends[0].is_some() && lost().max() > scored().map(place).max() {
                    gaps.stale
                        .entry(config.clone())
                        .or_default()
                        .push(self.tasks[rows[0].task as usize].clone());
                }
            }
        }
        let mut is_kept = is_kept.into_iter();
        self.covered = self.rows.extract_if(.., |_| is_kept.next() != Some(true)).collect();
        gaps
    }

    /// Whether it has a row for every task, and a score in every row.
    pub fn is_complete(&self, config: &ConfigId) -> bool {
        self.find(config.as_str()).is_ok_and(|config| {
            self.rows_by_task(config).count() == self.tasks.len()
                && self.rows_of(config).iter().all(|row| row.score().is_some())
        })
    }

    pub fn without(&self, configs: &[ConfigId]) -> Cow<'_, Self> {
        if configs.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut table = self.clone();
        table.rows.retain(|row| !configs.contains(&self.configs[row.config as usize]));
        table.covered.clear();
        table.configs.retain(|id| !configs.contains(id));
        for row in &mut table.rows {
            row.config = table.configs.partition_point(|id| *id < self.configs[row.config as usize]) as u32;
        }
        Cow::Owned(table)
    }

    /// Sets a configuration from a slot or date on, as A, against itself before, as B.
    pub fn compare_across(mut self, config: &str, since: &str) -> Result<Comparison> {
        let position = self.find(config)? as u32;
        let places = self.places_since(Some(since))?;
        let names = [format!("{config} since {since}"), format!("{config} before {since}")];
        // A score on one side takes the place of no lost cell on the other.
        let has_covered = !self.covered.is_empty();
        self.rows.append(&mut self.covered);
        self.rows.retain(|row| row.config == position);
        self.rows.iter_mut().for_each(|row| row.config = places[row.slot as usize].is_none().into());
        self.rows.sort_by_key(|row| (row.config, row.task, row.slot));
        self.configs = names.iter().map(ConfigId::new).collect();
        if has_covered {
            self.cover_gaps();
        }
        for (side, period) in ["since", "before"].into_iter().enumerate() {
            if self.tallies(side).next().is_none() {
                return Err(
                    MeasureError::EmptyPeriod { config: config.into(), period, date: since.into() }.into()
                );
            }
        }
        self.compare(&names[0], &names[1])
    }
}
