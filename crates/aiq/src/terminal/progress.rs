//! Shows a run at work: a live bar on a terminal, plain lines anywhere else.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use aiq_evidence::{Cell, CellStatus};
use aiq_runner::{Progress, RunEvent};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal::output::{note, printable};
use crate::terminal::tables;

/// How often a log hears from a run in which no cell settles.
const HEARTBEAT: Duration = Duration::from_secs(60);

pub struct RunProgress {
    bar: ProgressBar,
    /// The line for the cell that has just settled, which waits for the totals that include it.
    settled: Option<String>,
    spoke: Instant,
}

impl RunProgress {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {bar:24} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, settled: None, spoke: Instant::now() }
    }

    pub fn show(&mut self, event: RunEvent) {
        match event {
            RunEvent::Progress(progress) if self.bar.is_hidden() => {
                let quiet = (self.spoke.elapsed() > HEARTBEAT).then(|| "at work".into());
                if let Some(line) = self.settled.take().or(quiet) {
                    self.say(&format!("{line}  [{}]", totals(progress)));
                }
            }
            RunEvent::Progress(progress) => {
                self.bar.set_length(progress.total as u64);
                self.bar.set_position(progress.done() as u64);
                self.bar.set_message(totals(progress));
            }
            RunEvent::Settled(cell) if self.bar.is_hidden() => self.settled = Some(outcome(cell)),
            RunEvent::Settled(cell) if cell.status != CellStatus::Scored => self.say(&outcome(cell)),
            RunEvent::Settled(_) => {}
            RunEvent::Preflighted { config, refusal: None } => {
                self.say(&format!("{config}: preflight passed"))
            }
            RunEvent::Preflighted { config, refusal: Some(why) } => {
                self.say(&format!("{config}: unsupported: {why}"))
            }
            RunEvent::Held(hold) => self.say(&hold.to_string()),
        }
    }

    fn say(&mut self, line: &str) {
        self.spoke = Instant::now();
        self.bar.suspend(|| note(&printable(line)));
    }
}

fn outcome(cell: &Cell) -> String {
    match cell.score() {
        Some(score) => format!("{}: {score}", cell.key),
        None => format!("{}: {}: {}", cell.key, cell.status, cell.reason.as_deref().unwrap_or_default()),
    }
}

fn totals(progress: &Progress) -> String {
    let parts = [
        Some(match progress.is_open_ended {
            true => format!("{} so far", aiq_files::counted(progress.done(), "cell")),
            false => format!("{}/{} cells", progress.done(), progress.total),
        }),
        (progress.unscored > 0).then(|| format!("{} without a score", progress.unscored)),
        (progress.at_work > 0).then(|| format!("{} at work", progress.at_work)),
        progress
            .tokens
            .map(|tokens| format!("{} tokens", tables::count((tokens.input + tokens.output) as f64))),
        progress.cost.map(|cost| tables::cost([cost.low_usd(), cost.high_usd()])),
        progress.time_left().map(|left| format!("{} left", tables::duration(left.as_millis() as f64))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Counts work that can be long: a bar on a terminal, and a line now and then anywhere else. Short work shows nothing.
pub struct Counter {
    label: String,
    bar: ProgressBar,
    next_line: Mutex<Instant>,
}

impl Counter {
    const FIRST_LINE: Duration = Duration::from_secs(1);
    const BETWEEN_LINES: Duration = Duration::from_secs(5);

    pub fn new(label: impl Into<String>) -> Self {
        let style =
            ProgressStyle::with_template("{msg} {bar:24} {pos}/{len}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { label: label.into(), bar, next_line: Mutex::new(Instant::now() + Self::FIRST_LINE) }
    }

    pub fn for_index() -> Self {
        Self::new("Checking and indexing runs")
    }

    pub fn show(&self, done: usize, total: usize) {
        let mut next_line = self.next_line.lock().expect("no holder panics");
        if Instant::now() < *next_line {
            return;
        }
        if self.bar.is_hidden() {
            note(&format!("{}: {done}/{total}", self.label));
            *next_line = Instant::now() + Self::BETWEEN_LINES;
        } else {
            self.bar.set_message(self.label.clone());
            self.bar.set_length(total as u64);
            self.bar.set_position(done as u64);
        }
    }
}
