//! The runs that share a trend line and its alarms. For a project these are the runs of `aiq drift`.

use std::collections::HashMap;

use aiq_evidence::wire::RunState;
use aiq_evidence::{Class, ConfigId, Digest, Method, SlotId, Time};
use aiq_store::{Listing, Result, RunFilter, RunRow, Session, TrendRow};
use jiff::civil;

use crate::summary::{RunSummary, pool};

/// A gap longer than this many slots is cut short.
const MOST_MISSED: usize = 10_000;

pub struct Timeline {
    pub method: Option<Method>,
    pub filter: RunFilter,
    /// Oldest first.
    pub runs: Vec<RunRow<RunSummary>>,
    /// The times of day at which slots begin, each list with the time from which it holds.
    schedules: Vec<(Time, Vec<civil::Time>)>,
}

impl Timeline {
    /// The ranked runs of a method.
    pub async fn official(session: &mut Session, method: Option<Method>) -> Result<Self> {
        let pins = session.pins().await?.into_iter().filter(|pin| Some(pin.reference.method) == method);
        let schedules = pins.map(|pin| (pin.pinned_at, pin.reference.slots)).collect();
        Self::read(session, method, RunFilter::ranked(Digest::of_json(&method)), schedules).await
    }

    /// The runs that can be pooled with the project's leading one.
    pub async fn local(session: &mut Session, schedule: &[civil::Time]) -> Result<Self> {
        let leading = leading(session).await?;
        let method = leading.as_ref().map(|run| run.method);
        let pool = leading.map_or(Digest::of(""), |run| pool(run.method, run.class, None));
        let filter = RunFilter { method: Some(pool), ..RunFilter::all(Listing::Local) };
        Self::read(session, method, filter, vec![(Time(jiff::Timestamp::MIN), schedule.into())]).await
    }

    async fn read(
        session: &mut Session,
        method: Option<Method>,
        filter: RunFilter,
        schedules: Vec<(Time, Vec<civil::Time>)>,
    ) -> Result<Self> {
        let runs = session.runs(&filter).await?.into_iter().rev().collect();
        Ok(Self { method, filter, runs, schedules })
    }

    pub fn slots_a_day(&self) -> usize {
        self.schedules.last().map_or(1, |(_, times)| times.len().max(1))
    }

    /// The slots between two runs' own.
    pub fn missed(&self, earlier: &RunSummary, later: &RunSummary) -> Vec<SlotId> {
        let Some((earlier, later)) = earlier.slot.zip(later.slot) else { return Vec::new() };
        let previous = |slot: &SlotId| {
            let in_force = self.schedules.iter().rfind(|(since, _)| *since < slot.start());
            slot.previous(&in_force.or(self.schedules.first())?.1)
        };
        let before = std::iter::successors(previous(&later), previous);
        before.take_while(|slot| *slot > earlier).take(MOST_MISSED).collect()
    }
}

/// The project's newest run, where its own runs come before imported ones, and real agents before simulated.
pub async fn leading(session: &mut Session) -> Result<Option<RunSummary>> {
    let runs =
        session.runs::<RunSummary>(&RunFilter::all(Listing::Local)).await?.into_iter().map(|row| row.body);
    let runs = runs.filter(|run| run.state != RunState::Incomplete);
    Ok(runs.min_by_key(|run| (run.state == RunState::Imported, run.class == Class::Synthetic)))
}

/// Drops the points in which an id meant another agent, model or settings than it does in its newest.
pub fn keep_newest_definitions(points: &mut Vec<TrendRow>) {
    let defined = |point: &TrendRow| Some((point.config.clone(), point.figures.definition.clone()?));
    let newest: HashMap<ConfigId, String> = points.iter().filter_map(defined).collect();
    points.retain(|point| point.figures.definition.as_ref().is_none_or(|it| *it == newest[&point.config]));
}
