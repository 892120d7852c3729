//! Ranks, and which of them the data cannot tell apart. The estimate and the test are those of a comparison.

use rayon::prelude::*;

use crate::distribution::{ALPHA, normal_tails};
use crate::table::{ROUNDING, Tally};
use crate::{ConfigReport, Table, paired};

/// Where testing every pair would read more scores than this, each configuration is tested against the leader alone.
const MOST_WORK: usize = 300_000_000;

/// Ranks the complete configurations.
pub fn assign(table: &Table, reports: &mut [ConfigReport]) {
    // Adaptive configurations took different tasks, which only a bank can compare.
    let figure = |report: &ConfigReport| if report.adaptive { Some(report.aiq?.score) } else { report.mean };
    let complete = reports.iter().enumerate().filter(|(_, report)| report.complete);
    let mut ranked: Vec<_> =
        complete.filter_map(|(config, report)| Some((config, figure(report)?))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let order: Vec<_> = ranked.iter().map(|&(config, _)| config).collect();
    let ties = ties(table, reports, &order);
    for ((config, own), tied) in ranked.iter().zip(ties) {
        reports[*config].rank = Some(1 + ranked.partition_point(|other| other.1 > own + ROUNDING));
        reports[*config].tied_ranks = Some(tied);
    }
}

/// The level at which one of all the pairs among so many must differ before any is set apart.
pub fn level_for_any(configs: usize) -> f64 {
    ALPHA / (configs * configs.saturating_sub(1) / 2).max(1) as f64
}

/// The best and worst rank of each configuration that the tests of the pairs allow.
fn ties(table: &Table, reports: &[ConfigReport], order: &[usize]) -> Vec<[usize; 2]> {
    let tallies: Vec<Vec<Tally>> = order.iter().map(|&config| table.tallies(config).collect()).collect();
    let p = |above: usize, below: usize| {
        if let (Some(_), Some(a), Some(b)) =
            (table.origin.adaptive, reports[order[above]].aiq, reports[order[below]].aiq)
        {
            return normal_tails((a.theta - b.theta) / libm::hypot(a.se, b.se));
        }
        let weight = 1.0 / table.tasks.len() as f64;
        paired::test(
            tallies[above].iter().zip(&tallies[below]).map(|(&a, &b)| (paired::Pair { a, b }, weight)),
        )
        .p
    };
    let work = order.len().saturating_pow(2).saturating_mul(table.tasks.len().max(10)) / 2;
    let leaders = if work > MOST_WORK { 1 } else { order.len() };
    let pairs = (0..leaders)
        .into_par_iter()
        .flat_map_iter(|above| (above + 1..order.len()).map(move |it| (above, it)));
    let apart: Vec<_> = pairs.map(|pair| (pair, p(pair.0, pair.1))).filter(|(_, p)| *p < ALPHA).collect();
    let mut ties = vec![[1, order.len()]; order.len()];
    if apart.iter().any(|(_, p)| *p < level_for_any(order.len())) {
        for ((above, below), _) in apart {
            ties[below][0] += 1;
            ties[above][1] -= 1;
        }
    }
    ties
}
