//! The rule by which a configuration is recommended.

use super::entrant::Entrant;
use super::estimate::{ErrorTerms, Estimate};
use super::expectation::Expectation;
use super::odds::{Belief, Odds, odds};

/// The chance of being right at which a configuration is recommended.
pub const SURE: f64 = 0.96;
/// One whose chance of being within the margin is less than this is ruled out.
pub const HOPELESS: f64 = 0.01;

pub struct Contest {
    pub entrants: Vec<Entrant>,
    pub tasks: usize,
    /// From 0 to 1.
    pub margin: f64,
    pub expectation: Expectation,
    pub estimates: Vec<Estimate>,
    /// With each lost cell counted for its configuration, as a rival's is.
    pub beliefs: Vec<Belief>,
    pub odds: Vec<Odds>,
}

impl Contest {
    pub fn new(entrants: Vec<Entrant>, tasks: usize, margin: f64) -> Self {
        let expectation = Expectation::fit(&entrants, tasks);
        let estimates = Estimate::all(&entrants, tasks, &expectation);
        let belief = |(estimate, entrant): (&Estimate, &Entrant)| Belief {
            mean: estimate.high,
            se: standard_error(estimate.error, tasks),
            price: entrant.price(),
        };
        let beliefs: Vec<_> = estimates.iter().zip(&entrants).map(belief).collect();
        Self { odds: odds(&beliefs, margin), entrants, tasks, margin, expectation, estimates, beliefs }
    }

    /// The chance that a configuration is right, with its own lost cells counted against it.
    pub fn confidence(&self, config: usize) -> f64 {
        let Estimate { low, high, .. } = self.estimates[config];
        if low == high {
            return self.odds[config].right;
        }
        let mut beliefs = self.beliefs.clone();
        beliefs[config].mean = low;
        odds(&beliefs, self.margin)[config].right
    }

    /// The cheapest configuration that is surely right. It may have tasks left to try.
    pub fn favourite(&self) -> Option<usize> {
        let sure = (0..self.entrants.len()).filter(|&at| self.odds[at].right >= SURE);
        let mut sure: Vec<_> = sure.collect();
        sure.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(|at| &self.beliefs[at]);
            b.is_cheaper_than(a).cmp(&a.is_cheaper_than(b)).then(b.mean.total_cmp(&a.mean))
        });
        sure.into_iter().find(|&at| self.confidence(at) >= SURE)
    }

    /// No configuration is recommended on a guess at what it would score.
    pub fn choice(&self) -> Option<usize> {
        self.favourite().filter(|&at| self.estimates[at].untried == 0)
    }

    /// The score that every configuration has on every task, if that is 0 or 1.
    pub fn uniform_score(&self) -> Option<f64> {
        let is_always = |score: &f64| {
            let is_whole = |it: &Entrant| it.tallies().filter(|it| it.mean() == *score).count() == self.tasks;
            self.entrants.iter().all(is_whole)
        };
        [0.0, 1.0].into_iter().find(is_always)
    }
}

/// Of a mean over so many tasks.
pub fn standard_error(error: ErrorTerms, tasks: usize) -> f64 {
    (error.variance().max(0.0).sqrt() / tasks as f64).max(1e-6)
}
