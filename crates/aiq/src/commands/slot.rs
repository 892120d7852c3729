//! `aiq run --slot`

use std::path::Path;

use aiq_evidence::SlotId;
use aiq_observer::{Alert, Ending, Options, Phase, Settings, Status, Target, Wake};
use aiq_runner::{Project, SlotRun};
use miette::Result;
use serde::Serialize;

use super::run_report::RunReport;
use crate::output::{Output, Verdict, note, printable};

#[derive(Serialize)]
struct SlotReport {
    /// Absent while the slot has no run. One that is no score has no `configs`.
    #[serde(flatten)]
    run: Option<RunReport>,
    slot: SlotId,
    /// Whether another scheduled run held the lock, so that this one started nothing.
    locked: bool,
    score: Option<Status>,
    speed: Option<Status>,
    alerts: Vec<Alert>,
}

pub fn wake(
    file: &Path,
    project: Project,
    target: Target,
    options: Options,
    output: Output,
) -> Result<Verdict> {
    let (settings, state) = (Settings::read(file)?, project.state.clone());
    settings.release.iter().try_for_each(|pin| pin.hand_over())?;
    let woke = Wake::new(project, settings, target, options, &|line| note(&printable(line)))?.run()?;
    let score = woke.score.as_ref();
    let found =
        score.filter(|it| it.run.is_some() && !woke.was_locked).map(|it| SlotRun::find(&state, it.slot));
    let mut run = found.transpose()?.flatten().map(|run| RunReport::stored(&run.stored));
    if let Some(run) = &mut run {
        run.retry_at = score.and_then(|status| status.until);
        if score.is_some_and(|status| matches!(status.state, Phase::Unpublished | Phase::Expired)) {
            run.report.configs.clear();
        }
    }
    let (slot, locked) = (woke.slot, woke.was_locked);
    output.print(
        &SlotReport { run, slot, locked, score: woke.score, speed: woke.speed, alerts: woke.alerts },
        render,
    );
    Ok(match woke.ending {
        Ending::Done => Verdict::Done,
        Ending::Refused => Verdict::Negative,
        Ending::Failed => Verdict::BadSetUp,
        Ending::Withheld => Verdict::InvalidCells,
        Ending::Pending => Verdict::Pending,
    })
}

fn render(report: &SlotReport) -> String {
    if report.locked {
        return "Another scheduled run holds the lock, so this one started nothing.".into();
    }
    let is_score =
        report.score.as_ref().is_some_and(|it| matches!(it.state, Phase::Verified | Phase::Published));
    let run = report.run.as_ref().filter(|_| is_score).map(RunReport::render);
    let tracks = [&report.score, &report.speed].into_iter().flatten().map(|it| printable(&it.to_string()));
    run.into_iter().chain(tracks).collect::<Vec<_>>().join("\n")
}
