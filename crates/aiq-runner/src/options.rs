//! What a command chooses: which cells to take, and how to work on them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use aiq_evidence::{Class, Shard, SlotId};
use aiq_project::journal::RunRequest;
use aiq_tasks::TaskScorer;

/// Which part of a project to run, and as what.
#[derive(Clone, Debug)]
pub struct Selection {
    pub class: Class,
    pub request: RunRequest,
    pub repeats: u32,
    pub adaptive: Option<u32>,
    /// So many cells for each configuration, where a change would show most.
    pub focus: Option<u32>,
    /// Go on until a configuration is shown to be within so many points of the best.
    pub until_decided: Option<f64>,
    pub slot: Option<SlotId>,
    pub shard: Option<Shard>,
    /// Begin a run even where this command left one unfinished before the project changed.
    pub new: bool,
    /// The newest, unless a reference pins another.
    pub scorer: TaskScorer,
}

impl Selection {
    pub fn everything(class: Class) -> Self {
        let request = RunRequest::default();
        Self {
            class,
            request,
            repeats: 1,
            adaptive: None,
            focus: None,
            until_decided: None,
            slot: None,
            shard: None,
            new: false,
            scorer: TaskScorer::NEWEST,
        }
    }
}

/// How one invocation works. None of it is part of the plan.
#[derive(Clone, Debug)]
pub struct RunOptions {
    pub jobs: u32,
    /// Sleep through pauses instead of returning.
    pub wait: bool,
    pub max_cost_usd: Option<f64>,
    /// Once set, cells at work finish and no more begin.
    pub drain: Arc<AtomicBool>,
}
