//! Ranks, and which of them the data cannot tell apart.

use crate::distribution::{holm, normal_tails};
use crate::paired::{self, Pair};
use crate::table::{ROUNDING, Tally};
use crate::{ConfigReport, Table, quality};

/// Ties take a test of every pair, so they are left out of larger leaderboards.
const MOST_TESTED: usize = 300;

/// Ranks the complete configurations by AIQ where there is one, and otherwise by quality.
pub fn assign(table: &Table, reports: &mut [ConfigReport]) {
    // Adaptive configurations took different tasks, which only a bank can compare.
    let comparable = |report: &ConfigReport| table.origin.adaptive.is_none() || report.aiq.is_some();
    let eligible = reports.iter().enumerate().filter(|(_, report)| report.complete && comparable(report));
    let mut ranked: Vec<_> =
        eligible.filter_map(|(config, report)| Some((config, report.headline()?))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let ranks: Vec<_> =
        ranked.iter().map(|own| 1 + ranked.partition_point(|other| other.1 > own.1 + ROUNDING)).collect();
    let order: Vec<_> = ranked.iter().map(|&(config, _)| config).collect();
    let ties = (order.len() <= MOST_TESTED).then(|| ties(table, reports, &order));
    for (place, &config) in order.iter().enumerate() {
        reports[config].rank = Some(ranks[place]);
        reports[config].tied_ranks = ties.as_ref().map(|ties| ties[place]);
    }
}

/// The best and worst rank of each configuration that the pairwise tests allow, under Holm's correction.
fn ties(table: &Table, reports: &[ConfigReport], order: &[usize]) -> Vec<[usize; 2]> {
    let tallies: Vec<Vec<Tally>> = order.iter().map(|&config| table.tallies(config).collect()).collect();
    let by_aiq = reports.iter().any(|report| report.aiq.is_some());
    let weights = if by_aiq { vec![1.0; table.tasks.len()] } else { quality::weights(table) };
    let p = |above: usize, below: usize| {
        if let (Some(_), Some(a), Some(b)) =
            (table.origin.adaptive, reports[order[above]].aiq, reports[order[below]].aiq)
        {
            return normal_tails((a.theta - b.theta) / libm::hypot(a.se, b.se));
        }
        let pairs = tallies[above].iter().zip(&tallies[below]).map(|(&a, &b)| Pair { a, b });
        let test = paired::test(pairs.zip(weights.iter().copied()));
        if test.difference > 0.0 { test.p } else { 1.0 }
    };
    let pairs = (0..order.len()).flat_map(|below| (0..below).map(move |above| (above, below)));
    let mut ties = vec![[1, order.len()]; order.len()];
    for (_, (above, below)) in holm(pairs.map(|pair| (p(pair.0, pair.1), pair)).collect()) {
        ties[below][0] += 1;
        ties[above][1] -= 1;
    }
    ties
}
