//! What each configuration is expected to score on each task, judging by all the results.
//!
//! This is a rough Rasch fit. It never stands in for a score that was observed. It says where scores vary, and fills in
//! for the tasks that a configuration has not tried.

use super::entrant::Entrant;
use crate::distribution::sigmoid;

/// The precisions of the normal priors, in logits.
pub const ABILITY_PRIOR: f64 = 1.0 / 6.0;
const DIFFICULTY_PRIOR: f64 = 1.0 / 4.0;
/// The share of a score's variance that is a lasting strength or weakness on that task, as on Terminal-Bench 2.
pub const LASTING_SHARE: f64 = 0.36;
const SWEEPS: usize = 8;
const LONGEST_STEP: f64 = 1.5;

pub struct Expectation {
    pub ability: Vec<f64>,
    difficulty: Vec<f64>,
    /// The variance of each difficulty.
    pub doubt: Vec<f64>,
}

/// How many independent scores so many repeats of one task are worth.
pub fn worth(repeats: f64) -> f64 {
    repeats / (1.0 + (repeats - 1.0) * LASTING_SHARE)
}

impl Expectation {
    pub fn fit(entrants: &[Entrant], tasks: usize) -> Self {
        let mut fit =
            Self { ability: vec![0.0; entrants.len()], difficulty: vec![0.0; tasks], doubt: Vec::new() };
        let step = |[slope, information]: [f64; 2]| (slope / information).clamp(-LONGEST_STEP, LONGEST_STEP);
        for _ in 0..SWEEPS {
            let mut by_task: Vec<_> =
                fit.difficulty.iter().map(|b| [-DIFFICULTY_PRIOR * b, DIFFICULTY_PRIOR]).collect();
            for (config, entrant) in entrants.iter().enumerate() {
                let mut own = [-ABILITY_PRIOR * fit.ability[config], ABILITY_PRIOR];
                for scores in entrant.tallies() {
                    let (p, weight) = (fit.score(config, scores.task), worth(scores.n));
                    own = [own[0] + weight * (scores.mean() - p), own[1] + weight * p * (1.0 - p)];
                }
                fit.ability[config] += step(own);
                for scores in entrant.tallies() {
                    let (p, weight) = (fit.score(config, scores.task), worth(scores.n));
                    by_task[scores.task][0] -= weight * (scores.mean() - p);
                    by_task[scores.task][1] += weight * p * (1.0 - p);
                }
            }
            fit.difficulty.iter_mut().zip(&by_task).for_each(|(b, &sums)| *b += step(sums));
            fit.doubt = by_task.iter().map(|[_, information]| 1.0 / information).collect();
        }
        fit
    }

    pub fn score(&self, config: usize, task: usize) -> f64 {
        self.score_at(self.ability[config], task)
    }

    pub fn score_at(&self, ability: f64, task: usize) -> f64 {
        sigmoid(ability - self.difficulty[task])
    }
}
