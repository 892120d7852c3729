//! Answers that come from published Official runs of the method in force, and from nothing else.

use std::collections::BTreeMap;

use aiq_evidence::{ConfigId, Digest, Method, TaskId};
use aiq_measure::{Drift, Labels};
use aiq_store::{Figures, ReportKind, Result, RunFilter, Session, TrendRow};
use schemars::JsonSchema;
use serde::Serialize;

use super::{ConfigResult, Nothing, Paging, Stored, page_size};
use crate::summary::RunSummary;

#[derive(Serialize, JsonSchema)]
pub struct Leaderboard {
    /// The newest published run; null while there is none.
    run: Option<RunSummary>,
    configs: Vec<Stored<ConfigResult>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Efficiency {
    run: Option<RunSummary>,
    labels: Labels,
    configs: Vec<ConfigEfficiency>,
}

/// The totals of one configuration over the corpus, beside its score.
#[derive(Serialize, JsonSchema)]
pub struct ConfigEfficiency {
    id: ConfigId,
    aiq: Option<f64>,
    quality: Option<f64>,
    wall_ms: Option<i64>,
    output_tokens: Option<i64>,
    /// An estimate at API prices.
    cost_usd: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Coverage {
    run: Option<RunSummary>,
    tasks: Vec<TaskCoverage>,
}

#[derive(Serialize, JsonSchema)]
pub struct TaskCoverage {
    id: TaskId,
    domain: String,
    /// Cells with a score in the run.
    scored: usize,
    /// Those that scored 1.
    passed: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Trends {
    method: Option<Method>,
    /// The newest published slots before the cursor, oldest first.
    slots: Vec<String>,
    configs: BTreeMap<ConfigId, Series>,
    /// Over the whole history, whatever the page.
    drift: Option<Stored<Drift>>,
    /// The cursor of the slots before these.
    next: Option<String>,
}

/// One value for each slot. Scores are rounded to hundredths, and cost to a hundredth of a cent.
#[derive(Default, Serialize, JsonSchema)]
pub struct Series {
    aiq: Vec<Option<f64>>,
    low: Vec<Option<f64>>,
    high: Vec<Option<f64>>,
    quality: Vec<Option<f64>>,
    output_tokens: Vec<Option<i64>>,
    wall_ms: Vec<Option<i64>>,
    cost_usd: Vec<Option<f64>>,
    /// The agent's executables in the page's first slot, and in each slot where they changed.
    executables: BTreeMap<String, String>,
}

pub async fn leaderboard(mut session: Session, _: Nothing) -> Result<Leaderboard> {
    let run = newest(&mut session).await?;
    let configs = session.scores(run.as_ref().map_or("", |it| it.run.as_str())).await?;
    Ok(Leaderboard { run, configs })
}

pub async fn efficiency(mut session: Session, _: Nothing) -> Result<Efficiency> {
    let line = |TrendRow { config: id, figures, .. }| {
        let Figures { aiq, quality, wall_ms, output_tokens, cost_usd, .. } = figures;
        ConfigEfficiency { id, aiq, quality, wall_ms, output_tokens, cost_usd }
    };
    let configs = points(&mut session, None, 1).await?.into_iter().map(line).collect();
    Ok(Efficiency { run: newest(&mut session).await?, labels: Labels::USUAL, configs })
}

pub async fn coverage(mut session: Session, _: Nothing) -> Result<Coverage> {
    let run = newest(&mut session).await?;
    let cells = session.cells(run.as_ref().map_or("", |it| it.run.as_str()), -1, u32::MAX).await?;
    let listed = session.pinned(None).await?.into_iter().flat_map(|pin| pin.reference.tasks);
    let tasks = listed.map(|task| {
        let scores = cells.iter().filter(|cell| cell.task == task.id).filter_map(|cell| cell.score);
        let (scored, passed) = (scores.clone().count(), scores.filter(|&score| score == 1.0).count());
        TaskCoverage { id: task.id, domain: task.domain, scored, passed }
    });
    Ok(Coverage { run, tasks: tasks.collect() })
}

pub async fn trends(mut session: Session, paging: Paging) -> Result<Trends> {
    let size = page_size(paging.limit)?;
    let points = points(&mut session, paging.cursor, size + 1).await?;
    let mut runs: Vec<&[TrendRow]> = points.chunk_by(|a, b| a.place == b.place).collect();
    let next = (runs.len() > size as usize).then(|| runs[1][0].place.clone());
    runs.drain(..usize::from(next.is_some()));

    let ids = runs.iter().copied().flatten().map(|point| (point.config.clone(), Series::default()));
    let mut configs: BTreeMap<_, _> = ids.collect();
    for (id, series) in &mut configs {
        for run in &runs {
            let own = run.iter().find(|point| point.config == *id);
            series.push(&run[0].place, own.map(|point| point.figures.clone()).unwrap_or_default());
        }
    }
    let method = method(&mut session).await?;
    let name = Digest::of_json(&method).to_string();
    let drift = session.report::<Option<_>>(ReportKind::Drift, &name).await?.flatten();
    Ok(Trends { method, slots: runs.iter().map(|run| run[0].place.clone()).collect(), configs, drift, next })
}

impl Series {
    fn push(&mut self, slot: &str, figures: Figures) {
        let round = |value: Option<f64>, scale: f64| value.map(|value| (value * scale).round() / scale);
        self.aiq.push(round(figures.aiq, 1e2));
        self.low.push(round(figures.aiq_low, 1e2));
        self.high.push(round(figures.aiq_high, 1e2));
        self.quality.push(round(figures.quality, 1e2));
        self.output_tokens.push(figures.output_tokens);
        self.wall_ms.push(figures.wall_ms);
        self.cost_usd.push(round(figures.cost_usd, 1e4));
        let changed = figures.executable.filter(|it| self.executables.values().next_back() != Some(it));
        self.executables.extend(changed.map(|executable| (slot.to_owned(), executable)));
    }
}

async fn method(session: &mut Session) -> Result<Option<Method>> {
    Ok(session.pinned(None).await?.map(|pin| pin.reference.method))
}

/// Without a reference, it lets no run through.
async fn ranked(session: &mut Session, before: Option<String>, limit: u32) -> Result<RunFilter> {
    Ok(RunFilter { before, limit, ..RunFilter::ranked(Digest::of_json(&method(session).await?)) })
}

async fn newest(session: &mut Session) -> Result<Option<RunSummary>> {
    let filter = ranked(session, None, 1).await?;
    Ok(session.runs(&filter).await?.pop().map(|row| row.body))
}

async fn points(session: &mut Session, before: Option<String>, slots: u32) -> Result<Vec<TrendRow>> {
    let filter = ranked(session, before, slots).await?;
    session.trend(&filter).await
}
