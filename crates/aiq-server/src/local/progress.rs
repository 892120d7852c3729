//! How far an unfinished run is. It holds counts alone, since anyone on the machine can read it.

use aiq_evidence::{Class, ConfigId, Run, RunId, Status, Time};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Progress {
    run: RunId,
    class: Class,
    started_at: Time,
    /// Whether a runner is at work on it.
    running: bool,
    cells: usize,
    /// Cells that are no longer pending.
    done: usize,
    /// Those of them without a score.
    unscored: usize,
    configs: Vec<ConfigProgress>,
}

#[derive(Serialize, JsonSchema)]
struct ConfigProgress {
    id: ConfigId,
    cells: usize,
    done: usize,
}

impl Progress {
    pub fn of((run, running): &(Run, bool)) -> Self {
        let (plan, done) = (&run.plan, run.cells.iter().filter(|cell| cell.status != Status::Pending));
        let config = |id: &ConfigId| ConfigProgress {
            id: id.clone(),
            cells: plan.size() / plan.configs.len(),
            done: done.clone().filter(|cell| cell.key.config == *id).count(),
        };
        Self {
            run: run.id.clone(),
            class: plan.class,
            started_at: run.started_at,
            running: *running,
            cells: plan.size(),
            done: done.clone().count(),
            unscored: done.clone().count() - run.count(Status::Scored),
            configs: plan.configs.iter().map(|it| config(&it.id)).collect(),
        }
    }
}
