//! Turns strong drift alarms into alerts, one for each model or configuration that changed.

use std::collections::{BTreeMap, HashMap};

use aiq_evidence::{Class, Digest, Fixed, Time};
use aiq_measure::{Alarm, Drift, Ending, Measure, ServedChange};
use aiq_project::clock;
use aiq_project::history::{History, HistoryRun, IndexAccess, ListedRun, RunIndex, TaskSet};
use miette::Result;

use super::log::{Alert, AlertCause, AlertLog, DriftChange, DriftFindings};
use crate::{SlotState, SlotStatus, Wake};

/// The history is read only when a slot has been verified, and again once a run or a slot has changed.
pub fn watch(wake: &Wake, slots: &[SlotStatus], log: &mut AlertLog) -> Result<()> {
    let project = &wake.project;
    let reader = project.reader()?;
    let is_verified =
        |status: &&SlotStatus| matches!(status.state, SlotState::Verified | SlotState::Published);
    let verified: Vec<_> = slots.iter().filter(is_verified).map(|status| status.slot).collect();
    let stamps = (RunIndex::stamp(&reader)?, TaskSet::stamp(project));
    let configs = Vec::from_iter(project.configs.iter().map(|spec| &spec.id));
    let input = Digest::of_json(&(&verified, &project.alerts.measures, stamps, configs));
    if verified.is_empty() || log.findings().is_some_and(|findings| findings.input == input) {
        return Ok(());
    }

    // An Official history is the one that its gateway shows.
    let is_shown = |run: &ListedRun| {
        run.class == Class::Official && run.slot.is_some_and(|slot| verified.contains(&slot))
    };
    let admits = |run: &ListedRun| wake.options.class != Class::Official || is_shown(run);
    let index = RunIndex::read(&reader, IndexAccess::Update, &|_, _| {})?;
    index.faults().iter().for_each(|fault| (wake.say)(&format!("warning: {fault}")));
    let Ok(history) = History::of_some(project, &index, &admits, IndexAccess::Update)? else { return Ok(()) };
    let History { table, runs, .. } = &history;
    let Drift { mut alarms, served_changes, .. } = history.drift()?;
    alarms.retain(|alarm| alarm.strong && project.alerts.measures.contains(&alarm.measure));

    let times: HashMap<&String, Time> =
        table.slots().iter().filter_map(|it| Some((&it.id, it.time?))).collect();
    let first_slot = slots[0].slot.start();
    let seen = times.values().copied().max().unwrap_or(clock::now());
    let is_current = |alarm: &&Alarm| match alarm.measure {
        // One slot that loses cells has an alert of its own.
        Measure::Invalid => alarm.standing && times[&alarm.start] < seen,
        _ if alarm.ended.is_some_and(|ended| ended != Ending::WentBack) => false,
        _ => alarm.standing || alarm.strong_slot.as_ref().is_some_and(|it| times[it] >= first_slot),
    };
    // A model's alert tells of its configurations too, so it comes first.
    for is_pooled in [true, false] {
        let mut news: BTreeMap<_, Vec<&Alarm>> = BTreeMap::new();
        for alarm in alarms.iter().filter(is_current).filter(|alarm| alarm.model.is_some() == is_pooled) {
            if !changes(alarm).all(|change| is_told(log, &change, times[&alarm.start])) {
                news.entry(alarm.subject()).or_default().push(alarm);
            }
        }
        for (subject, alarms) in news {
            let title = format!(
                "{subject}: {}",
                alarms.iter().map(|it| it.headline()).collect::<Vec<_>>().join(", ")
            );
            let detail = alarms.iter().map(|alarm| describe(alarm, runs)).collect::<Vec<_>>().join("\n");
            log.raise(
                title,
                detail,
                AlertCause::Drift { changes: alarms.into_iter().flat_map(changes).collect(), seen },
            );
        }
    }
    for ServedChange { config, switch } in
        served_changes.into_iter().filter(|it| times[&it.switch.slot] >= first_slot)
    {
        let is_same = |alert: &Alert| matches!(&alert.cause, AlertCause::ServedModel { config: id, model } if *id == config && *model == switch.to);
        if !log.alerts().iter().any(is_same) {
            let title = format!("{config}: the served model changed");
            let detail =
                format!("from {} to {}, at {}", switch.from, switch.to, slot_name(&switch.slot, runs));
            log.raise(title, detail, AlertCause::ServedModel { config, model: switch.to });
        }
    }

    let newest = runs.iter().rfind(|run| run.slot.is_some_and(|slot| verified.contains(&slot)));
    let configs =
        newest.and_then(|run| index.run(&run.graded_in)).into_iter().flat_map(|run| &run.listed.configs);
    let quality =
        configs.filter_map(|it| Some((it.id.clone(), Fixed::round(it.figures?.quality?)))).collect();
    let mut standing = Vec::new();
    for change in alarms.iter().filter(|alarm| alarm.standing).flat_map(changes) {
        standing.extend((!standing.contains(&change)).then_some(change));
    }
    log.set_findings(DriftFindings { input, standing, quality });
    Ok(())
}

/// More data can move an alarm's slots a little, so a change is new only if it starts after the last one was told.
fn is_told(log: &AlertLog, change: &DriftChange, start: Time) -> bool {
    let tells = |cause: &AlertCause| matches!(cause, AlertCause::Drift { changes, seen } if changes.contains(change) && start <= *seen);
    log.alerts().iter().any(|alert| tells(&alert.cause))
}

fn changes(alarm: &Alarm) -> impl Iterator<Item = DriftChange> {
    let Alarm { measure, direction, .. } = *alarm;
    alarm.configs.iter().map(move |config| DriftChange { config: config.clone(), measure, direction })
}

fn slot_name(run: &str, runs: &[HistoryRun]) -> String {
    let slot = runs.iter().find(|it| it.origin.as_str() == run).and_then(|it| it.slot);
    slot.map_or(run.into(), |slot| slot.to_string())
}

fn describe(alarm: &Alarm, runs: &[HistoryRun]) -> String {
    let start = slot_name(&alarm.start, runs);
    let levels =
        alarm.measure.is_share().then(|| format!(", from {:.1} to {:.1}", alarm.before, alarm.after));
    format!(
        "{}{}, since about {start}; {}",
        alarm.headline(),
        levels.unwrap_or_default(),
        alarm.clues().join("; ")
    )
}
