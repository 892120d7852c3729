//! Turns strong drift alarms into alerts, one for each configuration that changed.

use std::collections::{BTreeMap, HashMap};

use aiq_evidence::{Class, Digest, Run, Time};
use aiq_measure::{Alarm, DriftSettings, History, Measure};
use miette::Result;

use super::book::{Book, Cause, Change, Findings};
use crate::{Phase, Status, Wake};

const DAYS_A_YEAR: f64 = 365.0;

/// The history is read only when a slot has joined it.
pub fn watch(wake: &Wake, slots: &[Status], book: &mut Book) -> Result<()> {
    let is_verified = |status: &&Status| matches!(status.state, Phase::Verified | Phase::Published);
    let verified: Vec<_> = slots.iter().filter(is_verified).map(|status| status.slot).collect();
    let input = Digest::of_json(&(&verified, &wake.settings.measures));
    if verified.is_empty() || book.findings().is_some_and(|findings| findings.input == input) {
        return Ok(());
    }
    // An Official history is the one that its gateway shows.
    let (state, is_official) = (&wake.project.state, wake.options.class == Class::Official);
    let mut runs = state.history()?;
    runs.retain(|run| {
        let is_unverified = |slot| slots.iter().any(|it| it.slot == slot && !is_verified(&it));
        (!is_official || run.plan.class == Class::Official) && !run.plan.slot.is_some_and(is_unverified)
    });
    let imported = if is_official { Vec::new() } else { state.imported()? };
    let Some(History { table, .. }) = History::of(&runs, &imported) else { return Ok(()) };
    let slots_per_year = DAYS_A_YEAR * wake.calendar.day().len() as f64;
    let mut alarms = table.drift(&DriftSettings { slots_per_year, ..DriftSettings::default() })?.alarms;
    alarms.retain(|alarm| alarm.strong && wake.settings.measures.contains(&alarm.measure));

    let times: HashMap<&String, Time> =
        table.slots().iter().filter_map(|it| Some((&it.id, it.time?))).collect();
    let (first_slot, seen) = (slots[0].slot.start(), times.values().copied().max().unwrap_or(Time::now()));
    let mut news: BTreeMap<_, Vec<&Alarm>> = BTreeMap::new();
    for alarm in &alarms {
        let is_current =
            alarm.standing || alarm.strong_slot.as_ref().is_some_and(|it| times[it] >= first_slot);
        if is_current && !is_told(book, &change(alarm), times[&alarm.start]) {
            news.entry(&alarm.config).or_default().push(alarm);
        }
    }
    for (config, alarms) in news {
        let title =
            format!("{config}: {}", alarms.iter().map(|it| it.headline()).collect::<Vec<_>>().join(", "));
        let detail = alarms.iter().map(|alarm| describe(alarm, &runs)).collect::<Vec<_>>().join("\n");
        book.raise(title, detail, Cause::Drift { changes: alarms.into_iter().map(change).collect(), seen });
    }

    let newest = runs.iter().rfind(|run| run.plan.slot.is_some_and(|slot| verified.contains(&slot)));
    let aggregates = newest.into_iter().flat_map(|run| &run.aggregates);
    let quality = aggregates.filter_map(|it| Some((it.config.clone(), it.quality?))).collect();
    let mut standing = Vec::new();
    for change in alarms.iter().filter(|alarm| alarm.standing).map(change) {
        standing.extend((!standing.contains(&change)).then_some(change));
    }
    book.set_findings(Findings { input, standing, quality });
    Ok(())
}

/// More data can move an alarm's slots a little, so a change is new only if it starts after the last one was told.
fn is_told(book: &Book, change: &Change, start: Time) -> bool {
    let tells = |cause: &Cause| matches!(cause, Cause::Drift { changes, seen } if changes.contains(change) && start <= *seen);
    book.alerts().iter().any(|alert| tells(&alert.cause))
}

fn change(alarm: &Alarm) -> Change {
    Change { config: alarm.config.clone(), measure: alarm.measure, direction: alarm.direction }
}

fn describe(alarm: &Alarm, runs: &[Run]) -> String {
    let slot = runs.iter().find(|run| run.id.as_str() == alarm.start).and_then(|run| run.plan.slot);
    let start = slot.map_or(alarm.start.clone(), |slot| slot.to_string());
    let levels = (alarm.measure == Measure::Score)
        .then(|| format!(", from {:.1} to {:.1}", alarm.before, alarm.after));
    format!(
        "{}{}, since about {start}; {}",
        alarm.headline(),
        levels.unwrap_or_default(),
        alarm.clues().join("; ")
    )
}
