//! Tells people of strong drift alarms, and of slots that were missed or not published.
//!
//! An alert is written to the book before it is sent, and the book decides whether it is new.

mod book;
mod drift;
mod feed;
mod metrics;
mod webhook;

use aiq_evidence::alerts::{FEED_FILE, METRICS_FILE};
use aiq_evidence::{SlotId, Time};
use aiq_measure::counted;
use aiq_runner::State;
use miette::Result;

pub use self::book::Alert;
use self::book::{Book, Cause};
use self::webhook::Webhook;
use crate::{Phase, Settings, Status, Track, Wake};

/// Raises what is new, and sends what is unsent. Gives the new alerts.
pub fn update(wake: &Wake) -> Result<Vec<Alert>> {
    let state = &wake.project.state;
    let (mut book, slots) = (Book::open(state)?, Status::all(state, Track::Score)?);
    let known = book.alerts().len();
    watch_slots(wake, &slots, &mut book);
    let watched = drift::watch(wake, &slots, &mut book);
    book.save()?;
    book.alerts()[known..].iter().for_each(|alert| (wake.say)(&format!("Alert: {}", alert.title)));
    if let Some(webhook) = Webhook::of(&wake.settings)? {
        while let Some(position) = book.unsent().first().copied() {
            if let Err(error) = webhook.send(&book.alerts()[position]) {
                (wake.say)(&format!("warning: an alert waits for the next wake: {error}"));
                break;
            }
            book.mark_sent(position)?;
        }
    }
    watched.map(|()| book.alerts()[known..].to_vec())
}

/// Writes the feed and the metrics.
pub fn write_files(wake: &Wake) -> Result<()> {
    let book = Book::open(&wake.project.state)?;
    book.write(FEED_FILE, &feed::render(&wake.project.state, book.alerts()))?;
    book.write(METRICS_FILE, &metrics::render(wake, &book)?)
}

/// For `aiq doctor`.
pub fn describe(settings: &Settings, state: &State) -> Result<String> {
    Ok(match Webhook::of(settings)? {
        None => "no webhook is set, so they reach only the feed and the metrics".into(),
        Some(webhook) => {
            format!(
                "they go to {}; {}",
                webhook.host(),
                counted(Book::open(state)?.unsent().len(), "unsent alert")
            )
        }
    })
}

/// The slots that one wake finds missed share an alert.
fn watch_slots(wake: &Wake, slots: &[Status], book: &mut Book) {
    book.forget_misses(|slot| !slots.iter().any(|it| it.slot == slot && it.state == Phase::Missed));
    let is_told = |book: &Book, slot: SlotId| {
        book.alerts().iter().any(|alert| match &alert.cause {
            Cause::Missed { slots } => slots.contains(&slot),
            Cause::Unpublished { slot: told } => *told == slot,
            Cause::Drift { .. } => false,
        })
    };
    let is_late = |status: &Status| match status.state {
        Phase::Published => false,
        phase => phase.is_final() || wake.calendar.has_ended(status.slot, Time::now()),
    };
    let late = slots.iter().filter(|status| is_late(status) && !is_told(book, status.slot));
    let (missed, unpublished): (Vec<_>, Vec<_>) = late.partition(|status| status.state == Phase::Missed);
    for status in unpublished {
        let slot = status.slot;
        book.raise(
            format!("The slot {slot} is not published"),
            status.to_string(),
            Cause::Unpublished { slot },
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
    book.raise(title, reasons.join("\n"), Cause::Missed { slots: missed.iter().map(|it| it.slot).collect() });
}
