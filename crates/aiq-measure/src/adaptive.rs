//! Choosing each task by its Fisher information at the ability shown so far.

use std::collections::BTreeSet;

use aiq_evidence::{Bank, TaskId};

use crate::ability::theta;
use crate::table::Tally;

/// The next task for a configuration, or `None` once every candidate in the bank is taken.
///
/// A task taken without a score is used up and says nothing about ability. Among equally informative tasks the
/// first by name wins, so the order of `candidates` does not matter.
pub fn next_task(bank: &Bank, candidates: &[TaskId], taken: &[(TaskId, Option<f64>)]) -> Option<TaskId> {
    let difficulty = |task: &TaskId| Some(bank.difficulty.get(task)?.to_f64());
    let (scores, difficulties): (Vec<f64>, Vec<f64>) =
        taken.iter().filter_map(|(task, score)| Some(((*score)?, difficulty(task)?))).unzip();
    let tallies: Vec<_> = scores.into_iter().enumerate().map(|(at, score)| Tally::of(at, [score])).collect();
    let used: BTreeSet<_> = taken.iter().map(|(task, _)| task).collect();
    let open = candidates.iter().filter(|task| !used.contains(task));
    most_informative(theta(&tallies, &difficulties), open.filter_map(|task| Some((task, difficulty(task)?))))
        .cloned()
}

/// Information is p(1 − p), which is greatest for the difficulty nearest to θ.
fn most_informative<T: Ord>(theta: f64, open: impl Iterator<Item = (T, f64)>) -> Option<T> {
    let distances = open.map(|(task, difficulty)| ((difficulty - theta).abs(), task));
    distances.min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1))).map(|(_, task)| task)
}
