//! One configuration's results, as a recommendation reads them.

use crate::table::{Tally, USUAL_LOSS};

#[derive(Clone, Debug, Default)]
pub struct Entrant {
    /// In order of task, for each that it has tried.
    pub results: Vec<TaskResults>,
    /// Dollars for one task.
    pub cost: Option<f64>,
    /// The share of scores that are exactly 1, with each task counting once.
    pub solved: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TaskResults {
    pub scores: Tally,
    /// Cells that ended without a score.
    pub lost: f64,
}

impl Entrant {
    /// The results on a task, to add to.
    pub fn on(&mut self, task: usize) -> &mut TaskResults {
        let at = self.results.binary_search_by_key(&task, |it| it.scores.task).unwrap_or_else(|at| {
            self.results.insert(at, TaskResults { scores: Tally::of(task, []), lost: 0.0 });
            at
        });
        &mut self.results[at]
    }

    /// Its results on each of so many tasks, tried or not.
    pub fn on_each(&self, tasks: usize) -> impl Iterator<Item = TaskResults> {
        let mut tried = self.results.iter().copied().peekable();
        (0..tasks).map(move |task| {
            let untried = TaskResults { scores: Tally { task, ..Tally::default() }, lost: 0.0 };
            tried.next_if(|it| it.scores.task == task).unwrap_or(untried)
        })
    }

    pub fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.results.iter().map(|it| &it.scores).filter(|scores| scores.n > 0.0)
    }

    pub fn scored(&self) -> f64 {
        self.tallies().map(|scores| scores.n).sum()
    }

    pub fn lost(&self) -> f64 {
        self.results.iter().map(|it| it.lost).sum()
    }

    /// Whether it loses so many cells that they may be those which it would fail.
    pub fn keeps_losing(&self) -> bool {
        self.lost() > USUAL_LOSS * (self.lost() + self.scored())
    }

    /// An unknown cost is never taken for a low one.
    pub fn price(&self) -> f64 {
        self.cost.unwrap_or(f64::INFINITY)
    }
}
