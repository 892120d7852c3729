//! Which cell would do most to settle a contest, and how many it would take.
//!
//! The configuration follows from who still threatens the likeliest choice. The task follows from where scores are
//! expected to vary, and not from whether that configuration's own repeats happened to agree, which would bias its mean.

use super::contest::{Contest, SURE, standard_error};
use super::entrant::TaskResults;
use super::estimate::ErrorTerms;
use super::odds::{Belief, Odds, odds};

/// A task that a configuration has lost so often, and more often than it has scored, is not bought again.
pub const MOST_LOSSES: f64 = 2.0;

/// Lost cells end a run only once their configuration has had this many.
const FAIR_TRIAL: f64 = 30.0;

/// About so many repeats show how much of the variation is noise.
const REPEATS_TO_CONFIRM: f64 = 10.0;
/// What a repeat is worth in cells of a whole run, as measured in simulations: it goes where scores vary, and the run
/// stops at the first moment that the results allow.
const LEVERAGE: f64 = 2.5;

/// A configuration and a task.
pub type Place = (usize, usize);

impl Contest {
    /// Whether there is an answer, or lost cells stand in the way of any.
    fn is_over(&self) -> bool {
        let can_retake = |it: &TaskResults| it.scores.n == 0.0 && it.lost < MOST_LOSSES;
        let is_blocked = || {
            self.estimates.iter().any(|it| it.high - it.low > self.margin / 2.0)
                && !self.entrants.iter().any(|it| !it.keeps_losing() && it.results.iter().any(can_retake))
                && self.entrants.iter().all(|it| {
                    it.lost() == 0.0
                        || it.lost() + it.scored() >= FAIR_TRIAL.min(MOST_LOSSES * self.tasks as f64)
                })
                && self.cells_to_settle().is_none()
        };
        self.entrants.len() < 2 || self.uniform_score().is_some() || self.choice().is_some() || is_blocked()
    }

    /// `None` once it is over, or no cell that `is_open` allows would help. The `awaited` cells are at work.
    pub fn next_cell(&self, awaited: &[Place], is_open: impl Fn(Place) -> bool) -> Option<Place> {
        if self.is_over() {
            return None;
        }
        let unfinished = self.favourite().filter(|&at| self.estimates[at].untried > 0);
        let offer = |config, only_untried| self.offer(config, awaited, only_untried, &is_open);
        if let Some(config) = unfinished
            && let (_, Some((task, _))) = offer(config, true)
        {
            return Some((config, task));
        }
        let (beliefs, offers): (Vec<_>, Vec<_>) = (0..self.entrants.len()).map(|at| offer(at, false)).unzip();
        let stakes = stakes(&beliefs, likeliest(&self.odds), self.margin);
        let gains = offers.iter().enumerate().filter_map(|(config, offer)| {
            let (task, reduction) = (*offer)?;
            Some(((config, task), stakes[config] * reduction / self.expense(config)))
        });
        greatest(gains).map(|(place, _)| place)
    }

    /// A configuration's belief once the awaited cells are in, and its task that would take most off the variance.
    fn offer(
        &self,
        config: usize,
        awaited: &[Place],
        only_untried: bool,
        is_open: impl Fn(Place) -> bool,
    ) -> (Belief, Option<(usize, f64)>) {
        let terms = |task, scores| self.estimates[config].terms(&self.expectation, config, task, scores);
        let mut error = ErrorTerms::default();
        let mut changes = Vec::new();
        for results in self.entrants[config].on_each(self.tasks) {
            let task = results.scores.task;
            let scores = results.scores.n + awaited.iter().filter(|&&it| it == (config, task)).count() as f64;
            let is_hopeless = results.lost >= MOST_LOSSES && results.lost > results.scores.n;
            let now = terms(task, scores);
            error = error + now;
            if is_open((config, task)) && !is_hopeless && !(only_untried && scores + results.lost > 0.0) {
                // A first score also ends the doubt that a lost cell leaves, which is a whole point wide.
                let doubt = if scores == 0.0 && results.lost > 0.0 { 1.0 } else { 0.0 };
                changes.push((task, terms(task, scores + 1.0) - now, doubt));
            }
        }
        let reductions = changes.into_iter().map(|(task, change, doubt)| {
            (task, (error.variance() - (error + change).variance() + doubt).max(f64::MIN_POSITIVE))
        });
        (Belief { se: standard_error(error, self.tasks), ..self.beliefs[config] }, greatest(reductions))
    }

    /// What a cell weighs against another configuration's. The root of its price saves money at no cost in cells.
    fn expense(&self, config: usize) -> f64 {
        const LEAST_SHARE: f64 = 0.01;
        let dearest = self.beliefs.iter().map(|it| it.price).fold(0.0, f64::max);
        let is_known = dearest > 0.0 && dearest.is_finite();
        if is_known { (self.beliefs[config].price / dearest).max(LEAST_SHARE).sqrt() } else { 1.0 }
    }

