//! What a start of the miner kept and dropped.

use std::path::{Path, PathBuf};

use aiq_evidence::TaskId;
use aiq_tasks::Source;
use serde::Serialize;

use super::draft::{Definition, read_lists};
use super::secrets::Secret;
use super::{Dropped, Reason};

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub repository: PathBuf,
    pub head: String,
    /// How many were looked at.
    pub commits: usize,
    /// How many of those, with branches and runs as one, touch source and tests.
    pub changes: usize,
    /// All that the folder holds.
    pub tasks: Vec<MinedTask>,
    pub dropped: Vec<DroppedChange>,
    /// Changes that the limit left untried.
    pub untried: usize,
    /// Proved tasks that wait for their writer.
    pub unwritten: Vec<TaskId>,
    pub secrets: Vec<Secret>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct MinedTask {
    pub id: TaskId,
    pub is_new: bool,
    pub domain: String,
    pub level: usize,
    #[serde(flatten)]
    pub source: Source,
    /// How many tests must come to pass, and how many must keep passing.
    pub fixed: usize,
    pub kept: usize,
}

#[derive(Debug, Serialize)]
pub struct DroppedChange {
    pub commit: String,
    pub title: String,
    pub reason: Reason,
    pub cause: &'static str,
    pub detail: Option<String>,
    pub next_step: Option<&'static str>,
}

impl MinedTask {
    /// Null for a task that the user has removed or rewritten.
    pub(super) fn read(out: &Path, id: &TaskId, is_new: bool) -> Option<Self> {
        let folder = out.join(id.as_str());
        let Definition { domain, level, source, .. } = Definition::read(&folder).ok()?;
        let [fixed, kept] = read_lists(&folder).map(|tests| tests.len());
        Some(Self { id: id.clone(), is_new, domain, level, source, fixed, kept })
    }
}

impl DroppedChange {
    pub(super) fn new(commit: &str, title: &str, Dropped { reason, detail }: Dropped) -> Self {
        Self {
            commit: commit.into(),
            title: title.into(),
            reason,
            cause: reason.cause(),
            detail,
            next_step: reason.next_step(),
        }
    }
}
