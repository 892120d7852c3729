//! Each configuration's mean task score, and how far chance could have moved it.
//!
//! The estimate is the mean of the task means, as in the ranks and in `compare`. Variances are multiples of p(1 − p),
//! for the expected score p, and each multiple is measured.

use std::ops::{Add, Sub};

use super::entrant::Entrant;
use super::expectation::{ABILITY_PRIOR, Expectation, LASTING_SHARE, worth};

/// How much p(1 − p) of observations it takes to halve the weight of what is assumed before them.
const ASSUMED: f64 = 1.5;
const ASSUMED_FROM_OTHERS: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Estimate {
    /// From 0 to 1.
    pub mean: f64,
    /// The mean if its lost cells had scored 0, and 1.
    pub low: f64,
    pub high: f64,
    pub untried: usize,
    pub error: ErrorTerms,
    /// The share of its noise that repeats are likely to confirm.
    pub likely_share: f64,
    /// The variance between repeats, and that of lasting strengths, over p(1 − p).
    noise: f64,
    lasting: f64,
    /// The expected scores could rise faster with ability than their slope says, by this factor.
    stretch: f64,
}

/// Sums over tasks that give the variance of a total score.
#[derive(Clone, Copy, Debug, Default)]
pub struct ErrorTerms([f64; 5]);

impl ErrorTerms {
    /// Noise on a task counts once for that task, and again through the ability by which untried tasks are filled in.
    pub fn variance(self) -> f64 {
        let Self([direct, shared, through_ability, information, filled]) = self;
        let lever = filled.max(0.0) / (information + ABILITY_PRIOR);
        direct + lever * (2.0 * shared + lever * (through_ability + ABILITY_PRIOR))
    }
}

impl Add for ErrorTerms {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl Sub for ErrorTerms {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] - other.0[at]))
    }
}

/// Sums of squares, each with the p(1 − p) that it is measured against.
#[derive(Clone, Copy, Default)]
struct Variation {
    around_expected: [f64; 2],
    between_repeats: [f64; 2],
}

impl Variation {
    fn of<'a>(entrants: impl Iterator<Item = (usize, &'a Entrant)>, expectation: &Expectation) -> Self {
        let mut sums = Self::default();
        for (config, entrant) in entrants {
            for scores in entrant.tallies() {
                let p = expectation.score(config, scores.task);
                let (spread, miss) = (p * (1.0 - p), scores.mean() - p);
                // The fit has leant towards these very scores, by this share.
                let leverage = (worth(scores.n) * spread * expectation.doubt[scores.task]).min(0.9);
                sums.around_expected[0] += miss * miss / (1.0 - leverage) + scores.scatter / scores.n;
                sums.around_expected[1] += spread;
                sums.between_repeats[0] += scores.scatter;
                sums.between_repeats[1] += (scores.n - 1.0) * spread;
            }
        }
        sums
    }
}

fn ratio([squares, against]: [f64; 2], assumed: f64, weight: f64) -> f64 {
    (squares + assumed * weight) / (against + weight)
}

impl Estimate {
    /// Until repeats show otherwise, all that the expectation misses is taken for noise.
    pub fn all(entrants: &[Entrant], tasks: usize, expectation: &Expectation) -> Vec<Self> {
        let all = Variation::of(entrants.iter().enumerate(), expectation);
        let usual = ratio(all.around_expected, 1.0, ASSUMED);
        let noise_share = ratio(all.between_repeats, usual, ASSUMED) / usual;
        let likely_share =
            (ratio(all.between_repeats, usual * (1.0 - LASTING_SHARE), ASSUMED) / usual / noise_share)
                .min(1.0);

        let estimate = |(config, entrant)| {
            let own = Variation::of([(config, entrant)].into_iter(), expectation);
            let total = ratio(own.around_expected, usual, ASSUMED_FROM_OTHERS);
            let noise = ratio(own.between_repeats, total * noise_share, ASSUMED_FROM_OTHERS);
            let lasting = (total - noise).max(LASTING_SHARE * total);
            Self { likely_share, ..Self::of(config, entrant, tasks, expectation, [noise, lasting]) }
        };
        entrants.iter().enumerate().map(estimate).collect()
    }

    fn of(
        config: usize,
        entrant: &Entrant,
        tasks: usize,
        expectation: &Expectation,
        [noise, lasting]: [f64; 2],
    ) -> Self {
        let stretch = stretch(config, entrant, tasks, expectation);
        let error = ErrorTerms::default();
        let mut own = Self {
            mean: 0.0,
            low: 0.0,
            high: 0.0,
            untried: 0,
            error,
            likely_share: 1.0,
            noise,
            lasting,
            stretch,
        };
        let keeps_losing = entrant.keeps_losing();
        for results in entrant.on_each(tasks) {
            let scores = results.scores;
            let mean = if scores.n > 0.0 { scores.mean() } else { expectation.score(config, scores.task) };
            let is_doubtful = results.lost > 0.0 && (keeps_losing || scores.n == 0.0);
            let unknown = if is_doubtful { results.lost / (results.lost + scores.n) } else { 0.0 };
            own.mean += mean / tasks as f64;
            own.low += mean * (1.0 - unknown) / tasks as f64;
            own.high += (mean * (1.0 - unknown) + unknown) / tasks as f64;
            own.untried += usize::from(scores.n + results.lost == 0.0);
            own.error = own.error + own.terms(expectation, config, scores.task, scores.n);
        }
        own
    }

    /// What a task adds to the error once it has so many scores.
    pub fn terms(&self, expectation: &Expectation, config: usize, task: usize, scores: f64) -> ErrorTerms {
        let p = expectation.score(config, task);
        let spread = p * (1.0 - p);
        let unexplained = spread * (self.lasting + spread * expectation.doubt[task]);
        if scores == 0.0 {
            return ErrorTerms([unexplained, 0.0, 0.0, 0.0, spread * self.stretch]);
        }
        let (noise, weight) = (self.noise * spread / scores, worth(scores));
        let through_ability = weight * weight * (noise + self.lasting * spread);
        ErrorTerms([noise, weight * noise, through_ability, weight * spread, 0.0])
    }
}

/// After a few failures every expected score is near 0, where the curve is flat, and a good configuration would be
/// given up. So the slope is taken up to an ability that is two standard errors higher.
fn stretch(config: usize, entrant: &Entrant, tasks: usize, expectation: &Expectation) -> f64 {
    let spread = |task| expectation.score(config, task) * (1.0 - expectation.score(config, task));
    let information: f64 = entrant.tallies().map(|it| worth(it.n) * spread(it.task)).sum();
    let step = 2.0 / (information + ABILITY_PRIOR).sqrt();
    let (mut slope, mut rise) = (f64::MIN_POSITIVE, 0.0);
    for task in entrant.on_each(tasks).filter(|it| it.scores.n == 0.0).map(|it| it.scores.task) {
        slope += spread(task);
        rise +=
            expectation.score_at(expectation.ability[config] + step, task) - expectation.score(config, task);
    }
    (rise / step / slope).max(1.0)
}
