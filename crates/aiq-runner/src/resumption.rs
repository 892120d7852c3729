//! Which unfinished run a command goes on with.

use std::collections::BTreeSet;

use aiq_evidence::{Cell, Plan, RunId};
use aiq_project::journal::{Journal, Ledger};
use aiq_project::{RunFolder, RunMark};
use miette::Result;

use crate::error::ChangedPlan;
use crate::plan_changes::changes;
use crate::planning::PlannedRun;

/// The unfinished runs of a project, as one plan sees them.
#[derive(Debug, Default)]
pub struct Resumable {
    /// The one that the plan resumes.
    pub same_plan: Option<RunFolder>,
    /// Those with answers that the same command began before the project changed, oldest first.
    pub outdated: Vec<ChangedPlan>,
    pub other_plans: Vec<RunId>,
}

impl Resumable {
    pub fn find(planned: &PlannedRun, plan: &Plan) -> Result<Self> {
        let state = &planned.project.state;
        let is_open = |folder: &RunFolder| {
            folder.has_journal() && !folder.is(RunMark::Expired) && !state.is_forgotten(&folder.id)
        };
        let mut found = Self::default();
        for folder in state.run_folders()?.into_iter().filter(is_open) {
            let header = match Journal::read_header(&folder.journal()) {
                Err(_) if !folder.has_journal() => continue,
                header => header?,
            };
            let earlier = &header.run().plan;
            let changes = changes(earlier, plan);
            let is_same_kind = is_same_kind(earlier, plan);
            if is_same_kind
                && changes.is_empty()
                && (plan.focus.is_some() || earlier.only_cells == plan.only_cells)
            {
                found.same_plan = Some(folder);
            } else if folder.is(RunMark::SetAside) || folder.is_signed() || is_fellow_shard(earlier, plan) {
                continue;
            } else if is_same_kind
                && !changes.is_empty()
                && plan.slot.is_none()
                && is_same_request(&header, planned)
            {
                found.outdated.extend(with_answers(&folder, changes)?);
            } else {
                found.other_plans.push(folder.id);
            }
        }
        Ok(found)
    }

    /// The run whose answers a new one would buy again unasked.
    pub fn obstacle(&mut self, planned: &PlannedRun) -> Option<ChangedPlan> {
        let has_chosen = planned.selection.new || planned.selection.request.fill;
        if self.same_plan.is_some() || has_chosen { None } else { self.outdated.pop() }
    }
}

fn is_same_kind(earlier: &Plan, later: &Plan) -> bool {
    let kind = |plan: &Plan| (plan.class, plan.sampling(), plan.slot, plan.shard);
    kind(earlier) == kind(later)
}

fn is_fellow_shard(earlier: &Plan, later: &Plan) -> bool {
    earlier.shard.is_some() && earlier.shard != later.shard && changes(earlier, later).is_empty()
}

/// A journal that does not hold its request may be of any command that takes everything, or the same names.
fn is_same_request(header: &Ledger, planned: &PlannedRun) -> bool {
    let request = &planned.selection.request;
    let names = |plan: &Plan| {
        let configs: BTreeSet<_> = plan.configs.iter().map(|config| config.id.clone()).collect();
        (configs, BTreeSet::from_iter(plan.tasks.iter().map(|task| task.id.clone())))
    };
    match header.request() {
        Some(earlier) if earlier.fill && !request.fill => false,
        Some(earlier) if earlier.only == request.only && earlier.tasks == request.tasks => true,
        None if request.only.is_empty() && request.tasks.is_empty() => true,
        _ => names(&header.run().plan) == names(&planned.plan),
    }
}

fn with_answers(folder: &RunFolder, changes: Vec<String>) -> Result<Option<ChangedPlan>> {
    let run = Journal::read(&folder.journal())?.into_run(false);
    let answers = run.cells.iter().filter_map(Cell::answer).count();
    let can_fill = !run.plan.class.is_strict() && run.plan.shard.is_none() && run.plan.adaptive.is_none();
    Ok((answers > 0).then(|| ChangedPlan { cells: run.size(), run: run.id, answers, changes, can_fill }))
}
