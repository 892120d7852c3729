//! A self-starting two-sided CUSUM over slots.
//!
//! Each slot is compared, task by task, with the mean of the slots before it. Only the tasks that the slot has
//! are compared, so a missing cell moves nothing. After an alarm the baseline starts again from the change.

use super::{Direction, Thresholds};
use crate::distribution::crossing;
use crate::table::Tally;

/// What each slot must exceed, in standard deviations, to add to the evidence.
const ALLOWANCE: f64 = 0.5;

/// The threshold that gives one false alarm in a direction for each `slots` slots.
///
/// This inverts Siegmund's run length, (e^(2kb) − 2kb − 1)/2k² with b = h + 1.166.
pub fn threshold(slots: f64) -> f64 {
    let run_length = |h: f64| {
        let exponent = 2.0 * ALLOWANCE * (h + OVERSHOOT);
        (libm::expm1(exponent) - exponent) / (2.0 * ALLOWANCE * ALLOWANCE)
    };
    crossing(0.0, 100.0, |h| slots - run_length(h))
}

/// Siegmund's 1.166, raised because a variance that includes the slot under test damps large deviations.
const OVERSHOOT: f64 = 1.32;

/// An alarm, with slots as positions in the series.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub direction: Direction,
    /// The likeliest first slot of the new level.
    pub start: usize,
    pub raised: usize,
    /// When the evidence passed the threshold for the whole matrix.
    pub strong: Option<usize>,
}

#[derive(Clone)]
struct Baseline {
    tasks: Vec<Tally>,
    slots: f64,
    /// By how much slots have moved as a whole beyond what their tasks explain, and the weight of that sum.
    excess: f64,
    weight: f64,
}

impl Baseline {
    fn new(tasks: usize) -> Self {
        Self { tasks: vec![Tally::default(); tasks], slots: 0.0, excess: 0.0, weight: 0.0 }
    }

    /// Takes in a slot, and says by how many standard deviations it lies above the slots before it.
    ///
    /// On complete slots the variance is the larger of the summed task variances and the variance of slot totals.
    fn observe(&mut self, slot: &[Tally]) -> Option<f64> {
        let (mut total, mut variance, mut largest, mut shared) = (0.0, 0.0, 0.0_f64, 0.0);
        for &now in slot {
            let before = self.tasks[now.task];
            let both = before.join(now);
            self.tasks[now.task] = both;
            if before.n > 0.0 {
                shared += 1.0;
                if both.scatter > 0.0 {
                    let residual = now.mean() - before.mean();
                    total += residual;
                    largest = largest.max(residual * residual);
                    variance += both.scatter / (both.n - 1.0) * (1.0 / now.n + 1.0 / before.n);
                }
            }
        }
        self.slots += 1.0;
        if shared == 0.0 {
            return None;
        }
        let inflation = self.slots / (self.slots - 1.0);
        self.excess += (total * total - variance) / inflation;
        self.weight += shared * shared;
        variance += (self.excess / self.weight).max(0.0) * shared * shared * inflation;
        // Where scores almost never vary, one task that flips must not count as many deviations.
        Some(if variance > 0.0 { total / variance.max(largest).sqrt() } else { 0.0 })
    }
}

/// The evidence for a change in one direction since it was last zero.
#[derive(Clone)]
struct Evidence {
    direction: Direction,
    sum: f64,
    /// Each slot since then, with its deviation.
    slots: Vec<(usize, f64)>,
}

impl Evidence {
    fn add(&mut self, slot: usize, z: f64) {
        let z = z * self.direction.sign();
        self.sum = (self.sum + z - ALLOWANCE).max(0.0);
        if self.sum > 0.0 { self.slots.push((slot, z)) } else { self.slots.clear() }
    }

    /// The slot from which the deviations are least likely to be chance.
    fn start(&self) -> usize {
        let (mut total, mut best) = (0.0, (f64::MIN, 0));
        for (count, &(slot, z)) in self.slots.iter().rev().enumerate() {
            total += z;
            let score = total / ((count + 1) as f64).sqrt();
            if score > best.0 {
                best = (score, slot);
            }
        }
        best.1
    }

    /// Follows the evidence against the old baseline until it passes `threshold` or dies away.
    fn passes(
        mut self,
        threshold: f64,
        mut baseline: Baseline,
        series: &[Vec<Tally>],
        from: usize,
    ) -> Option<usize> {
        let mut slot = from;
        while self.sum <= threshold {
            slot += 1;
            if let Some(z) = baseline.observe(series.get(slot).filter(|_| self.sum > 0.0)?) {
                self.add(slot, z);
            }
        }
        Some(slot)
    }
}

/// Every alarm in order. Adding slots never withdraws or moves one, though it may make one strong.
pub fn changes(series: &[Vec<Tally>], tasks: usize, thresholds: Thresholds) -> Vec<Change> {
    let fresh =
        || [Direction::Down, Direction::Up].map(|direction| Evidence { direction, sum: 0.0, slots: vec![] });
    let (mut baseline, mut sides) = (Baseline::new(tasks), fresh());
    let mut changes = Vec::new();
    for (slot, tallies) in series.iter().enumerate() {
        let Some(z) = baseline.observe(tallies) else { continue };
        sides.iter_mut().for_each(|side| side.add(slot, z));
        let Some(side) = sides.iter().find(|side| side.sum > thresholds.alarm) else { continue };
        let (direction, start) = (side.direction, side.start());
        let strong = side.clone().passes(thresholds.strong, baseline, series, slot);
        changes.push(Change { direction, start, raised: slot, strong });
        (baseline, sides) = (Baseline::new(tasks), fresh());
        for tallies in &series[start..=slot] {
            baseline.observe(tallies);
        }
    }
    changes
}
