//! Raises the alerts that are new, and sends them.

use aiq_evidence::SlotId;
use aiq_files::{FileResult, counted, durable};
use aiq_project::{Project, clock};
use miette::Result;

use super::log::{Alert, AlertCause, AlertLog};
use super::webhook::Webhook;
use super::{drift, feed, metrics};
use crate::{SlotState, SlotStatus, Track, Wake};

/// Raises what is new, and sends what is unsent. Gives the new alerts.
pub fn update(wake: &Wake) -> Result<Vec<Alert>> {
    let state = &wake.project.state;
    let mut log = AlertLog::open(state)?;
    let slots = SlotStatus::all(state, Track::Score)?;
    let known = log.alerts().len();
    watch_slots(wake, &slots, &mut log);
    let watched = drift::watch(wake, &slots, &mut log);
    log.save()?;
    log.alerts()[known..].iter().for_each(|alert| (wake.say)(&format!("Alert: {}", alert.title)));
    if let Some(webhook) = Webhook::of(&wake.project.alerts)? {
        while let Some(position) = log.unsent().first().copied() {
            if let Err(error) = webhook.send(&log.alerts()[position]) {
                (wake.say)(&format!("warning: an alert waits for the next wake: {error:#}"));
                break;
            }
            log.mark_sent(position)?;
        }
    }
    watched.map(|()| log.alerts()[known..].to_vec())
}

/// Writes the feed and the metrics.
pub fn write_files(wake: &Wake) -> Result<()> {
    let state = &wake.project.state;
    let log = AlertLog::open(state)?;
    let files = [
        (state.alert_feed(), feed::render(state, log.alerts())),
        (state.metrics_file(), metrics::render(wake, &log)?),
    ];
    files.iter().try_for_each(|(file, text)| durable::write(file, text.as_bytes()).at(file))
}

/// For `aiq doctor`.
pub fn describe_alerts(Project { alerts, state, .. }: &Project) -> Result<String> {
    Ok(match Webhook::of(alerts)? {
        None => "no webhook is set, so they reach only the feed and the metrics".into(),
        Some(webhook) => {
            format!(
                "they go to {}; {}",
                webhook.host(),
                counted(AlertLog::open(state)?.unsent().len(), "unsent alert")
            )
        }
    })
}

/// The slots that one wake finds missed share an alert.
fn watch_slots(wake: &Wake, slots: &[SlotStatus], log: &mut AlertLog) {
    log.forget_misses(|slot| !slots.iter().any(|it| it.slot == slot && it.state == SlotState::Missed));
    let is_told = |log: &AlertLog, slot: SlotId| {
        log.alerts().iter().any(|alert| match &alert.cause {
            AlertCause::Missed { slots } => slots.contains(&slot),
            AlertCause::Unpublished { slot: told } | AlertCause::Incomplete { slot: told } => *told == slot,
            AlertCause::Drift { .. } | AlertCause::ServedModel { .. } => false,
        })
    };
    for status in
        slots.iter().filter(|status| status.state == SlotState::Published && status.reason.is_some())
    {
        let slot = status.slot;
        if !is_told(log, slot) {
            log.raise(
                format!("The slot {slot} lost cells"),
                status.to_string(),
                AlertCause::Incomplete { slot },
            );
        }
    }
    let is_late = |status: &SlotStatus| match status.state {
        SlotState::Published => false,
        phase => phase.is_final() || wake.calendar.has_ended(status.slot, clock::now()),
    };
    let late = slots.iter().filter(|status| is_late(status) && !is_told(log, status.slot));
    let (missed, unpublished): (Vec<_>, Vec<_>) = late.partition(|status| status.state == SlotState::Missed);
    for status in unpublished {
        let slot = status.slot;
        log.raise(
            format!("The slot {slot} is not published"),
            status.to_string(),
            AlertCause::Unpublished { slot },
        );
    }
    let title = match missed[..] {
        [] => return,
        [only] => format!("The slot {} was missed", only.slot),
        [first, .., last] => {
            format!("{} slots were missed, from {} to {}", missed.len(), first.slot, last.slot)
        }
    };
    let mut reasons: Vec<_> = missed.iter().filter_map(|status| status.reason.clone()).collect();
    reasons.dedup();
    log.raise(
        title,
        reasons.join("\n"),
        AlertCause::Missed { slots: missed.iter().map(|it| it.slot).collect() },
    );
}
