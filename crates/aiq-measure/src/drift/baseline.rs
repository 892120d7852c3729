//! The slots since the last alarm, and how far the newest lie from the rest.
//!
//! Each task is set against its own earlier scores, weighted as in the Cochran–Mantel–Haenszel test. So a missing cell
//! moves nothing, and neither does a slot that takes some tasks more often than others.

use crate::table::Tally;

/// A change that is under way would pass for variation between slots. So that is judged without the newest few slots,
/// once enough others are left, unless they add little to it.
const LAG: usize = 6;
const SETTLED: usize = 6;
const MOST_GROWTH: f64 = 4.0;

/// How far some slots lie above those before them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    /// The sum of each task's difference times its weight, and that of the weights.
    pub total: f64,
    pub weight: f64,
    /// That of the total, if only single cells vary.
    variance: f64,
    /// The square of the largest task's part. Where scores almost never vary, one task that flips must not count as
    /// many deviations.
    largest: f64,
}

impl Shift {
    /// `recent` is a part of `all`.
    fn add(&mut self, recent: Tally, all: Tally) {
        let weight = recent.n * (all.n - recent.n) / all.n;
        self.weight += weight;
        if weight > 0.0 && all.scatter > 0.0 {
            let part = recent.sum - recent.n * all.mean();
            self.total += part;
            self.variance += weight * all.scatter / (all.n - 1.0);
            self.largest = self.largest.max(part * part);
        }
    }

    /// In standard deviations, if whole slots vary by `wobble` too.
    pub fn z(&self, wobble: f64) -> f64 {
        let variance = (self.variance + wobble * self.weight * self.weight).max(self.largest);
        if variance > 0.0 { self.total / variance.sqrt() } else { 0.0 }
    }
}

#[derive(Clone)]
pub struct Baseline {
    pub tasks: Vec<Tally>,
    /// After each slot, the variance of a whole slot's level beyond what its tasks explain.
    wobbles: Vec<f64>,
    excess: f64,
    weight: f64,
}

impl Baseline {
    pub fn new(tasks: usize) -> Self {
        Self { tasks: vec![Tally::default(); tasks], wobbles: Vec::new(), excess: 0.0, weight: 0.0 }
    }

    /// Takes in a slot. Unless none of its tasks has been seen, gives its shift, and that in standard deviations.
    /// On a short history these include the slot itself, which keeps them sound, and bounded.
    pub fn observe(&mut self, slot: &[Tally]) -> Option<(Shift, f64)> {
        let mut shift = Shift::default();
        for &now in slot {
            self.tasks[now.task] = self.tasks[now.task].join(now);
            shift.add(now, self.tasks[now.task]);
        }
        let inflation = 1.0 + 1.0 / self.wobbles.len().max(1) as f64;
        self.excess += (shift.total * shift.total - shift.variance) / inflation;
        self.weight += shift.weight * shift.weight;
        let wobble = if self.weight > 0.0 { (self.excess / self.weight).max(0.0) } else { 0.0 };
        self.wobbles.push(wobble);
        let settled = self.wobbles.len().checked_sub(LAG + 1).filter(|&slots| slots >= SETTLED);
        let wobble = settled.map_or(wobble, |slots| wobble.min(MOST_GROWTH * self.wobbles[slots]));
        (shift.weight > 0.0).then(|| (shift, shift.z(wobble * inflation)))
    }

    /// The last few slots against all before them, in standard deviations that those few cannot inflate. Whole slots
    /// are taken to vary by at least `least_wobble`, and by more while there are few to judge by.
    pub fn jump(&self, recent: &[&[Tally]], least_wobble: f64) -> f64 {
        let Some(earlier) = self.wobbles.len().checked_sub(recent.len()).filter(|&slots| slots > 0) else {
            return 0.0;
        };
        self.apart(recent, self.wobbles[earlier - 1], least_wobble)
    }

    /// Some of the slots against all the others, among which whole slots vary by `wobble`.
    pub fn apart(&self, some: &[&[Tally]], wobble: f64, least_wobble: f64) -> f64 {
        let others = (self.wobbles.len() - some.len()) as f64;
        let mut window = vec![Tally::default(); self.tasks.len()];
        some.iter().copied().flatten().for_each(|&now| window[now.task] = window[now.task].join(now));
        let mut shift = Shift::default();
        window.iter().filter(|it| it.n > 0.0).for_each(|&it| shift.add(it, self.tasks[it.task]));
        shift.variance += shift.largest;
        let least = least_wobble * least_wobble * (1.0 + 3.0 / others);
        shift.z(wobble.max(least) * (1.0 / some.len() as f64 + 1.0 / others))
    }

    /// The variance of a whole slot's level among these, beyond what their tasks explain.
    pub fn wobble_among(&self, slots: &[&[Tally]]) -> f64 {
        let mut own = Self::new(self.tasks.len());
        for slot in slots {
            own.observe(slot);
        }
        own.wobbles.last().copied().unwrap_or_default()
    }
}
