//! What `aiq run`, `aiq demo` and `aiq show RUN` print.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aiq_evidence::wire::Submission;
use aiq_evidence::{CellStatus, Run, SandboxMode, Shard, SourceRun, Time};
use aiq_files::counted;
use aiq_measure::{CellReport, ConfigReport, DEFAULT_MARGIN, Recommendation, Report};
use aiq_project::StoredRun;
use aiq_runner::HoldReason;
use serde::Serialize;

use crate::running::replay::Verification;
use crate::terminal::output::{ExitStatus, printable};
use crate::terminal::{recommendation, tables};

const MOST_REASONS: usize = 10;

#[derive(Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub report: Report,
    sandbox: SandboxMode,
    /// Null unless the run is one shard, whose `configs` count the other shards' cells as missing.
    shard: Option<Shard>,
    #[serde(skip)]
    is_open_ended: bool,
    /// Null unless the run bought nothing, and grades the answers of this other.
    source: Option<SourceRun>,
    /// After `--fill`, `--focus` or `--until-decided`, the configurations over the whole history, which the run alone says little about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<Vec<ConfigReport>>,
    pub recommendation: Recommendation,
    /// How many runs that rests on, where it is of the whole history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history_runs: Option<usize>,
    /// Null unless the package was replayed.
    pub verification: Option<Verification>,
    /// Null unless this command handed the package to a gateway.
    pub submission: Option<Submission>,
    /// What keeps cells pending.
    holds: Vec<HoldReason>,
    /// The earliest reset time that a provider named.
    pub retry_at: Option<Time>,
}

impl RunReport {
    pub fn of(run: &Run, package: Option<PathBuf>, holds: Vec<HoldReason>) -> Self {
        Self::with_margin(run, package, holds, DEFAULT_MARGIN)
    }

    pub fn with_margin(run: &Run, package: Option<PathBuf>, holds: Vec<HoldReason>, margin: f64) -> Self {
        let retry_at = HoldReason::retry_at(&holds);
        Self {
            report: Report { package, ..Report::of(run) },
            sandbox: run.plan.sandbox,
            shard: run.plan.shard,
            is_open_ended: run.plan.until_decided.is_some(),
            source: run.source.clone(),
            history: None,
            recommendation: Recommendation::of_run(run, margin),
            history_runs: None,
            verification: None,
            submission: None,
            holds,
            retry_at,
        }
    }

    pub fn stored(stored: &StoredRun) -> Self {
        let package = stored.package.as_ref();
        let verification = package.and_then(Verification::stored);
        Self {
            verification,
            ..Self::of(&stored.run, package.map(|package| package.path.clone()), Vec::new())
        }
    }

    pub fn exit_status(&self) -> ExitStatus {
        let cells = &self.report.cells;
        if self.verification.as_ref().is_some_and(|outcome| !outcome.verified) {
            ExitStatus::Negative
        } else if self.holds.iter().any(|hold| matches!(hold, HoldReason::Credentials { .. })) {
            ExitStatus::BadSetUp
        } else if self.report.package.is_none() {
            ExitStatus::Pending
        } else if cells.iter().any(|cell| matches!(cell.status, CellStatus::Invalid | CellStatus::Missing)) {
            ExitStatus::InvalidCells
        } else if cells.iter().all(|cell| cell.status == CellStatus::Unsupported && cell.attempts == 0) {
            ExitStatus::BadSetUp
        } else {
            ExitStatus::Done
        }
    }

    pub fn render(&self) -> String {
        let Report { run, class, package, configs, cells, .. } = &self.report;
        let mut lines = reasons(cells);
        lines.extend(
            self.source.iter().map(|source| {
                format!("These are the answers of run {}, graded with later checks.", source.run)
            }),
        );
        lines.extend(self.holds.iter().map(ToString::to_string));
        lines.push(match package {
            Some(package) => format!("Package: {}", package.display()),
            None => {
                let pending = counted(configs.iter().map(|config| config.pending).sum::<u64>(), "cell");
                let when = self.retry_at.map_or(String::new(), |time| format!(" after {time}"));
                let keep = self
                    .is_open_ended
                    .then(|| format!("\nTo end it here and add its cells to the history: aiq regrade {run}"));
                format!(
                    "Pending: {pending}. The same command, with the same options, resumes the run{when}.{}",
                    keep.unwrap_or_default()
                )
            }
        });
        lines.extend(self.verification.as_ref().map(Verification::render));
        lines.extend(self.submission.as_ref().map(submitted));
        let part = |shard| {
            format!(
                "Shard {shard}, of {}. aiq merge joins the shards and ranks.",
                counted(cells.len(), "cell")
            )
        };
        let table = match (self.shard, &self.history) {
            (Some(shard), _) => part(shard),
            (None, Some(history)) => format!(
                "With its {}, the history reads:\n\n{}",
                counted(cells.len(), "cell"),
                tables::leaderboard(history)
            ),
            (None, None) => tables::leaderboard(configs),
        };
        let advice = match (recommendation::text(&self.recommendation), self.history_runs) {
            (text, _) if text.is_empty() || self.shard.is_some() => String::new(),
            (text, Some(runs)) => format!("Over the history's {runs} runs:\n{text}\n"),
            (text, None) => text + "\n",
        };
        let rest = printable(&lines.join("\n"));
        format!("Run {run} ({class}, sandbox {})\n\n{}\n\n{advice}{rest}", self.sandbox, table.trim_end())
    }
}

/// Why cells ended without a score, or models stopped early, with equal reasons counted once.
fn reasons(cells: &[CellReport]) -> Vec<String> {
    let mut groups: BTreeMap<_, Vec<&CellReport>> = BTreeMap::new();
    for cell in cells.iter().filter(|cell| cell.status != CellStatus::Pending && cell.reason.is_some()) {
        groups.entry((&cell.config, cell.status.to_string(), &cell.reason)).or_default().push(cell);
    }
    let line = |((config, status, reason), cells): (&(_, _, &Option<String>), &Vec<&CellReport>)| {
        let which = if let [only] = cells[..] { only.task.to_string() } else { counted(cells.len(), "cell") };
        format!("{config}, {which}: {status}: {}", reason.as_deref().unwrap_or_default())
    };
    let more = groups.len().checked_sub(MOST_REASONS).filter(|&more| more > 0);
    let more = more.map(|more| format!("… and {more} more; `aiq show RUN CONFIG` lists each cell"));
    groups.iter().take(MOST_REASONS).map(line).chain(more).collect()
}

pub fn submitted(submission: &Submission) -> String {
    let Submission { run, package, state, artifacts, .. } = submission;
    printable(&format!(
        "The gateway holds run {run} as {state}: package {}, {}.",
        package.short(),
        counted(*artifacts, "artifact")
    ))
}
