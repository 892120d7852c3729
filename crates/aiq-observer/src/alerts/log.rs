//! Every alert that was raised, and whether it was sent.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use aiq_evidence::json::{self, Version};
use aiq_evidence::{ConfigId, Digest, Fixed, SlotId, Time};
use aiq_files::{FileResult, durable};
use aiq_measure::{Direction, Measure};
use aiq_project::{StateFolder, clock};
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
    pub cause: AlertCause,
    pub sent_at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum AlertCause {
    /// `seen` is the time of the newest run when it was raised.
    Drift {
        changes: Vec<DriftChange>,
        seen: Time,
    },
    /// The models that now answer the configuration.
    ServedModel {
        config: ConfigId,
        model: String,
    },
    Missed {
        slots: Vec<SlotId>,
    },
    Unpublished {
        slot: SlotId,
    },
    /// The slot counts, without the cells that it lost.
    Incomplete {
        slot: SlotId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DriftChange {
    pub config: ConfigId,
    pub measure: Measure,
    pub direction: Direction,
}

/// What the last look at the history found.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DriftFindings {
    /// Of the slots and measures that were looked at.
    pub input: Digest,
    /// The strong alarms whose change still stands.
    pub standing: Vec<DriftChange>,
    /// In the newest slot.
    pub quality: BTreeMap<ConfigId, Fixed>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredLog {
    version: Version<1>,
    alerts: Vec<Alert>,
    findings: Option<DriftFindings>,
}

pub struct AlertLog {
    folder: PathBuf,
    stored: StoredLog,
    _lock: File,
}

impl AlertCause {
    pub const KINDS: [&str; 5] = ["drift", "missed", "unpublished", "incomplete", "served_model"];

    pub fn kind(&self) -> &'static str {
        Self::KINDS[match self {
            Self::Drift { .. } => 0,
            Self::Missed { .. } => 1,
            Self::Unpublished { .. } => 2,
            Self::Incomplete { .. } => 3,
            Self::ServedModel { .. } => 4,
        }]
    }
}

impl AlertLog {
    pub fn open(state: &StateFolder) -> Result<Self> {
        let folder = state.alerts_folder();
        let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).at(&folder)?;
        lock.lock().at(&folder)?;
        let file = folder.join(FILE);
        let help = "restore it from a backup, or remove it and get its alerts again";
        let stored = file.exists().then(|| json::load(&file, "a log of alerts", help)).transpose()?;
        Ok(Self { folder, stored: stored.unwrap_or_default(), _lock: lock })
    }

    /// Oldest first.
    pub fn alerts(&self) -> &[Alert] {
        &self.stored.alerts
    }

    pub fn findings(&self) -> Option<&DriftFindings> {
        self.stored.findings.as_ref()
    }

    pub fn set_findings(&mut self, findings: DriftFindings) {
        self.stored.findings = Some(findings);
    }

    pub fn raise(&mut self, title: String, detail: String, cause: AlertCause) {
        let raised_at = clock::now();
        let id = Digest::of_json(&(&cause, raised_at));
        self.stored.alerts.push(Alert { id, raised_at, title, detail, cause, sent_at: None });
    }

    /// A slot that a wrong clock called missed can still earn an alert of its own.
    pub fn forget_misses(&mut self, is_void: impl Fn(SlotId) -> bool) {
        for alert in &mut self.stored.alerts {
            if let AlertCause::Missed { slots } = &mut alert.cause {
                slots.retain(|slot| !is_void(*slot));
            }
        }
    }

    /// The positions of the alerts that a webhook should still get.
    pub fn unsent(&self) -> Vec<usize> {
        let is_due =
            |alert: &Alert| alert.sent_at.is_none() && clock::now().0 < alert.raised_at.0 + SEND_WITHIN;
        (0..self.alerts().len()).filter(|position| is_due(&self.alerts()[*position])).collect()
    }

    pub fn mark_sent(&mut self, position: usize) -> Result<()> {
        self.stored.alerts[position].sent_at = Some(clock::now());
        self.save()
    }

    pub fn save(&self) -> Result<()> {
        let file = self.folder.join(FILE);
        durable::write(&file, json::pretty(&self.stored).as_bytes()).at(&file)
    }
}
