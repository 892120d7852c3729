//! A timeline's figures by slot.

use std::collections::{BTreeMap, HashMap};

use aiq_evidence::{Class, ConfigId, Digest, Method, RunId, SlotId, Time};
use aiq_store::{Figures, ReportKind, Result, RunFilter, RunRow, Session};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Paging, Stored, page_size, rankings};
use crate::alarms::{self, Alarms};
use crate::summary::RunSummary;
use crate::timeline::{Timeline, keep_newest_definitions};

#[derive(Serialize, JsonSchema)]
pub struct Trends {
    method: Option<Method>,
    synthetic: bool,
    /// The newest slots before the cursor, oldest first. A project's runs go by their ids.
    slots: Vec<String>,
    /// The run of each slot.
    runs: Vec<RunId>,
    /// When each slot began.
    times: Vec<Time>,
    /// When each scheduled slot began that has no run here, back to the page before.
    missed: Vec<Time>,
    /// Runs of the whole history that took other tasks. They have no points, and they count towards alarms.
    left_out: usize,
    configs: BTreeMap<ConfigId, Series>,
    /// Over the whole history, whatever the page.
    drift: Option<Stored<Alarms>>,
    /// The cursor of the slots before these.
    next: Option<String>,
}

/// One value for each slot, null where the configuration was absent or incomplete. Tokens, time and cost are for one
/// pass over the tasks. Scores are rounded to hundredths, and cost to a hundredth of a cent.
#[derive(Default, Serialize, JsonSchema)]
pub struct Series {
    /// Null on any bank but the newest.
    aiq: Vec<Option<f64>>,
    low: Vec<Option<f64>>,
    high: Vec<Option<f64>>,
    quality: Vec<Option<f64>>,
    /// With `mix_high`, the task-mix interval of quality.
    mix_low: Vec<Option<f64>>,
    mix_high: Vec<Option<f64>>,
    output_tokens: Vec<Option<i64>>,
    wall_ms: Vec<Option<i64>>,
    cost_usd: Vec<Option<f64>>,
    /// The agent's executables in the page's first slot, and in each slot where they changed.
    executables: BTreeMap<String, String>,
    #[serde(skip)]
    executable: Option<String>,
}

pub async fn official(mut session: Session, paging: Paging) -> Result<Trends> {
    let method = rankings::method(&mut session).await?;
    let timeline = Timeline::official(&mut session, method).await?;
    of(session, &timeline, paging).await
}

pub async fn of(mut session: Session, timeline: &Timeline, paging: Paging) -> Result<Trends> {
    let size = page_size(paging.limit)? as usize;
    let tasks = |row: &RunRow<RunSummary>| row.body.extent.map(|extent| (extent.tasks, extent.task_set));
    let widest = timeline.runs.iter().filter_map(tasks).max_by_key(|(count, _)| *count);
    let mut alike: Vec<_> = timeline.runs.iter().filter(|row| tasks(row) == widest).collect();
    let (left_out, bank) =
        (timeline.runs.len() - alike.len(), alike.iter().rev().find_map(|it| it.body.extent?.bank));
    alike.retain(|row| paging.cursor.as_ref().is_none_or(|before| row.place < *before));
    let first = alike.len().saturating_sub(size);
    let page = &alike[first..];

    let since = timeline.runs.iter().filter(|row| page.first().is_some_and(|first| row.place >= first.place));
    let mut points =
        session.trend(&RunFilter { limit: since.count() as u32, ..timeline.filter.clone() }).await?;
    keep_newest_definitions(&mut points);
    let mut by_config: BTreeMap<_, HashMap<_, _>> = BTreeMap::new();
    for point in points.into_iter().filter(|it| page.binary_search_by(|row| row.place.cmp(&it.place)).is_ok())
    {
        by_config.entry(point.config).or_default().insert(point.place, point.figures);
    }
    let series = |(id, mut own): (_, HashMap<String, Figures>)| {
        let mut series = Series::default();
        page.iter().for_each(|row| series.push(&row.body, own.remove(&row.place).unwrap_or_default(), bank));
        (id, series)
    };
    let gaps = alike[first.saturating_sub(1)..].windows(2);
    let missed = gaps.flat_map(|pair| timeline.missed(&pair[0].body, &pair[1].body).into_iter().rev());
    let (slots, times) = page.iter().map(|row| row.body.mark()).unzip();
    Ok(Trends {
        method: timeline.method,
        synthetic: timeline.runs.iter().any(|row| row.body.class == Class::Synthetic),
        slots,
        runs: page.iter().map(|row| row.run.clone()).collect(),
        times,
        missed: missed.map(SlotId::start).collect(),
        left_out,
        configs: by_config.into_iter().map(series).collect(),
        drift: session.report::<Option<_>>(ReportKind::Drift, &alarms::name(timeline)).await?.flatten(),
        next: (first > 0).then(|| page[0].place.clone()),
    })
}

impl Series {
    fn push(&mut self, run: &RunSummary, figures: Figures, bank: Option<Digest>) {
        let round = |value: Option<f64>, scale: f64| value.map(|value| (value * scale).round() / scale);
        let on_bank = |value| round(value, 1e2).filter(|_| run.extent.is_some_and(|it| it.bank == bank));
        let repeats = run.extent.map_or(1, |extent| extent.repeats.max(1));
        self.aiq.push(on_bank(figures.aiq));
        self.low.push(on_bank(figures.aiq_low));
        self.high.push(on_bank(figures.aiq_high));
        self.quality.push(round(figures.quality, 1e2));
        self.mix_low.push(round(figures.mix_low, 1e2));
        self.mix_high.push(round(figures.mix_high, 1e2));
        self.output_tokens.push(figures.output_tokens.map(|total| total / i64::from(repeats)));
        self.wall_ms.push(figures.wall_ms.map(|total| total / i64::from(repeats)));
        self.cost_usd.push(round(figures.cost_usd.map(|total| total / f64::from(repeats)), 1e4));
        if let Some(changed) = figures.executable.filter(|it| self.executable.as_ref() != Some(it)) {
            self.executables.insert(run.mark().0, self.executable.insert(changed).clone());
        }
    }
}
