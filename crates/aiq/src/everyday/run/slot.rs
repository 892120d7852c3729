//! `aiq run --slot`

use aiq_evidence::SlotId;
use aiq_measure::Recommendation;
use aiq_observer::release::FrozenRelease;
use aiq_observer::{Alert, SlotOutcome, SlotState, SlotStatus, Target, Wake, WakeOptions};
use aiq_project::Project;
use aiq_runner::SlotRun;
use miette::Result;
use serde::Serialize;

use crate::arguments::DecisionChoice;
use crate::running::report::RunReport;
use crate::terminal::output::{ExitStatus, Output, note, printable};

#[derive(Serialize)]
struct SlotReport {
    /// Absent while the slot has no run. One that is no score has no `configs`.
    #[serde(flatten)]
    run: Option<RunReport>,
    slot: SlotId,
    /// Whether another scheduled run held the lock, so that this one started nothing.
    locked: bool,
    score: Option<SlotStatus>,
    speed: Option<SlotStatus>,
    alerts: Vec<Alert>,
}

pub fn wake(
    project: &Project,
    target: Target,
    options: WakeOptions,
    decision: DecisionChoice,
    output: Output,
) -> Result<ExitStatus> {
    FrozenRelease::pinned_by(project).iter().try_for_each(FrozenRelease::hand_over)?;
    let report = Wake::new(project.clone(), target, options, &|line| note(&printable(line)))?.run()?;
    if report.outcome != SlotOutcome::Failed {
        project.require_no_mistakes()?;
    }
    let score = report.score.as_ref();
    let found =
        score.filter(|it| it.run.is_some() && !report.was_locked).map(|it| SlotRun::find(project, it.slot));
    let mut run = found.transpose()?.flatten().map(|SlotRun { stored, .. }| {
        let mut report = RunReport::stored(&stored);
        report.recommendation = Recommendation::of_run(&stored.run, decision.margin);
        report.consult_history(project, &stored.run.plan, false, decision.margin);
        report
    });
    if let Some(run) = &mut run {
        run.retry_at = score.and_then(|status| status.until);
        if score.is_some_and(|status| matches!(status.state, SlotState::Unpublished | SlotState::Expired)) {
            run.report.configs.clear();
        }
    }
    let advice = run.as_ref().map(|run| run.recommendation.clone());
    let slot = report.slot;
    let locked = report.was_locked;
    output.print(
        &SlotReport { run, slot, locked, score: report.score, speed: report.speed, alerts: report.alerts },
        render,
    );
    let status = match report.outcome {
        SlotOutcome::Done => ExitStatus::Done,
        SlotOutcome::Refused => ExitStatus::Negative,
        SlotOutcome::Failed => ExitStatus::BadSetUp,
        SlotOutcome::LostCells => ExitStatus::InvalidCells,
        SlotOutcome::Pending => ExitStatus::Pending,
    };
    Ok(decision.exit_status(status, advice.as_ref()))
}

fn render(report: &SlotReport) -> String {
    if report.locked {
        return "Another scheduled run holds the lock, so this one started nothing.".into();
    }
    let is_score = report
        .score
        .as_ref()
        .is_some_and(|it| matches!(it.state, SlotState::Verified | SlotState::Published));
    let run = report.run.as_ref().filter(|_| is_score).map(RunReport::render);
    let tracks = [&report.score, &report.speed].into_iter().flatten().map(|it| printable(&it.to_string()));
    run.into_iter().chain(tracks).collect::<Vec<_>>().join("\n")
}
