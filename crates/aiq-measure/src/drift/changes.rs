//! The alarms of one series, in order.
//!
//! After an alarm the baseline starts again with the slot that raised it, so that a collapse in the very next slot has
//! something to be set against. The earlier slots of the change were picked for being extreme, and are left out.

use std::ops::Range;

use super::baseline::Shift;
use super::detector::Detector;
use super::limits::Limits;
use super::series::Direction;
use crate::paired;
use crate::table::Tally;

/// The slots after an alarm that help to date its start.
const HINDSIGHT: usize = 8;
/// A change that goes back within this many slots is one event, with one alarm.
pub const BRIEF: usize = 8;

/// An alarm, with slots as positions in the series.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub direction: Direction,
    /// The likeliest first slot of the new level.
    pub start: usize,
    pub raised: usize,
    /// When the evidence passed the limits for the whole matrix.
    pub strong: Option<usize>,
    /// The first slot that the evidence rested on when the alarm was raised.
    pub rests_from: usize,
    /// Where it ended, if it was brief and the baseline from before it returned.
    pub back: Option<usize>,
}

pub struct Watch<'a> {
    pub series: &'a [Vec<Tally>],
    pub tasks: usize,
    pub least_wobble: f64,
    pub limits: Limits,
    pub strong_limits: Limits,
}

impl<'a> Watch<'a> {
    /// Also gives the detector as the last slot left it. Adding slots never withdraws or moves an alarm, though it may
    /// make one strong or date its start better.
    pub fn changes(&self) -> (Vec<Change>, Detector<'a>) {
        let mut detector = self.detector(&[]);
        let mut changes: Vec<Change> = Vec::new();
        // The slots in the detector, and those that were in it before the last change.
        let (mut watched, mut former) = (Vec::new(), Vec::new());
        for (slot, tallies) in self.series.iter().enumerate() {
            detector.observe(tallies);
            watched.push(slot);
            while let Some((direction, slots)) = self.passed(&detector) {
                let earlier = watched.len() - slots.min(watched.len() - 1);
                let rests_from = watched[earlier];
                let start = watched[earlier + self.start(&detector, earlier, direction, slot)];
                let is_return = |last: &&mut Change| {
                    last.direction != direction
                        && last.back.is_none()
                        && rests_from <= last.raised + BRIEF
                        && self.is_back(&former, last.raised..rests_from, rests_from..slot + 1)
                };
                if let Some(last) = changes.last_mut().filter(is_return) {
                    // The level need not be the old one, so the slots since are evidence against that.
                    last.back = Some(rests_from);
                    watched = std::mem::take(&mut former);
                    detector = self.detector(&watched);
                    watched.extend(rests_from..=slot);
                    self.series[rests_from..=slot].iter().for_each(|tallies| detector.observe(tallies));
                    continue;
                }
                let start = start.max(changes.last().and_then(|last| last.back).unwrap_or(0));
                let strong = self.strong(detector, direction, slot, slots);
                changes.push(Change { direction, start, raised: slot, strong, rests_from, back: None });
                watched.truncate(earlier);
                former = std::mem::replace(&mut watched, vec![slot]);
                detector = self.detector(&watched);
            }
        }
        (changes, detector)
    }

    fn passed(&self, detector: &Detector) -> Option<(Direction, usize)> {
        Direction::BOTH.into_iter().find_map(|it| Some((it, detector.passes(it, &self.limits)?)))
    }

    fn detector(&self, slots: &[usize]) -> Detector<'a> {
        let mut detector = Detector::new(self.tasks, self.least_wobble);
        slots.iter().for_each(|&slot| detector.observe(&self.series[slot]));
        detector.forget_evidence();
        detector
    }

    /// Whether the level `now` has come more than halfway back from the `changed` one to the `former` one.
    fn is_back(&self, former: &[usize], changed: Range<usize>, now: Range<usize>) -> bool {
        let former = pool(self.series, former.iter().copied());
        let [changed, now] = [changed, now].map(|slots| shift(&pool(self.series, slots), &former).difference);
        now * changed.signum() < changed.abs() / 2.0
    }

    /// Where, after the detector's `earlier` slots, the stretch around the alarm that is least likely to be chance
    /// begins. It is judged by raw shifts, because a large change inflates the variance that it is measured by.
    fn start(&self, detector: &Detector, earlier: usize, direction: Direction, raised: usize) -> usize {
        let mut baseline = detector.baseline.clone();
        let later = self.series[raised + 1..].iter().take(HINDSIGHT);
        let later: Vec<Shift> = later.filter_map(|slot| Some(baseline.observe(slot)?.0)).collect();
        let mut best = (f64::MIN, 0);
        for end in 0..=later.len() {
            let (mut total, mut weight) =
                later[..end].iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.total, sum.1 + it.weight));
            for (at, shift) in detector.shifts[earlier..].iter().enumerate().rev() {
                total += shift.total;
                weight += shift.weight;
                let score = direction.sign() * total / f64::sqrt(weight);
                if score > best.0 {
                    best = (score, at);
                }
            }
        }
        best.1
    }

    /// Follows the evidence against the old baseline until it passes the strong limits or dies away.
    fn strong(
        &self,
        mut detector: Detector<'a>,
        direction: Direction,
        raised: usize,
        slots: usize,
    ) -> Option<usize> {
        let mut slot = raised;
        while detector.passes(direction, &self.strong_limits).is_none() {
            let is_calm = slot >= raised + BRIEF && detector.is_calm(direction, slots + slot - raised);
            slot += 1;
            detector.observe(self.series.get(slot).filter(|_| !is_calm)?);
        }
        Some(slot)
    }
}

/// Each task over some slots.
pub fn pool(series: &[Vec<Tally>], slots: impl IntoIterator<Item = usize>) -> Vec<Tally> {
    let mut tasks: Vec<Tally> = Vec::new();
    for &tally in slots.into_iter().flat_map(|slot| &series[slot]) {
        if tally.task >= tasks.len() {
            tasks.resize(tally.task + 1, Tally::default());
        }
        tasks[tally.task] = tasks[tally.task].join(tally);
    }
    tasks.retain(|tally| tally.n > 0.0);
    tasks
}

pub fn shift(level: &[Tally], before: &[Tally]) -> paired::Test {
    paired::test_mean(&paired::pairs(level.iter().copied(), before))
}