    /// About how many more cells of each configuration would settle it, if the means stay where they are. `None` if
    /// no number would, as when lost cells decide.
    pub fn cells_to_settle(&self) -> Option<Vec<f64>> {
        const MOST_ROUNDS: usize = 400;
        let growth: Vec<_> = (0..self.entrants.len()).map(|config| self.growth(config)).collect();
        let mut more = vec![0.0; growth.len()];
        let mut beliefs = self.beliefs.clone();
        for _ in 0..MOST_ROUNDS {
            let likeliest = likeliest(&odds(&beliefs, self.margin));
            let mut cautious = beliefs.clone();
            cautious[likeliest].mean = self.estimates[likeliest].low;
            if odds(&cautious, self.margin)[likeliest].right >= SURE {
                more[likeliest] = f64::max(more[likeliest], growth[likeliest].unscored);
                return Some(more);
            }
            let stakes = stakes(&beliefs, likeliest, self.margin);
            let gain = |at: usize| {
                stakes[at] * (growth[at].variance(more[at]) - growth[at].variance(more[at] + 1.0))
            };
            let (_, most) = greatest((0..more.len()).map(|at| (at, gain(at))))?;
            for at in Vec::from_iter((0..more.len()).filter(|&at| gain(at) >= most / 2.0)) {
                more[at] += ((growth[at].scored + more[at]) / 10.0).ceil().max(1.0);
                beliefs[at].se = growth[at].variance(more[at]).sqrt();
            }
        }
        None
    }

    fn growth(&self, config: usize) -> Growth {
        let (entrant, estimate) = (&self.entrants[config], &self.estimates[config]);
        let terms = entrant.on_each(self.tasks).map(|results| {
            estimate.terms(&self.expectation, config, results.scores.task, results.scores.n.max(1.0))
        });
        let whole = terms.fold(ErrorTerms::default(), |sum, terms| sum + terms);
        let [now, whole] =
            [estimate.error, whole].map(|it| standard_error(it, self.tasks)).map(|se| 1.0 / (se * se));
        let unscored = (self.tasks - entrant.tallies().count()) as f64;
        Growth {
            scored: entrant.scored(),
            unscored,
            now,
            whole: whole.max(now),
            likely_share: estimate.likely_share,
        }
    }
}

/// How a configuration's precision grows with further cells.
struct Growth {
    scored: f64,
    /// Tasks on which it has no score.
    unscored: f64,
    /// One over the variance, now and once it has a score on every task.
    now: f64,
    whole: f64,
    likely_share: f64,
}

impl Growth {
    fn variance(&self, more: f64) -> f64 {
        if more < self.unscored {
            return 1.0 / (self.now + (self.whole - self.now) * more / self.unscored);
        }
        let confirmed =
            1.0 - (1.0 - self.likely_share) * ((more - self.unscored) / REPEATS_TO_CONFIRM).min(1.0);
        confirmed * (self.scored + self.unscored)
            / (self.scored + self.unscored + LEVERAGE * (more - self.unscored))
            / self.whole
    }
}

fn likeliest(odds: &[Odds]) -> usize {
    greatest(odds.iter().map(|it| it.right).enumerate()).map_or(0, |(config, _)| config)
}

/// How much the chance that `choice` is wrong hangs on each configuration's variance.
fn stakes(beliefs: &[Belief], choice: usize, margin: f64) -> Vec<f64> {
    let is_cheaper = |at: usize| beliefs[at].is_cheaper_than(&beliefs[choice]);
    let others = (0..beliefs.len()).filter(|&at| !is_cheaper(at)).map(|at| (at, beliefs[at].mean));
    let strongest = greatest(others).map_or(choice, |(at, _)| at);
    let mut stakes = vec![0.0; beliefs.len()];
    for rival in (0..beliefs.len()).filter(|&at| at != choice) {
        // A cheaper rival must only not be the best. Any other must not lead by the margin.
        let (holder, slack) = if is_cheaper(rival) { (strongest, 0.0) } else { (choice, margin) };
        let se = libm::hypot(beliefs[holder].se, beliefs[rival].se);
        let z = ((beliefs[holder].mean + slack - beliefs[rival].mean) / se).max(1.0);
        // The slope of the normal tail, falling a little faster so that distant rivals are left alone sooner.
        let stake = z * libm::exp(-0.6 * z * z) / (se * se);
        stakes[holder] += stake;
        stakes[rival] += stake;
    }
    stakes
}

/// The first of those with the greatest value, if that is above zero.
fn greatest<T>(values: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    values.filter(|(_, value)| *value > 0.0).reduce(|best, next| if next.1 > best.1 { next } else { best })
}
