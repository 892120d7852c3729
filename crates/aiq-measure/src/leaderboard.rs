use std::collections::BTreeMap;

use aiq_evidence::{Bank, CellStatus, Fixed};
use miette::Result;
use rayon::prelude::*;

use crate::distribution::{ALPHA, wilson};
use crate::quality::{self, mean};
use crate::table::Tally;
use crate::{Aiq, ConfigReport, StrictPass, Table, Usage, rank, task_mix};

impl Table {
    /// Every configuration in order of name, with an AIQ if there is a bank and the agents are real.
    pub fn leaderboard(&self, bank: Option<&Bank>) -> Result<Vec<ConfigReport>> {
        let difficulty = bank.map(|bank| self.difficulties(bank)).transpose()?;
        let mut reports = self.unranked(difficulty.as_deref());
        rank::assign(self, &mut reports);
        Ok(reports)
    }

    pub(crate) fn unranked(&self, difficulty: Option<&[f64]>) -> Vec<ConfigReport> {
        let difficulty = difficulty.filter(|_| !self.origin.synthetic);
        let weights = quality::weights(self);
        let configs: Vec<_> = (0..self.configs.len()).collect();
        let mut reports = Vec::new();
        for batch in configs.chunks(task_mix::BATCH) {
            let (lines, domains): (Vec<_>, Vec<_>) =
                batch.par_iter().map(|&config| self.line(config, difficulty, &weights)).unzip();
            let intervals = task_mix::intervals(self, &domains.iter().collect::<Vec<_>>());
            reports.extend(
                lines.into_iter().zip(intervals).map(|(line, task_mix)| ConfigReport { task_mix, ..line }),
            );
        }
        reports
    }

    pub(crate) fn total_usage(&self, config: usize) -> Usage {
        let rows = if self.usage.is_empty() { &[] } else { self.rows_of(config) };
        Usage::total(rows.iter().map(|row| self.usage(row)))
    }

    /// Whether the leaderboard ties a pair whose own test gave `p`, since chance gives such a pair among so many.
    pub(crate) fn ties_despite(&self, pair: [usize; 2], p: f64) -> bool {
        if !(rank::level_for_any(self.configs.len())..ALPHA).contains(&p) {
            return false;
        }
        let weights = quality::weights(self);
        let mut lines: Vec<_> =
            (0..self.configs.len()).map(|config| self.line(config, None, &weights).0).collect();
        rank::assign(self, &mut lines);
        let ranked = lines.iter().filter(|line| line.rank.is_some()).count();
        pair.iter().all(|&config| lines[config].tied_ranks == Some([1, ranked]))
    }

    /// A line without its rank and task-mix interval, and the task means by domain that the interval needs.
    fn line(
        &self,
        config: usize,
        difficulty: Option<&[f64]>,
        weights: &[f64],
    ) -> (ConfigReport, BTreeMap<usize, Vec<f64>>) {
        let rows = self.rows_of(config);
        let count = |status| rows.iter().filter(|row| row.status == status).count() as u64;
        let absent = match self.origin.adaptive {
            Some(cells) => cells.saturating_sub(rows.len() as u64),
            None => (self.tasks.len() - self.rows_by_task(config).count()) as u64,
        };
        let scored = count(CellStatus::Scored);
        let cells = rows.len() as u64 + absent;
        let passed = rows.iter().filter(|row| row.score() == Some(1.0)).count() as u64;
        let ends = (scored > 0).then(|| wilson(passed as f64 / scored as f64, scored as f64));
        let (low, high) = ends.map(Into::into).unzip();
        let tallies: Vec<Tally> = self.tallies(config).collect();
        let domains = quality::by_domain(self, &tallies);
        let domain_mean = |(&domain, tasks): (&usize, &Vec<f64>)| {
            Some((self.domains[domain].clone(), 100.0 * mean(tasks.iter().copied())?))
        };
        let adaptive = self.origin.adaptive.is_some();
        let report = ConfigReport {
            id: self.configs[config].clone(),
            rank: None,
            tied_ranks: None,
            mean: mean(tallies.iter().map(Tally::mean)).map(|mean| Fixed::round(100.0 * mean).to_f64()),
            quality: quality::quality(&domains),
            task_mix: None,
            quality_range: (scored < cells && !adaptive).then(|| quality::range(self, config, weights)),
            aiq: difficulty.and_then(|difficulty| Aiq::estimate(&self.balanced(tallies), difficulty)),
            strict_pass: StrictPass { passed, n: scored, low, high },
            domains: domains.iter().filter_map(domain_mean).collect(),
            scored,
            invalid: count(CellStatus::Invalid),
            missing: count(CellStatus::Missing) + absent,
            pending: count(CellStatus::Pending),
            unsupported: count(CellStatus::Unsupported),
            coverage: scored as f64 / cells.max(1) as f64,
            complete: scored == cells,
            adaptive,
            per_task: self.per_task(self.rows_by_task(config)),
            spending: self.total_usage(config).into(),
        };
        (report, domains)
    }
}
