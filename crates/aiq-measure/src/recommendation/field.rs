//! The configurations and tasks that take part in a contest, by name.

use aiq_evidence::{ConfigId, TaskId};
use aiq_files::{counted, some_of};

use super::contest::Contest;
use super::entrant::Entrant;

pub struct Field {
    pub configs: Vec<ConfigId>,
    pub contest: Contest,
    /// Where each configuration and task of the contest lay before any were left out.
    pub config_places: Vec<usize>,
    pub task_places: Vec<usize>,
    pub notes: Vec<String>,
}

impl Field {
    /// Leaves out each configuration and task that has no score after so many lost cells. The margin is in points.
    pub fn new(
        named: Vec<(ConfigId, Entrant)>,
        tasks: &[TaskId],
        margin: f64,
        [config_patience, task_patience]: [f64; 2],
    ) -> Self {
        let takes_part = |it: &Entrant| it.tallies().next().is_some() || it.lost() < config_patience;
        let (kept, unscored): (Vec<_>, Vec<_>) =
            named.into_iter().enumerate().partition(|(_, it)| takes_part(&it.1));
        let (config_places, (configs, mut entrants)): (Vec<_>, (Vec<_>, Vec<_>)) = kept.into_iter().unzip();

        let mut counts = vec![[0.0; 2]; tasks.len()];
        for results in entrants.iter().flat_map(|entrant| &entrant.results) {
            counts[results.scores.task][0] += results.scores.n;
            counts[results.scores.task][1] += results.lost;
        }
        let (task_places, idle): (Vec<_>, Vec<_>) =
            (0..tasks.len()).partition(|&task| counts[task][0] > 0.0 || counts[task][1] < task_patience);
        for entrant in entrants.iter_mut().filter(|_| !idle.is_empty()) {
            entrant.results.retain_mut(|results| {
                task_places.binary_search(&results.scores.task).map(|at| results.scores.task = at).is_ok()
            });
        }

        let mut notes = Vec::new();
        if !unscored.is_empty() {
            let names = Vec::from_iter(unscored.iter().map(|(_, (id, _))| id));
            notes.push(format!("Left out for having no score: {}.", some_of(&names)));
        }
        if !idle.is_empty() && !configs.is_empty() {
            let names = Vec::from_iter(idle.iter().map(|&task| &tasks[task]));
            notes.push(format!(
                "Left out {} on which none has a score: {}.",
                counted(idle.len(), "task"),
                some_of(&names)
            ));
        }
        let contest = Contest::new(entrants, task_places.len(), margin / 100.0);
        Self { configs, contest, config_places, task_places, notes }
    }
}
