//! `aiq status`

use std::path::PathBuf;

use aiq_evidence::{self as evidence, Class, SlotId, Time};
use aiq_observer::{Overview, Phase, SlotLine};
use aiq_runner::StoredRun;
use aiq_tasks::text::counted;
use clap::Args;
use miette::Result;
use serde::Serialize;

use super::ProjectChoice;
use crate::output::{self, Output, Verdict, note, printable};

/// A week of the usual schedule. Older runs and slots are shown while they have work left.
const RECENT: usize = 14;

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Serialize)]
struct Report {
    runs: Vec<Line>,
    #[serde(flatten)]
    schedule: Option<Overview>,
}

#[derive(Default, Serialize)]
struct Line {
    run: String,
    /// `running`, `pending`, `expired`, `signed`, `verified` or `damaged`.
    state: &'static str,
    class: Option<Class>,
    slot: Option<SlotId>,
    started_at: Option<Time>,
    cells: Option<usize>,
    scored: Option<usize>,
    invalid: Option<usize>,
    pending: Option<usize>,
    package: Option<PathBuf>,
    /// Why the run is pending or cannot be read.
    reason: Option<String>,
}

impl Status {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let state = self.project.state();
        let (left_out, runs) = state.recent_runs(if output == Output::Json { usize::MAX } else { RECENT })?;
        let lines: Vec<Line> = runs.map(|(id, stored)| Line::of(id, stored)).collect();
        let schedule = Overview::of(&self.project.lenient());
        let schedule = schedule.inspect_err(|error| note(&printable(&format!("warning: {error:#}")))).ok();
        output.print(&Report { runs: lines, schedule }, |Report { runs, schedule }| {
            let more = (left_out > 0)
                .then(|| format!("\n--json also lists {}.", counted(left_out as u64, "older run")));
            render(runs).trim_end().to_owned()
                + &more.unwrap_or_default()
                + &schedule.as_ref().map(render_slots).unwrap_or_default()
        });
        Ok(Verdict::Done)
    }
}

impl Line {
    fn of(id: String, stored: Result<StoredRun>) -> Self {
        let StoredRun { run, package, attestation, is_running, is_expired, .. } = match stored {
            Ok(stored) => stored,
            Err(error) => {
                return Self {
                    run: id,
                    state: "damaged",
                    reason: Some(format!("{error:#}")),
                    ..Self::default()
                };
            }
        };
        let waiting = run.cells.iter().filter(|cell| cell.status == evidence::Status::Pending);
        let latest =
            waiting.clone().max_by_key(|cell| cell.attempts.last().map(|attempt| attempt.started_at));
        Self {
            run: id,
            state: match (&package, attestation) {
                (None, _) if is_running => "running",
                (None, _) if is_expired => "expired",
                (None, _) => "pending",
                (Some(_), None) => "signed",
                (Some(_), Some(_)) => "verified",
            },
            class: Some(run.plan.class),
            slot: run.plan.slot,
            started_at: Some(run.started_at),
            cells: Some(run.plan.size()),
            scored: Some(run.count(evidence::Status::Scored)),
            invalid: Some(run.count(evidence::Status::Invalid)),
            pending: Some(run.plan.size().saturating_sub(run.cells.len()) + waiting.count()),
            package,
            reason: latest.and_then(|cell| cell.reason.clone()),
        }
    }
}

fn render(lines: &[Line]) -> String {
    if lines.is_empty() {
        return "There are no runs yet. Try aiq demo, or aiq init and then aiq run.".into();
    }
    let row = |line: &Line| {
        let class = line.class.map_or("-".into(), |class| class.to_string());
        let counts = [line.cells, line.scored, line.invalid, line.pending]
            .map(|it| it.map_or("-".into(), |n| n.to_string()));
        [line.run.clone(), class, line.state.into()].into_iter().chain(counts).collect()
    };
    let table = output::table(
        &["run", "class", "state", ">cells", ">scored", ">invalid", ">pending"],
        lines.iter().map(row),
    );
    let reasons = lines.iter().filter_map(|line| Some(format!("\n{}: {}", line.run, line.reason.as_ref()?)));
    table + &printable(&reasons.collect::<String>())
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
        .filter(|it| it.reason.is_some() && it.state != Phase::Missed);
    format!(
        "\n\n{}\n{}The next slot is {next_slot}.{}",
        output::table(&["slot", "score", "speed", "run"], shown.iter().map(row)),
        printable(&explained.map(|status| format!("{status}\n")).collect::<String>()),
        if *locked { " A scheduled run is at work." } else { "" }
    )
}
