//! `--focus`: the cells on which a change would show most.

use aiq_evidence::{CellKey, ConfigId, TaskId};

use crate::Table;

/// One cell in so many goes to the task that has waited longest, so that none is out of sight for good.
const ROTATING: usize = 12;

/// What is known of one configuration on one task.
#[derive(Clone, Copy, Debug, Default)]
pub struct Past {
    /// How many scores it has, and their sum.
    pub scored: f64,
    pub sum: f64,
    /// The place of the last slot that took it.
    pub last: Option<usize>,
}

/// So many cells of one configuration, chosen by its own history.
pub fn focused_cells(
    history: Option<&Table>,
    config: &ConfigId,
    tasks: &[TaskId],
    cells: usize,
) -> Vec<CellKey> {
    let mut pasts = vec![Past::default(); history.map_or(0, |table| table.tasks.len())];
    if let Some((table, config)) =
        history.and_then(|table| Some((table, table.configs.binary_search(config).ok()?)))
    {
        for row in table.rows_of(config) {
            let past = &mut pasts[row.task as usize];
            past.scored += f64::from(row.score().is_some());
            past.sum += row.value;
            past.last = past.last.max(table.slots[row.slot as usize].place);
        }
    }
    let past = |id: &TaskId| Some(pasts[history?.tasks.binary_search(id).ok()?]);
    let counts = allot(&Vec::from_iter(tasks.iter().map(|id| past(id).unwrap_or_default())), cells);
    let key = |task: &TaskId, repeat| CellKey { config: config.clone(), task: task.clone(), repeat };
    tasks
        .iter()
        .zip(counts)
        .flat_map(|(task, count)| (1..=count).map(move |repeat| key(task, repeat)))
        .collect()
}

/// How often to take each task. A change in ability moves a task's score in proportion to p(1 − p), so tasks get cells
/// by the square of that, in whole numbers as Sainte-Laguë's method gives seats.
pub fn allot(tasks: &[Past], cells: usize) -> Vec<u32> {
    let weight = |past: &Past| {
        let p = (past.sum + 0.5) / (past.scored + 1.0);
        (p * (1.0 - p)) * (p * (1.0 - p))
    };
    let mut counts = vec![0_u32; tasks.len()];
    for cell in 0..cells {
        let untaken = (0..tasks.len()).filter(|&task| counts[task] == 0);
        let oldest = untaken.min_by_key(|&task| tasks[task].last);
        // A task with no past has no baseline either, until it is taken.
        let oldest = oldest.filter(|&task| tasks[task].last.is_none() || cell >= cells - cells / ROTATING);
        let claim = |task: usize| weight(&tasks[task]) / f64::from(2 * counts[task] + 1);
        let strongest = || (0..tasks.len()).rev().max_by(|&a, &b| claim(a).total_cmp(&claim(b)));
        if let Some(task) = oldest.or_else(strongest) {
            counts[task] += 1;
        }
    }
    counts
}
