//! What `aiq run`, `aiq demo` and `aiq show RUN` print.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aiq_evidence::wire::Submission;
use aiq_evidence::{Run, SandboxMode, Shard, Status, Time};
use aiq_measure::{CellReport, Report};
use aiq_runner::{Hold, StoredRun};
use aiq_tasks::text::counted;
use serde::Serialize;

use super::verify::Outcome;
use crate::output::{Verdict, printable};
use crate::tables;

const MOST_REASONS: usize = 10;

#[derive(Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub report: Report,
    sandbox: SandboxMode,
    /// Null unless the run is one shard, whose `configs` count the other shards' cells as missing.
    shard: Option<Shard>,
    /// Null unless the package was replayed.
    pub verification: Option<Outcome>,
    /// Null unless this command handed the package to a gateway.
    pub submission: Option<Submission>,
    /// What keeps cells pending.
    holds: Vec<Hold>,
    /// The earliest reset time that a provider named.
    pub retry_at: Option<Time>,
}

impl RunReport {
    pub fn of(run: &Run, package: Option<PathBuf>, holds: Vec<Hold>) -> Self {
        let retry_at = Hold::retry_at(&holds);
        Self {
            report: Report { package, ..Report::of(run) },
            sandbox: run.plan.sandbox,
            shard: run.plan.shard,
            verification: None,
            submission: None,
            holds,
            retry_at,
        }
    }

    pub fn stored(stored: &StoredRun) -> Self {
        let verification =
            stored.attestation.clone().map(|(attestation, file)| Outcome::attested(attestation.into(), file));
        Self { verification, ..Self::of(&stored.run, stored.package.clone(), Vec::new()) }
    }

    pub fn verdict(&self) -> Verdict {
        let cells = &self.report.cells;
        if self.verification.as_ref().is_some_and(|outcome| !outcome.verified) {
            Verdict::Negative
        } else if self.holds.iter().any(|hold| matches!(hold, Hold::Credentials { .. })) {
            Verdict::BadSetUp
        } else if self.report.package.is_none() {
            Verdict::Pending
        } else if cells.iter().any(|cell| matches!(cell.status, Status::Invalid | Status::Missing)) {
            Verdict::InvalidCells
        } else if cells.iter().all(|cell| cell.status == Status::Unsupported && cell.attempts == 0) {
            Verdict::BadSetUp
        } else {
            Verdict::Done
        }
    }

    pub fn render(&self) -> String {
        let Report { run, class, package, configs, cells, .. } = &self.report;
        let mut lines = reasons(cells);
        lines.extend(self.holds.iter().map(ToString::to_string));
        lines.push(match package {
            Some(package) => format!("Package: {}", package.display()),
            None => {
                let pending = counted(configs.iter().map(|config| config.pending).sum(), "cell");
                let when = self.retry_at.map_or(String::new(), |time| format!(" after {time}"));
                format!("Pending: {pending}. The same `aiq run` command resumes the run{when}.")
            }
        });
        lines.extend(self.verification.as_ref().map(Outcome::render));
        lines.extend(self.submission.as_ref().map(super::runner::submitted));
        let part = |shard| {
            format!(
                "Shard {shard}, of {}. aiq merge joins the shards and ranks.",
                counted(cells.len() as u64, "cell")
            )
        };
        let (table, rest) =
            (self.shard.map_or_else(|| tables::leaderboard(configs), part), printable(&lines.join("\n")));
        format!("Run {run} ({class}, sandbox {})\n\n{}\n\n{rest}", self.sandbox, table.trim_end())
    }
}

/// Why cells ended without a score, with equal reasons counted once.
fn reasons(cells: &[CellReport]) -> Vec<String> {
    let mut groups: BTreeMap<_, Vec<&CellReport>> = BTreeMap::new();
    for cell in cells.iter().filter(|cell| !matches!(cell.status, Status::Scored | Status::Pending)) {
        groups.entry((&cell.config, cell.status.to_string(), &cell.reason)).or_default().push(cell);
    }
    let line = |((config, status, reason), cells): (&(_, _, &Option<String>), &Vec<&CellReport>)| {
        let which =
            if let [only] = cells[..] { only.task.to_string() } else { counted(cells.len() as u64, "cell") };
        format!("{config}, {which}: {status}: {}", reason.as_deref().unwrap_or_default())
    };
    let more = groups.len().checked_sub(MOST_REASONS).filter(|&more| more > 0);
    let more = more.map(|more| format!("… and {more} more; `aiq show RUN CONFIG` lists each cell"));
    groups.iter().take(MOST_REASONS).map(line).chain(more).collect()
}
