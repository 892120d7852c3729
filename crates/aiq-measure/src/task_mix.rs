//! The task-mix interval: a seeded percentile bootstrap of tasks within domains.
//!
//! Sort a domain's task means, and they form a staircase. A resample's sum is then, for each step, its height
//! times the number of draws at or past it. All configurations share the draws, so one costs as many
//! multiplications as it has distinct scores: one for each domain, where scores are pass or fail.

use std::collections::BTreeMap;

use crate::quality::mean;
use crate::{Random, Table};

const DRAWS: usize = 10_000;
/// The resamples left out at each end of a 95% interval.
const TAIL: usize = DRAWS / 40;
const SEED: u64 = 1;
/// Resamples that are summed side by side.
const LANES: usize = 16;
/// Configurations whose resamples are in memory at once.
pub const BATCH: usize = 512;

/// One configuration's scores in one domain. Tasks without a score take the first positions.
struct Staircase {
    /// The position and height of each step. The first is at the first task with a score.
    steps: Vec<(usize, f64)>,
    /// Stands in for a resample that drew no task with a score.
    mean: f64,
}

impl Staircase {
    fn new(means: &[f64], end: usize) -> Self {
        let mut sorted = means.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let start = end - sorted.len();
        let rises = (1..sorted.len()).map(|at| (start + at, sorted[at] - sorted[at - 1]));
        let steps = [(start, sorted[0])].into_iter().chain(rises.filter(|step| step.1 > 0.0)).collect();
        Self { steps, mean: mean(sorted).unwrap_or_default() }
    }

    fn add_resamples(&self, at_or_past: &[[f64; LANES]], totals: &mut [f64]) {
        let mut sums = [0.0; LANES];
        for &(position, height) in &self.steps {
            sums.iter_mut().zip(&at_or_past[position]).for_each(|(sum, drawn)| *sum += height * drawn);
        }
        for ((total, sum), &drawn) in totals.iter_mut().zip(sums).zip(&at_or_past[self.steps[0].0]) {
            *total += if drawn > 0.0 { sum / drawn } else { self.mean };
        }
    }
}

/// The interval of each configuration, from its task means by domain.
pub fn intervals(table: &Table, configs: &[&BTreeMap<usize, Vec<f64>>]) -> Vec<Option<[f64; 2]>> {
    let sizes = table.domain_sizes();
    let mut ends = sizes.clone();
    (1..ends.len()).for_each(|domain| ends[domain] += ends[domain - 1]);
    let staircases: Vec<Vec<_>> = configs
        .iter()
        .map(|domains| domains.iter().map(|(&domain, means)| Staircase::new(means, ends[domain])).collect())
        .collect();

    let mut random = Random::new(SEED);
    let mut resamples = vec![vec![0.0; DRAWS]; configs.len()];
    let mut at_or_past = vec![[0.0; LANES]; table.tasks.len()];
    for first in (0..DRAWS).step_by(LANES) {
        for (size, &end) in sizes.iter().zip(&ends) {
            draw(&mut random, &mut at_or_past[end - size..end]);
        }
        for (domains, totals) in staircases.iter().zip(&mut resamples) {
            domains
                .iter()
                .for_each(|domain| domain.add_resamples(&at_or_past, &mut totals[first..][..LANES]));
        }
    }
    let interval = |(mut totals, domains): (Vec<f64>, Vec<Staircase>)| {
        let end = |at| 100.0 * *totals.select_nth_unstable_by(at, f64::total_cmp).1 / domains.len() as f64;
        (!domains.is_empty()).then(|| [TAIL, DRAWS - 1 - TAIL].map(end))
    };
    resamples.into_iter().zip(staircases).map(interval).collect()
}

/// Draws as many positions as the domain has, in each lane, and counts those at or past each position.
fn draw(random: &mut Random, counts: &mut [[f64; LANES]]) {
    let size = counts.len();
    counts.fill([0.0; LANES]);
    for draw in 0..size * LANES {
        counts[random.below(size)][draw % LANES] += 1.0;
    }
    for position in (1..size).rev() {
        let later = counts[position];
        counts[position - 1].iter_mut().zip(later).for_each(|(count, later)| *count += later);
    }
}
