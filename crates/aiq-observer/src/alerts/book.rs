//! Every alert that was raised, and whether it was sent.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use aiq_evidence::json::{self, Version};
use aiq_evidence::{AtPath, ConfigId, Digest, Fixed, SlotId, Time, alerts, durable};
use aiq_measure::{Direction, Measure};
use aiq_runner::State;
use jiff::SignedDuration;
use miette::Result;
use serde::{Deserialize, Serialize};

const FILE: &str = "alerts.json";
/// An alert that no webhook took in this time is stale, and stays in the feed.
const SEND_WITHIN: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alert {
    pub id: Digest,
    pub raised_at: Time,
    pub title: String,
    pub detail: String,
    pub cause: Cause,
    pub sent_at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Cause {
    /// `seen` is the time of the newest run when it was raised.
    Drift {
        changes: Vec<Change>,
        seen: Time,
    },
    Missed {
        slots: Vec<SlotId>,
    },
    Unpublished {
        slot: SlotId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub config: ConfigId,
    pub measure: Measure,
    pub direction: Direction,
}

/// What the last look at the history found.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Findings {
    /// Of the slots and measures that were looked at.
    pub input: Digest,
    /// The strong alarms whose change still stands.
    pub standing: Vec<Change>,
    /// In the newest slot.
    pub quality: BTreeMap<ConfigId, Fixed>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pages {
    version: Version<1>,
    alerts: Vec<Alert>,
    findings: Option<Findings>,
}

pub struct Book {
    folder: PathBuf,
    pages: Pages,
    _lock: File,
}

impl Cause {
    pub const KINDS: [&str; 3] = ["drift", "missed", "unpublished"];

    pub fn kind(&self) -> &'static str {
        Self::KINDS[match self {
            Self::Drift { .. } => 0,
            Self::Missed { .. } => 1,
            Self::Unpublished { .. } => 2,
        }]
    }
}

impl Book {
    pub fn open(state: &State) -> Result<Self> {
        let folder = state.folder().join(alerts::FOLDER);
        let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).at(&folder)?;
        lock.lock().at(&folder)?;
        let (file, help) =
            (folder.join(FILE), "restore it from a backup, or remove it and get its alerts again");
        let pages = file.exists().then(|| json::load(&file, "a book of alerts", help)).transpose()?;
        Ok(Self { folder, pages: pages.unwrap_or_default(), _lock: lock })
    }

    /// Oldest first.
    pub fn alerts(&self) -> &[Alert] {
        &self.pages.alerts
    }

    pub fn findings(&self) -> Option<&Findings> {
        self.pages.findings.as_ref()
    }

    pub fn set_findings(&mut self, findings: Findings) {
        self.pages.findings = Some(findings);
    }

    pub fn raise(&mut self, title: String, detail: String, cause: Cause) {
        let raised_at = Time::now();
        let id = Digest::of_json(&(&cause, raised_at));
        self.pages.alerts.push(Alert { id, raised_at, title, detail, cause, sent_at: None });
    }

    /// A slot that a wrong clock called missed can still earn an alert of its own.
    pub fn forget_misses(&mut self, is_void: impl Fn(SlotId) -> bool) {
        for alert in &mut self.pages.alerts {
            if let Cause::Missed { slots } = &mut alert.cause {
                slots.retain(|slot| !is_void(*slot));
            }
        }
    }

    /// The positions of the alerts that a webhook should still get.
    pub fn unsent(&self) -> Vec<usize> {
        let is_due =
            |alert: &Alert| alert.sent_at.is_none() && Time::now().0 < alert.raised_at.0 + SEND_WITHIN;
        (0..self.alerts().len()).filter(|position| is_due(&self.alerts()[*position])).collect()
    }

    pub fn mark_sent(&mut self, position: usize) -> Result<()> {
        self.pages.alerts[position].sent_at = Some(Time::now());
        self.save()
    }

    pub fn save(&self) -> Result<()> {
        self.write(FILE, &json::pretty(&self.pages))
    }

    /// Replaces a file beside the book's own.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        durable::write(&self.folder.join(name), text.as_bytes()).at(self.folder.join(name))
    }
}
