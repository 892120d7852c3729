//! Shows a run at work: a live bar on a terminal, plain lines anywhere else.

use std::time::{Duration, Instant};

use aiq_evidence::{Cell, Status};
use aiq_runner::{Event, Progress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::{note, printable};
use crate::tables;

/// How often a log hears from a run in which no cell settles.
const HEARTBEAT: Duration = Duration::from_secs(60);

pub struct Display {
    bar: ProgressBar,
    /// The line for the cell that has just settled, which waits for the totals that include it.
    settled: Option<String>,
    spoke: Instant,
}

impl Display {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {bar:24} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, settled: None, spoke: Instant::now() }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Progress(progress) if self.bar.is_hidden() => {
                let quiet = (self.spoke.elapsed() > HEARTBEAT).then(|| "at work".into());
                if let Some(line) = self.settled.take().or(quiet) {
                    self.say(&format!("{line}  [{}]", totals(progress)));
                }
            }
            Event::Progress(progress) => {
                self.bar.set_length(progress.total as u64);
                self.bar.set_position(progress.done() as u64);
                self.bar.set_message(totals(progress));
            }
            Event::Settled(cell) if self.bar.is_hidden() => self.settled = Some(outcome(cell)),
            Event::Settled(cell) if cell.status != Status::Scored => self.say(&outcome(cell)),
            Event::Settled(_) => {}
            Event::Preflighted { config, refusal: None } => self.say(&format!("{config}: preflight passed")),
            Event::Preflighted { config, refusal: Some(why) } => {
                self.say(&format!("{config}: unsupported: {why}"))
            }
            Event::Held(hold) => self.say(&hold.to_string()),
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
        Some(format!("{}/{} cells", progress.done(), progress.total)),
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
