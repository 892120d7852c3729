//! What has been tried for a folder of mined tasks, so that mining resumes and never touches a task again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aiq_evidence::{Digest, TaskId, json};
use aiq_files::{FileResult, durable, new_folder};
use fs_err as fs;
use globset::{Glob, GlobSet};
use miette::Result;
use serde::{Deserialize, Serialize};

use super::{Dropped, MiningError};

const FILE: &str = "_mining.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub repository: PathBuf,
    /// The newest commit that is looked at. Only an update moves it.
    pub head: Option<String>,
    /// Where the last update began.
    pub earlier_head: Option<String>,
    pub is_finished: bool,
    pub settings: Settings,
    /// A test that was flaky at one commit is trusted at none.
    pub flaky: BTreeSet<String>,
    pub changes: Vec<Tried>,
}

/// They hold for every later start that does not give them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub setup: Option<String>,
    pub test: Option<String>,
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tried {
    pub commit: String,
    pub title: String,
    pub task: TaskId,
    pub fingerprint: Option<Digest>,
    /// Null if it became that task.
    pub dropped: Option<Dropped>,
}

impl Ledger {
    pub fn exists(out: &Path) -> bool {
        out.join(FILE).exists()
    }

    /// The folder is this process's own while the lock lasts.
    pub fn open(out: &Path) -> Result<(Self, fs::File)> {
        let file = out.join(FILE);
        if !file.exists() {
            new_folder::create(out, |staging| {
                new_folder::write(staging, [(FILE, "{}"), (".gitignore", "*\n")])
            })?;
        }
        let lock = fs::File::open(out).or_report()?;
        lock.try_lock().map_err(|_| MiningError::InUse(out.into()))?;
        let ledger = serde_json::from_slice(&fs::read(&file).or_report()?);
        Ok((ledger.map_err(|source| MiningError::BadLedger { file, source })?, lock))
    }

    pub fn save(&self, out: &Path) -> Result<()> {
        durable::write(&out.join(FILE), json::pretty(self).as_bytes()).at(out.join(FILE))
    }

    pub fn tried(&self, commit: &str) -> Option<&Tried> {
        self.changes.iter().find(|it| it.commit == commit)
    }

    pub fn drop_task(&mut self, task: &TaskId, dropped: Dropped) {
        self.changes
            .iter_mut()
            .filter(|it| it.task == *task)
            .for_each(|it| it.dropped = Some(dropped.clone()));
    }
}

impl Settings {
    /// As in `.gitignore`, a name without a slash matches in any folder.
    pub(super) fn exclusions(&self) -> Result<GlobSet> {
        let glob = |typed: &String| {
            let typed = typed.trim_start_matches("./").trim_end_matches('/');
            Glob::new(&if typed.contains('/') {
                typed.trim_start_matches('/').into()
            } else {
                format!("**/{typed}")
            })
        };
        let globs = self.exclude.iter().map(glob).collect::<Result<Vec<_>, _>>();
        Ok(globs.and_then(GlobSet::new).map_err(MiningError::BadExclusion)?)
    }

    pub fn over(&self, earlier: &Self) -> Self {
        Self {
            setup: self.setup.clone().or(earlier.setup.clone()),
            test: self.test.clone().or(earlier.test.clone()),
            exclude: BTreeSet::from_iter(self.exclude.iter().chain(&earlier.exclude).cloned())
                .into_iter()
                .collect(),
        }
    }
}
