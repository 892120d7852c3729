use std::collections::BTreeMap;

use aiq_evidence::{Bank, ConfigId, Status};
use miette::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::distribution::wilson;
use crate::quality::{self, mean};
use crate::table::Tally;
use crate::{Aiq, Spending, Table, Usage, rank, task_mix};

/// Scores of exactly 1 among the scored cells, with the Wilson 95% interval of their share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct StrictPass {
    pub passed: u64,
    pub n: u64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// One line of a leaderboard.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ConfigReport {
    pub id: ConfigId,
    /// By AIQ where there is one, otherwise by quality. An incomplete configuration has none.
    pub rank: Option<usize>,
    /// The best and worst rank that these results cannot rule out; null on leaderboards above 300 lines.
    pub tied_ranks: Option<[usize; 2]>,
    /// 100 × the mean of the domain means, over the scored cells.
    pub quality: Option<f64>,
    /// How far quality moves with the mix of tasks. It is not a confidence interval.
    pub task_mix: Option<[f64; 2]>,
    /// The quality that an incomplete configuration could end with.
    pub quality_range: Option<[f64; 2]>,
    pub aiq: Option<Aiq>,
    pub strict_pass: StrictPass,
    /// The mean task score of each domain that has a score, in points.
    pub domains: BTreeMap<String, f64>,
    pub scored: u64,
    pub invalid: u64,
    pub missing: u64,
    pub pending: u64,
    pub unsupported: u64,
    /// Scored cells over all cells.
    pub coverage: f64,
    /// Whether every cell is scored.
    pub complete: bool,
    /// Whether its tasks were chosen for it, so that only its AIQ compares with another's.
    pub adaptive: bool,
    /// Totals over the cells that report them.
    #[serde(flatten)]
    pub spending: Spending,
}

impl ConfigReport {
    /// The figure that ranks it.
    pub fn headline(&self) -> Option<f64> {
        self.aiq.map(|aiq| aiq.score).or(self.quality)
    }

    pub fn cells(&self) -> u64 {
        self.scored + self.invalid + self.missing + self.pending + self.unsupported
    }
}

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
                batch.iter().map(|&config| self.line(config, difficulty, &weights)).unzip();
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
        let (scored, cells) = (count(Status::Scored), rows.len() as u64 + absent);
        let passed = rows.iter().filter(|row| row.score() == Some(1.0)).count() as u64;
        let (low, high) = wilson(passed, scored).map(|[low, high]| (low, high)).unzip();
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
            quality: quality::quality(&domains),
            task_mix: None,
            quality_range: (scored < cells && !adaptive).then(|| quality::range(self, config, weights)),
            aiq: difficulty.and_then(|difficulty| Aiq::estimate(&tallies, difficulty)),
            strict_pass: StrictPass { passed, n: scored, low, high },
            domains: domains.iter().filter_map(domain_mean).collect(),
            scored,
            invalid: count(Status::Invalid),
            missing: count(Status::Missing) + absent,
            pending: count(Status::Pending),
            unsupported: count(Status::Unsupported),
            coverage: scored as f64 / cells.max(1) as f64,
            complete: scored == cells,
            adaptive,
            spending: self.total_usage(config).into(),
        };
        (report, domains)
    }
}
