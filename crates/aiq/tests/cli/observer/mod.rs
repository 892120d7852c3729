//! Scheduled runs under an injected clock.

mod alone;
mod infisical;
mod month;
mod peers;
mod release;
mod secrets;
mod services;
mod speed;
mod station;
mod vault;

use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::support::Project;

/// So many minutes into a slot of the usual schedule. Slot 0 begins within two days from now.
fn at(slot: i64, minutes: i64) -> Timestamp {
    static DAY: std::sync::LazyLock<i64> =
        std::sync::LazyLock::new(|| Timestamp::now().as_second() / 86_400 + 1);
    Timestamp::from_second(*DAY * 86_400).unwrap() + SignedDuration::from_mins(180 + 720 * slot + minutes)
}

fn id(slot: i64) -> String {
    at(slot, 0).strftime("%Y-%m-%dT%H-%MZ").to_string()
}

fn wake_at(project: &Project, slot: i64, minutes: i64) -> Command {
    project.set_clock(at(slot, minutes));
    project.command(&["run", "--slot", "due", "--json"])
}

/// A track of a slot, as its file holds it.
fn track(project: &Project, slot: i64, track: &str) -> Value {
    let text = std::fs::read(project.path(&format!(".aiq/slots/{}/{track}-status.json", id(slot))));
    text.map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap())
}
