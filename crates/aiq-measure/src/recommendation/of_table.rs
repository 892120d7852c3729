//! The recommendation that a table of results supports.

use aiq_evidence::{CellStatus, ConfigId, EarlierResults, Fixed};
use aiq_files::some_of;

use super::entrant::{Entrant, TaskResults};
use super::field::Field;
use super::verdict::Recommendation;
use crate::Table;
use crate::drift::PresentLevels;

use crate::table::{Row, Tally};

impl Table {
    /// The margin is in points. A configuration whose score has changed is judged by its results since.
    pub fn recommend(&self, margin: f64) -> Recommendation {
        let levels = self.present_levels();
        let is_retired = |config: &usize| self.facts(&self.configs[*config]).is_retired;
        let (mut retired, mut configs): (Vec<_>, Vec<_>) = (0..self.configs.len()).partition(is_retired);
        if configs.is_empty() {
            configs.append(&mut retired);
        }
        let named =
            configs.iter().map(|&config| (self.configs[config].clone(), self.entrant(config, &levels)));
        let mut field = Field::new(named.collect(), &self.tasks, margin, [0.0; 2]);
        field.notes.splice(0..0, levels.notes(&field.configs));
        if !retired.is_empty() {
            let names = Vec::from_iter(retired.iter().map(|&config| &self.configs[config]));
            field.notes.push(format!("Left out for no longer being in aiq.toml: {}.", some_of(&names)));
        }
        Recommendation::of(field)
    }

    /// What a run may start from: the results of these configurations that [`Table::recommend`] would use.
    pub fn earlier_results(&self, configs: &[ConfigId]) -> Vec<EarlierResults> {
        let levels = self.present_levels();
        let mut earlier = Vec::new();
        for config in (0..self.configs.len()).filter(|&config| configs.contains(&self.configs[config])) {
            for rows in self.present_rows(config, &levels).chunk_by(|a, b| a.task == b.task) {
                let TaskResults { scores, lost } = results(rows);
                let scored = || rows.iter().filter(|row| row.score().is_some());
                earlier.push(EarlierResults {
                    config: self.configs[config].clone(),
                    task: self.tasks[scores.task].clone(),
                    scored: scores.n as u32,
                    passed: scored().filter(|row| row.value == 1.0).count() as u32,
                    lost: lost as u32,
                    sum: Fixed::round(scores.sum),
                    scatter: Fixed::round(scores.scatter),
                    cost_usd: self.present_cost([rows], &levels).map(Fixed::round),
                });
            }
        }
        earlier
    }

    fn entrant(&self, config: usize, levels: &PresentLevels) -> Entrant {
        let rows = self.present_rows(config, levels);
        let by_task = || rows.chunk_by(|a, b| a.task == b.task);

        Entrant {
            results: by_task().map(results).collect(),
            cost: self.present_cost(by_task(), levels),
            solved: self.per_task(by_task()).strict_pass.map_or(0.0, |pass| pass.rate),
        }
    }

    fn present_cost<'a>(
        &self,
        tasks: impl IntoIterator<Item = &'a [Row]>,
        levels: &PresentLevels,
    ) -> Option<f64> {
        let newest = Vec::from_iter(tasks.into_iter().map(|rows| levels.newest(rows)));
        self.per_task(newest.iter().map(Vec::as_slice)).cost_range_usd.map(|[_, high]| high)
    }

    fn present_rows(&self, config: usize, levels: &PresentLevels) -> Vec<Row> {
        let counts = |row: &&Row| row.status != CellStatus::Pending && levels.includes(row);
        self.rows_of(config).iter().filter(counts).copied().collect()
    }
}

/// Of one task's rows.
fn results(rows: &[Row]) -> TaskResults {
    let scores = Tally::of(rows[0].task as usize, rows.iter().filter_map(Row::score));
    TaskResults { scores, lost: rows.len() as f64 - scores.n }
}
