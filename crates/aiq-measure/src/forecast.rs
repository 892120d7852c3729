//! What some cells are likely to cost, how long they take, and the smallest gap that they could show.

use aiq_evidence::{ConfigId, TaskId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::distribution::DETECTABLE;
use crate::{PerTask, Table};

/// The variance between repeats of a task, as on Terminal-Bench 2, and how many repeats that assumption is worth.
const USUAL_VARIANCE: f64 = 0.09;
const ASSUMED_REPEATS: f64 = 10.0;

/// Some cells of one configuration.
pub struct Purchase<'a> {
    pub config: &'a ConfigId,
    /// Null where tasks are chosen as the run goes.
    pub task: Option<&'a TaskId>,
    /// At least, and at most.
    pub cells: [f64; 2],
    /// Whether its agent reports what it costs.
    pub is_priced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Forecast {
    /// At least and at most, here and in the next two.
    pub cells: [u64; 2],
    /// Null if no configuration has a price.
    pub cost_usd: Option<[f64; 2]>,
    /// Agent time over the jobs that work at once.
    pub wall_ms: [f64; 2],
    /// The configurations without a history, for which a range is assumed.
    pub assumed: Vec<ConfigId>,
    /// Those whose cost is unknown, and left out.
    pub unpriced: Vec<ConfigId>,
    /// The smallest gap between two configurations, in points, that the plan's own cells find four times in five; null
    /// where it does not give them the same tasks.
    pub detectable: Option<f64>,
}

impl Forecast {
    /// For one cell of a configuration without a history.
    pub const ASSUMED_USD: [f64; 2] = [0.02, 2.0];
    pub const ASSUMED_MS: [f64; 2] = [30_000.0, 600_000.0];

    /// `shared` is how many cells each configuration takes, where all take the same.
    pub fn of(history: Option<&Table>, purchases: &[Purchase], jobs: u32, shared: Option<usize>) -> Self {
        let (mut assumed, mut unpriced) = (Vec::new(), Vec::new());
        let [mut cells, mut time] = [[0.0; 2]; 2];
        let mut cost = None;
        for own in purchases.chunk_by(|a, b| a.config == b.config) {
            let config = own[0].config;
            let past = history.and_then(|table| Past::of(table, config));
            assumed.extend(past.is_none().then(|| config.clone()));
            for Purchase { task, cells: count, is_priced, .. } in own {
                let (usd, ms) = match &past {
                    Some(past) => past.on(*task),
                    None => (is_priced.then_some(Self::ASSUMED_USD), None),
                };
                let add = |sum: &mut [f64; 2], each: [f64; 2]| {
                    (0..2).for_each(|end| sum[end] += count[end] * each[end])
                };
                add(&mut cells, [1.0; 2]);
                add(&mut time, ms.map_or(Self::ASSUMED_MS, |ms| [ms; 2]));
                match usd {
                    Some(usd) => add(cost.get_or_insert([0.0; 2]), usd),
                    None => unpriced.extend((unpriced.last() != Some(config)).then(|| config.clone())),
                }
            }
        }
        Self {
            cells: cells.map(|count| count.round() as u64),
            cost_usd: cost.map(|ends| ends.map(|usd| (usd * 1e6).round() / 1e6)),
            wall_ms: [0, 1].map(|end| (time[end] / cells[end].clamp(1.0, jobs.into())).round()),
            assumed,
            unpriced,
            detectable: shared.map(|cells| detectable(history, cells as f64)),
        }
    }
}

struct Past<'a> {
    table: &'a Table,
    config: usize,
    overall: PerTask,
}

impl<'a> Past<'a> {
    fn of(table: &'a Table, id: &ConfigId) -> Option<Self> {
        let config =
            table.configs.binary_search(id).ok().filter(|&config| table.tallies(config).next().is_some())?;
        Some(Self { table, config, overall: table.per_task(table.rows_by_task(config)) })
    }

    /// Dollars and milliseconds for one cell. A task that it has not taken goes by the others.
    fn on(&self, task: Option<&TaskId>) -> (Option<[f64; 2]>, Option<f64>) {
        let task = task.and_then(|id| self.table.tasks.binary_search(id).ok());
        let rows = self.table.rows_of(self.config);
        let start = |task: usize| rows.partition_point(|row| (row.task as usize) < task);
        let own = self.table.per_task(task.map(|task| &rows[start(task)..start(task + 1)]).into_iter());
        (own.cost_range_usd.or(self.overall.cost_range_usd), own.wall_ms.or(self.overall.wall_ms))
    }
}

/// As in a comparison, six scores must go one way however little they vary.
fn detectable(history: Option<&Table>, cells: f64) -> f64 {
    let tallies = history
        .into_iter()
        .flat_map(|table| (0..table.configs.len()).flat_map(|config| table.tallies(config)));
    let assumed = (USUAL_VARIANCE * ASSUMED_REPEATS, ASSUMED_REPEATS);
    let (scatter, repeats) = tallies.fold(assumed, |sum, it| (sum.0 + it.scatter, sum.1 + it.n - 1.0));
    (1000.0 * f64::max(DETECTABLE * (2.0 * scatter / repeats / cells).sqrt(), 6.0 / cells)).round() / 10.0
}
