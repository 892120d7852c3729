//! Figures in which each task counts once, however often it was taken.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::distribution::wilson;
use crate::table::{Row, USUAL_LOSS};
use crate::{Table, Usage};

/// The mean over tasks of each task's mean, over the scored cells that report the figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PerTask {
    pub strict_pass: Option<PassRate>,
    pub wall_ms: Option<f64>,
    pub output_tokens: Option<f64>,
    /// Null where it is unknown or only a range is known.
    pub cost_usd: Option<f64>,
    /// Null if a task has tokens and no price for any of them, or over a tenth of the tasks have no cost.
    pub cost_range_usd: Option<[f64; 2]>,
}

/// The share of scores that are exactly 1, from 0 to 1, with its Wilson 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PassRate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl PerTask {
    /// Drops the noise of floating-point sums from the costs, which are whole billionths of a dollar.
    pub fn rounded(self) -> Self {
        let round = |dollars: f64| (dollars * 1e12).round() / 1e12;
        Self {
            cost_usd: self.cost_usd.map(round),
            cost_range_usd: self.cost_range_usd.map(|ends| ends.map(round)),
            ..self
        }
    }
}

impl PassRate {
    /// The interval is that of as many equally weighted scores as would be as precise (Kish's effective size).
    fn of<'a>(tasks: impl Iterator<Item = &'a [Row]>) -> Option<Self> {
        let mut scored_tasks = 0.0;
        let mut shares = 0.0;
        let mut inverse_counts = 0.0;
        for rows in tasks {
            let scores = rows.iter().filter_map(Row::score);
            let count = scores.clone().count() as f64;
            if count > 0.0 {
                scored_tasks += 1.0;
                shares += scores.filter(|&score| score == 1.0).count() as f64 / count;
                inverse_counts += 1.0 / count;
            }
        }
        let rate = (scored_tasks > 0.0).then(|| shares / scored_tasks)?;
        let [low, high] = wilson(rate, scored_tasks * scored_tasks / inverse_counts);
        Some(Self { rate, low, high })
    }
}

/// Tasks differ so much in cost that the mean of a few says nothing of the rest.
pub(crate) fn are_enough_priced(priced_tasks: f64, scored_tasks: usize) -> bool {
    scored_tasks as f64 - priced_tasks <= USUAL_LOSS * scored_tasks as f64
}

/// Running means of time, output tokens, and both ends of cost.
#[derive(Default)]
struct RunningMeans {
    sums: [f64; 4],
    counts: [f64; 4],
}

impl RunningMeans {
    fn add(&mut self, figures: [Option<f64>; 4]) {
        for (at, figure) in figures.into_iter().enumerate() {
            self.sums[at] += figure.unwrap_or(0.0);
            self.counts[at] += f64::from(figure.is_some());
        }
    }

    fn get(&self) -> [Option<f64>; 4] {
        std::array::from_fn(|at| (self.counts[at] > 0.0).then(|| self.sums[at] / self.counts[at]))
    }
}

impl Table {
    pub(crate) fn per_task<'a>(&self, tasks: impl Iterator<Item = &'a [Row]>) -> PerTask {
        let tasks: Vec<&[Row]> = tasks.collect();
        let mut over_tasks = RunningMeans::default();
        let mut is_priced = true;
        for rows in tasks.iter().take_while(|_| !self.usage.is_empty()) {
            let mut task = RunningMeans::default();
            for row in rows.iter().filter(|row| row.score().is_some()) {
                let Usage { wall_ms, output_tokens, cost, .. } = self.usage(row);
                task.add([
                    wall_ms.map(|time| time as f64),
                    output_tokens.map(|count| count as f64),
                    cost.map(|cost| cost.low_usd()),
                    cost.map(|cost| cost.high_usd()),
                ]);
            }
            let figures @ [_, tokens, cost, _] = task.get();
            is_priced &= tokens.is_none() || cost.is_some();
            over_tasks.add(figures);
        }
        let [wall_ms, output_tokens, low, high] = over_tasks.get();
        let scored = tasks.iter().filter(|rows| rows.iter().any(|row| row.score().is_some())).count();
        let cost = low.zip(high).filter(|_| is_priced && are_enough_priced(over_tasks.counts[3], scored));
        PerTask {
            strict_pass: PassRate::of(tasks.into_iter()),
            wall_ms,
            output_tokens,
            cost_usd: cost.filter(|(low, high)| low == high).map(|(low, _)| low),
            cost_range_usd: cost.map(Into::into),
        }
        .rounded()
    }
}
