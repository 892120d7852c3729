//! `aiq status`

use std::collections::HashMap;
use std::path::PathBuf;

use aiq_evidence::{CellStatus, Class, RunId, SlotId, Time};
use aiq_files::counted;
use aiq_observer::{Overview, SlotLine, SlotState};
use aiq_project::history::{History, IndexedRun, RunEvidence, RunIndex};
use aiq_project::{Project, RunFolder, RunMark, StoredRun};
use clap::Args;
use miette::Result;
use serde::Serialize;

use crate::arguments::{ProjectChoice, read_index};
use crate::terminal::output::{self, ExitStatus, Output, note, printable};

/// A week of the usual schedule. Older runs and slots are shown while they need attention.
const RECENT: usize = 14;

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Serialize)]
struct StatusReport {
    runs: Vec<RunLine>,
    history: HistoryLine,
    #[serde(flatten)]
    schedule: Option<Overview>,
}

#[derive(Serialize)]
struct HistoryLine {
    /// How many runs count in it, imported ones included.
    runs: usize,
    /// What is left out, and why.
    notes: Vec<String>,
}

#[derive(Serialize)]
struct RunLine {
    run: RunId,
    state: RunState,
    #[serde(flatten)]
    counts: RunCounts,
    package: Option<PathBuf>,
    /// The run that bought its answers, if that is another.
    source: Option<RunId>,
    /// Why the run is pending, rejected, disputed or unreadable.
    reason: Option<String>,
}

#[derive(Default, Serialize)]
struct RunCounts {
    class: Option<Class>,
    slot: Option<SlotId>,
    started_at: Option<Time>,
    cells: Option<usize>,
    scored: Option<usize>,
    invalid: Option<usize>,
    pending: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum RunState {
    Running,
    Pending,
    SetAside,
    Expired,
    Signed,
    Verified,
    Rejected,
    Damaged,
    Forgotten,
}

impl Status {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        let project = self.project.open()?;
        let index = read_index(&project)?;
        let runs = run_lines(&project, &index)?;
        let history = match History::of(&project, &index)? {
            Ok(history) => HistoryLine { runs: history.runs.len(), notes: history.notes },
            Err(notes) => HistoryLine { runs: 0, notes },
        };
        let schedule =
            Overview::of(&project).inspect_err(|error| note(&printable(&format!("warning: {error:#}")))).ok();
        output.print(
            &StatusReport { runs, history, schedule },
            |StatusReport { runs, history, schedule }| {
                render(runs, history) + &schedule.as_ref().map(render_slots).unwrap_or_default()
            },
        );
        Ok(ExitStatus::Done)
    }
}

fn run_lines(project: &Project, index: &RunIndex) -> Result<Vec<RunLine>> {
    let reader = project.reader()?;
    let finished: HashMap<_, _> =
        index.runs.iter().filter(|run| !run.listed.is_imported()).map(|run| (&run.listed.id, run)).collect();
    let line = |folder: &RunFolder| {
        let mut line = match finished.get(&folder.id) {
            Some(run) => RunLine::finished(folder, run),
            None => reader
                .read_trusted(folder)
                .map_or_else(|error| RunLine::damaged(folder, &error), |run| RunLine::unfinished(&run)),
        };
        if project.state.is_forgotten(&folder.id)
            || finished.get(&folder.id).is_some_and(|run| run.is_forgotten)
        {
            line.state = RunState::Forgotten;
            line.reason = None;
        }
        line
    };
    Ok(project.state.run_folders()?.iter().map(line).collect())
}

impl RunLine {
    fn finished(folder: &RunFolder, IndexedRun { listed, .. }: &IndexedRun) -> Self {
        Self {
            run: folder.id.clone(),
            state: match &listed.evidence {
                RunEvidence::Signed { rejection: Some(_), .. } => RunState::Rejected,
                RunEvidence::Signed { attestation: Some(_), .. } => RunState::Verified,
                _ => RunState::Signed,
            },
            counts: RunCounts {
                class: Some(listed.class),
                slot: listed.slot,
                started_at: Some(listed.started_at),
                cells: Some(listed.planned_cells),
                scored: Some(listed.scored_cells),
                invalid: Some(listed.invalid_cells),
                pending: Some(0),
            },
            package: Some(folder.package()),
            source: listed.source.clone(),
            reason: listed.rejection().map(Into::into).or((listed.disputed_cells > 0).then(|| {
                format!(
                    "not verified, since replay gave another score: {}",
                    counted(listed.disputed_cells, "disputed cell")
                )
            })),
        }
    }

