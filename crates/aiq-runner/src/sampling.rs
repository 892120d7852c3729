//! The plans whose cells depend on the project's history.

use aiq_evidence::{Plan, UntilDecided};
use aiq_measure::{Table, focused_cells};
use aiq_project::Project;
use aiq_project::history::{History, IndexAccess, RunIndex};
use miette::Result;

use crate::error::PlanError;
use crate::options::Selection;

/// More cells than this would not fit one envelope.
pub const MAX_CELLS: usize = 500_000;
/// A run that goes on until decided gives up after so many repeats of every task.
const MOST_REPEATS: usize = 100;

/// Turns the plan of one whole matrix into what the selection asks for.
pub fn apply(plan: &mut Plan, selection: &Selection, project: &Project) -> Result<()> {
    let configs: Vec<_> = plan.configs.iter().map(|config| config.id.clone()).collect();
    if let Some(margin) = selection.until_decided {
        if configs.len() < 2 {
            return Err(PlanError::NothingToDecide.into());
        }
        let mut earlier =
            current_history(project)?.map(|table| table.earlier_results(&configs)).unwrap_or_default();
        earlier.retain(|results| plan.tasks.iter().any(|task| task.id == results.task));
        plan.repeats = (MAX_CELLS / plan.size()).clamp(1, MOST_REPEATS) as u32;
        plan.until_decided = Some(UntilDecided::new(margin, earlier));
    } else if let Some(each) = selection.focus {
        let cells = configs.len().saturating_mul(each as usize);
        if cells > MAX_CELLS {
            return Err(PlanError::TooManyCells { cells, most: MAX_CELLS }.into());
        }
        let history = current_history(project)?;
        let tasks: Vec<_> = plan.tasks.iter().map(|task| task.id.clone()).collect();
        let cells =
            configs.iter().flat_map(|config| focused_cells(history.as_ref(), config, &tasks, each as usize));
        let cells = plan.only_cells.insert(cells.collect());
        plan.repeats = cells.iter().map(|cell| cell.repeat).max().unwrap_or(1);
        plan.focus = Some(each);
    }
    Ok(())
}

/// The results that a new run would add to. It writes nothing.
pub fn current_history(project: &Project) -> Result<Option<Table>> {
    let index = RunIndex::read(&project.reader()?, IndexAccess::ReadOnly, &|_, _| {})?;
    Ok(History::of_some(project, &index, &|_| true, IndexAccess::ReadOnly)?
        .ok()
        .and_then(History::into_current))
}
