//! One configuration's figures.

use std::collections::BTreeMap;

use aiq_evidence::ConfigId;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Aiq, PerTask, Spending};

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
    /// By `mean`, or in an adaptive run by AIQ. An incomplete configuration has none.
    pub rank: Option<usize>,
    /// The best and worst rank that these results cannot rule out.
    pub tied_ranks: Option<[usize; 2]>,
    /// Mean task score, in points, over the tasks that it has a score on. Ranks, ties and comparisons all use it.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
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
    /// Unlike counts and totals over cells, these do not lean towards tasks that were taken more often.
    pub per_task: PerTask,
    /// Totals over the cells that report them.
    #[serde(flatten)]
    pub spending: Spending,
}

impl ConfigReport {
    /// The figure that a chart shows.
    pub fn headline(&self) -> Option<f64> {
        self.aiq.map(|aiq| aiq.score).or(self.quality)
    }

    pub fn cells(&self) -> u64 {
        self.scored + self.invalid + self.missing + self.pending + self.unsupported
    }
}
