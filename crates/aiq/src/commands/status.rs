//! `aiq status`

use std::path::PathBuf;

use aiq_evidence::{self as evidence, Class, Time};
use aiq_runner::StoredRun;
use clap::Args;
use miette::Result;
use serde::Serialize;
use serde_json::json;

use super::ProjectChoice;
use crate::output::{self, Output, Verdict};

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Default, Serialize)]
struct Line {
    run: String,
    /// `running`, `pending`, `signed`, `verified` or `damaged`.
    state: &'static str,
    class: Option<Class>,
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
        let lines: Vec<Line> =
            self.project.state().runs()?.map(|(id, stored)| Line::of(id, stored)).collect();
        output.print(&json!({"runs": lines}), |_| render(&lines));
        Ok(Verdict::Done)
    }
}

impl Line {
    fn of(id: String, stored: Result<StoredRun>) -> Self {
        let StoredRun { run, package, attestation, is_running, .. } = match stored {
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
                (None, _) => "pending",
                (Some(_), None) => "signed",
                (Some(_), Some(_)) => "verified",
            },
            class: Some(run.plan.class),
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
    table + &output::printable(&reasons.collect::<String>())
}