    /// It may have been signed since the index was read.
    fn unfinished(stored: &StoredRun) -> Self {
        let run = &stored.run;
        let waiting = run.cells.iter().filter(|cell| cell.status == CellStatus::Pending);
        let latest =
            waiting.clone().max_by_key(|cell| cell.attempts.last().map(|attempt| attempt.started_at));
        Self {
            run: run.id.clone(),
            state: match stored.package {
                Some(_) => RunState::Signed,
                None if stored.is_running => RunState::Running,
                None if stored.is(RunMark::Expired) => RunState::Expired,
                None if stored.is(RunMark::SetAside) => RunState::SetAside,
                None => RunState::Pending,
            },
            counts: RunCounts {
                class: Some(run.plan.class),
                slot: run.plan.slot,
                started_at: Some(run.started_at),
                cells: Some(run.size()),
                scored: Some(run.count(CellStatus::Scored)),
                invalid: Some(run.count(CellStatus::Invalid)),
                pending: Some(run.size().saturating_sub(run.cells.len()) + waiting.count()),
            },
            package: stored.package.as_ref().map(|package| package.path.clone()),
            source: None,
            reason: latest.and_then(|cell| cell.reason.clone()),
        }
    }

    fn damaged(folder: &RunFolder, error: &miette::Report) -> Self {
        let help = error.help().map(|help| format!("; {help}")).unwrap_or_default();
        Self {
            run: folder.id.clone(),
            state: RunState::Damaged,
            counts: RunCounts::default(),
            package: None,
            source: None,
            reason: Some(format!("{error:#}{help}")),
        }
    }

    fn row(&self) -> Vec<String> {
        let RunCounts { class, cells, scored, invalid, pending, .. } = self.counts;
        let state = serde_json::json!(self.state).as_str().unwrap_or_default().replace('_', " ");
        let counts = [cells, scored, invalid, pending]
            .map(|count| count.map_or("-".into(), |count| count.to_string()));
        let class = class.map_or("-".into(), |class| class.to_string());
        let source = self.source.iter().map(|source| format!("grades the answers of {source}"));
        [self.run.to_string(), class, state].into_iter().chain(counts).chain(source).collect()
    }
}

fn render(lines: &[RunLine], history: &HistoryLine) -> String {
    let (older, recent) = lines.split_at(lines.len().saturating_sub(RECENT));
    let needs_attention =
        |line: &&RunLine| matches!(line.state, RunState::Running | RunState::Pending | RunState::Damaged);
    let shown: Vec<_> = older.iter().filter(needs_attention).chain(recent).collect();
    let headings = ["run", "class", "state", ">cells", ">scored", ">invalid", ">pending", ""];
    let table = match lines {
        [] if history.runs > 0 => "The project has only imported runs.\n".into(),
        [] => "There are no runs yet. Try aiq demo, or aiq init and then aiq run.\n".into(),
        _ => output::table(&headings, shown.iter().map(|line| line.row())),
    };

    let mut text: Vec<_> =
        shown.iter().filter_map(|line| Some(format!("{}: {}", line.run, line.reason.as_ref()?))).collect();
    if shown.len() < lines.len() {
        text.push(format!("--json also lists {}.", counted(lines.len() - shown.len(), "older run")));
    }
    if history.runs > 0 {
        text.push(format!("The history pools {}.", counted(history.runs, "run")));
    }
    let is_told =
        |note: &&String| shown.iter().any(|line| line.reason.is_some() && note.contains(line.run.as_str()));
    text.extend(history.notes.iter().filter(|note| !is_told(note)).map(|note| format!("note: {note}")));
    format!("{table}\n{}", printable(&text.join("\n"))).trim_end().into()
}

fn render_slots(Overview { slots, next_slot, locked, .. }: &Overview) -> String {
    if slots.is_empty() {
        return format!("\n\nNo slot has been taken. The next is {next_slot}, for aiq run --slot due.");
    }
    let (older, recent) = slots.split_at(slots.len().saturating_sub(RECENT));
    let is_open = |line: &&SlotLine| line.tracks().any(|status| !status.state.is_final());
    let shown: Vec<_> = older.iter().filter(is_open).chain(recent).collect();
    let row = |line: &&SlotLine| {
        let states =
            [&line.score, &line.speed].map(|it| it.as_ref().map_or("-".into(), |it| it.state.to_string()));
        let run = line.score.as_ref().and_then(|it| it.run.as_ref()).map_or("-".into(), ToString::to_string);
        [line.slot.to_string()].into_iter().chain(states).chain([run]).collect()
    };
    let explained = shown
        .iter()
        .flat_map(|line| line.tracks())
        .filter(|it| it.reason.is_some() && it.state != SlotState::Missed);
    format!(
        "\n\n{}\n{}The next slot is {next_slot}.{}",
        output::table(&["slot", "score", "speed", "run"], shown.iter().map(row)),
        printable(&explained.map(|status| format!("{status}\n")).collect::<String>()),
        if *locked { " A scheduled run is at work." } else { "" }
    )
}
