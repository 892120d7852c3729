//! `aiq run --dry-run` and `aiq runner matrix`

use aiq_evidence::{Configuration, Digest, Plan, RunId};
use aiq_runner::{Planned, Project, Resumable, SlotRun};
use aiq_tasks::text::counted;
use miette::Result;
use serde::Serialize;

use crate::output::{self, Output, Verdict};

#[derive(Serialize)]
struct DryRun<'a> {
    dry_run: bool,
    plan_digest: Digest,
    #[serde(flatten)]
    plan: &'a Plan,
    cells: usize,
    /// The unfinished run that the command would resume.
    resumes: Option<RunId>,
    /// Cells that would be bought.
    unbought: usize,
}

pub fn print(planned: &Planned, output: Output) -> Result<Verdict> {
    let (plan, state) = (&planned.plan, &planned.project.state);
    let resumable = Resumable::find(state, plan)?;
    let resumed = match plan.slot {
        Some(slot) => SlotRun::find(state, slot)?.map(|run| run.stored),
        None => resumable.same_plan.as_ref().map(|id| state.find(id.as_str())).transpose()?,
    };
    if let Some(notice) = changed_plan(&resumable) {
        output::note(&notice);
    }
    let (cells, unbought) = (plan.size(), resumed.as_ref().map_or(plan.size(), |it| it.run.unbought()));
    let resumes = resumed.map(|stored| stored.run.id);
    let dry_run = DryRun { dry_run: true, plan_digest: plan.digest(), plan, cells, resumes, unbought };
    output.print(&dry_run, render);
    Ok(Verdict::Done)
}

/// Warns someone who expected to resume.
pub fn changed_plan(resumable: &Resumable) -> Option<String> {
    let other = resumable.other_plans.last().filter(|_| resumable.same_plan.is_none())?;
    Some(format!(
        "note: the unfinished run {other} has another plan (tasks, configurations, executables or flags), so it is \
         kept and not resumed"
    ))
}

fn render(DryRun { plan, cells, resumes, unbought, .. }: &DryRun) -> String {
    let configs = matrix(&plan.configs);
    let tasks = output::table(
        &["task", "domain"],
        plan.tasks.iter().map(|it| vec![it.id.to_string(), it.domain.clone()]),
    );
    let each = plan
        .adaptive
        .map_or(counted(plan.tasks.len() as u64, "task"), |it| counted(it.count.into(), "adaptive task"));
    let start = resumes.as_ref().map_or("begin a run".into(), |id| format!("resume run {id}"));
    format!(
        "{configs}\n{tasks}\n{} × {each} × {} = {}\nClass {}, sandbox {}, corpus {}.\n\
         This would {start} and buy {}. Nothing was spent.",
        counted(plan.configs.len() as u64, "configuration"),
        counted(plan.repeats.into(), "repeat"),
        counted(*cells as u64, "cell"),
        plan.class,
        plan.sandbox,
        plan.method.corpus.short(),
        counted(*unbought as u64, "cell"),
    )
}

pub fn print_matrix(project: &Project, output: Output) -> Result<Verdict> {
    let configs = project.matrix()?;
    output.print(&serde_json::json!({"configs": configs}), |_| matrix(&configs));
    Ok(Verdict::Done)
}

fn matrix(configs: &[Configuration]) -> String {
    let row = |config: &Configuration| {
        let text = |value: &Option<String>| value.clone().unwrap_or("-".into());
        let preflight = if config.preflight { "one paid probe" } else { "none" };
        let (id, agent) = (config.id.to_string(), config.agent.to_string());
        vec![id, agent, text(&config.model), text(&config.effort), text(&config.endpoint), preflight.into()]
    };
    output::table(&["config", "agent", "model", "effort", "endpoint", "preflight"], configs.iter().map(row))
}
