//! The chance that each configuration is a right choice: within the margin of the best, and no dearer than it.
//!
//! Each true mean is taken as normal around its estimate, and the chances are integrated over the level of the best.

use std::f64::consts::SQRT_2;

/// The standard error of the leader at which all variances count twice.
const NOISY: f64 = 0.07;
const STEPS: usize = 64;
/// Nothing lies more standard errors than this from its estimate.
const REACH: f64 = 5.0;
/// Prices that differ by less than this share are equal.
const SAME_PRICE: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub mean: f64,
    pub se: f64,
    pub price: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Odds {
    /// That it lies within the margin of the best.
    pub close: f64,
    /// That the best is no cheaper, too.
    pub right: f64,
}

impl Belief {
    /// The chance that its true mean is at most `level`, which no mean is above 1.
    fn below(&self, level: f64) -> f64 {
        if level >= 1.0 {
            1.0
        } else {
            (libm::erfc((self.mean - level) / self.se / SQRT_2) / 2.0).max(1e-300)
        }
    }

    pub fn is_cheaper_than(&self, other: &Self) -> bool {
        self.price * (1.0 + SAME_PRICE) < other.price
    }
}

/// The noisier the leader's score, the more every belief is widened. A large gap in few results is more often luck than
/// the normal curve says, and a run that looks after every cell would stop at it.
pub fn odds(beliefs: &[Belief], margin: f64) -> Vec<Odds> {
    let leader = beliefs.iter().max_by(|a, b| a.mean.total_cmp(&b.mean).then(a.se.total_cmp(&b.se)));
    let caution = libm::hypot(1.0, leader.map_or(0.0, |it| it.se) / NOISY);
    integrate(&Vec::from_iter(beliefs.iter().map(|it| Belief { se: it.se * caution, ..*it })), margin)
}

fn integrate(beliefs: &[Belief], margin: f64) -> Vec<Odds> {
    let end = |side: f64| beliefs.iter().map(|it| it.mean + side * REACH * it.se).fold(f64::MIN, f64::max);
    let (lowest, highest) = (end(-1.0), end(1.0).min(1.0));
    let mut near: Vec<_> =
        beliefs.iter().enumerate().filter(|(_, it)| it.mean + REACH * it.se + margin >= lowest).collect();
    near.sort_by(|a, b| b.1.price.total_cmp(&a.1.price));
    let no_cheaper: Vec<_> =
        near.iter().map(|(_, own)| near.partition_point(|(_, other)| !other.is_cheaper_than(own))).collect();

    // The steps are finest at the low end, where every narrow belief that matters lies.
    let level = |step: f64| {
        let share = step / STEPS as f64;
        if step > STEPS as f64 { 1.0 } else { (lowest + (highest - lowest) * share * share).min(1.0 - 1e-12) }
    };
    let logs_at = |level| Vec::from_iter(near.iter().map(|(_, it)| libm::log(it.below(level))));
    let mut found = vec![Odds::default(); beliefs.len()];
    let mut before = logs_at(lowest);
    for step in (1..=STEPS + 1).map(|step| step as f64) {
        let after = logs_at(level(step));
        let [from, to] = [&before, &after].map(|logs| logs.iter().sum::<f64>());
        // The best lies in this step with this chance, and is each configuration in proportion to its rise.
        let chance = libm::exp(to) - libm::exp(from);
        if chance > 1e-9 {
            let mut is_best = vec![0.0];
            for (before, after) in before.iter().zip(&after) {
                is_best.push(is_best[is_best.len() - 1] + chance * (after - before) / (to - from));
            }
            let best = level(step - 0.5);
            for (at, (config, own)) in near.iter().enumerate() {
                let itself = is_best[at + 1] - is_best[at];
                let is_close = 1.0 - own.below(best - margin) / libm::exp(before[at].midpoint(after[at]));
                found[*config].close += itself + (chance - itself) * is_close.max(0.0);
                found[*config].right += itself + (is_best[no_cheaper[at]] - itself) * is_close.max(0.0);
            }
        }
        before = after;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::distribution::normal_tails;

    #[test]
    fn two_beliefs_give_the_normal_tails_however_unlike_their_widths() {
        for [cheap_se, dear_se] in [[0.02, 0.02], [0.0005, 0.05], [0.05, 0.0005]] {
            let cheap = Belief { mean: 0.48, se: cheap_se, price: 1.0 };
            let dear = Belief { mean: 0.5, se: dear_se, price: 2.0 };
            let within = |gap: f64| 1.0 - normal_tails(gap / libm::hypot(cheap_se, dear_se)) / 2.0;
            let found = integrate(&[cheap, dear], 0.05);
            for (found, exact) in [
                (found[0].right, within(0.03)),
                (found[1].right, within(0.02)),
                (found[1].close, within(0.07)),
            ] {
                assert!((found - exact).abs() < 0.01, "{cheap_se} {dear_se}: {found} is not {exact}");
            }
        }
    }
}
