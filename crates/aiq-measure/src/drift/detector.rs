//! The evidence for a change in each direction: two self-starting CUSUMs, and tests for a jump at either end.

use super::baseline::{Baseline, Shift};
use super::limits::{ALLOWANCES, Limits};
use super::series::Direction;
use crate::table::Tally;

/// How many of the newest slots are tested together for a jump.
const WINDOWS: [usize; 4] = [1, 2, 4, 8];
/// The newest slot of a jump lies at least this many standard deviations out. Others need no test.
const STARTLING: f64 = 1.0;
/// Up to this many slots, the first few are tested against the rest.
const YOUNG: usize = 32;

#[derive(Clone)]
pub struct Detector<'a> {
    pub baseline: Baseline,
    least_wobble: f64,
    slots: Vec<&'a [Tally]>,
    /// One for each slot, of no weight where there was nothing to compare.
    pub shifts: Vec<Shift>,
    /// By direction and allowance.
    sums: [[Sum; 2]; 2],
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    /// Since it was last zero.
    slots: usize,
}

impl<'a> Detector<'a> {
    pub fn new(tasks: usize, least_wobble: f64) -> Self {
        let baseline = Baseline::new(tasks);
        Self { baseline, least_wobble, slots: Vec::new(), shifts: Vec::new(), sums: Default::default() }
    }

    pub fn observe(&mut self, slot: &'a [Tally]) {
        let measured = self.baseline.observe(slot);
        self.slots.push(slot);
        self.shifts.push(measured.map(|(shift, _)| shift).unwrap_or_default());
        for direction in Direction::BOTH {
            for (sum, allowance) in self.sums[direction as usize].iter_mut().zip(ALLOWANCES) {
                let value = sum.value + measured.map_or(0.0, |(_, z)| direction.sign() * z - allowance);
                *sum = if value > 0.0 { Sum { value, slots: sum.slots + 1 } } else { Sum::default() };
            }
        }
    }

    pub fn forget_evidence(&mut self) {
        self.sums = Default::default();
    }

    /// If the evidence passes a limit, how many of the newest slots it rests on.
    pub fn passes(&self, direction: Direction, limits: &Limits) -> Option<usize> {
        self.newest_pass(direction, limits).or_else(|| self.has_left_first_slots(direction, limits))
    }

    /// A change soon after the first slot becomes the baseline before it can be set against one. It shows in hindsight.
    fn has_left_first_slots(&self, direction: Direction, limits: &Limits) -> Option<usize> {
        let windows =
            WINDOWS.into_iter().filter(|window| (2 * window + 1..=YOUNG).contains(&self.slots.len()));
        let found = windows.filter_map(|window| {
            let (first, later) = self.slots.split_at(window);
            let z = |wobble| -direction.sign() * self.baseline.apart(first, wobble, self.least_wobble);
            let z = (z(0.0) > limits.first_slots).then(|| z(self.baseline.wobble_among(later)))?;
            (z > limits.first_slots).then_some((z, later.len()))
        });
        found.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, slots)| slots)
    }

    fn newest_pass(&self, direction: Direction, limits: &Limits) -> Option<usize> {
        let is_startling = direction.sign() * self.shifts.last()?.z(0.0) > STARTLING;
        let is_jump = |window: &usize| {
            let recent = &self.slots[self.slots.len().saturating_sub(*window)..];
            direction.sign() * self.baseline.jump(recent, self.least_wobble) > limits.jump
        };
        // No window can hold a jump unless the slots in it add up to one.
        let could_jump = |window: &usize| {
            let recent = self.shifts.iter().rev().take(*window);
            direction.sign() * recent.map(|it| it.z(0.0)).sum::<f64>() > limits.jump
        };
        let jump = WINDOWS.into_iter().filter(|window| is_startling && could_jump(window)).find(is_jump);
        let mut sums = self.sums[direction as usize].iter().zip(limits.sums);
        sums.find(|(sum, limit)| sum.value > *limit).map(|(sum, _)| sum.slots).max(jump)
    }

    /// Whether the evidence that rested on the last `slots` slots has died away.
    pub fn is_calm(&self, direction: Direction, slots: usize) -> bool {
        self.sums[direction as usize].iter().all(|sum| sum.slots < slots)
    }

    /// The smallest fall, as a share of the present level, that raises an alarm within so many slots if each is as
    /// it is on average. Each slot is like the newest, with that share of its cells scoring 0.
    pub fn visible_fall(&self, slots: usize, limits: &Limits) -> Option<f64> {
        let fallen = |share: f64| -> Vec<Tally> {
            let expected = |like: &Tally| {
                let all = self.baseline.tasks[like.task];
                let (mean, variance) = (all.mean(), all.scatter / (all.n - 1.0).max(1.0));
                let scatter = like.n * (1.0 - share) * (variance + share * mean * mean);
                Tally { sum: like.n * mean * (1.0 - share), scatter, ..*like }
            };
            self.slots.last().copied().unwrap_or_default().iter().map(expected).collect()
        };
        let is_seen = |share: f64| {
            let slot = fallen(share);
            let mut detector = self.clone();
            detector.forget_evidence();
            (0..slots).any(|_| {
                detector.observe(&slot);
                detector.passes(Direction::Down, limits).is_some()
            })
        };
        let [mut unseen, mut seen] = [0.0, 1.0];
        for _ in 0..8 {
            let share = f64::midpoint(unseen, seen);
            if is_seen(share) { seen = share } else { unseen = share }
        }
        is_seen(seen).then_some(seen)
    }
}
