//! `aiq run`

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use aiq_evidence::{Class, Role, SandboxMode, Shard};
use aiq_observer::{Options, Target};
use aiq_runner::{Control, Finish, MAX_JOBS, Means, Planned, Project, Selection, Session};
use aiq_sandbox::Sandbox;
use aiq_tasks::text::counted;
use clap::{Args, ValueEnum, value_parser};
use miette::{IntoDiagnostic, Result};
use signal_hook::consts::SIGINT;

use super::cluster::Cluster;
use super::delivery::{Delivery, Replay};
use super::run_report::RunReport;
use super::{ProjectChoice, run_plan, slot, speed};
use crate::output::{Output, Verdict, note};
use crate::progress::Display;

const USUAL_SHARDS: u32 = 4;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    project: ProjectChoice,
    #[command(flatten)]
    cells: Cells,
    /// Give each configuration the N tasks that tell most about it; needs a bank
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), conflicts_with = "slot")]
    adaptive: Option<u32>,
    /// Calibration and Official runs take the whole matrix and never buy a cell twice [default: practice; official
    /// for a slot of a project with a reference]
    #[arg(long, ignore_case = true)]
    class: Option<ClassChoice>,
    /// Take a scheduled slot, such as 2026-08-12T03-00Z, after whatever older slots have left to do
    #[arg(long, value_name = "ID|due")]
    slot: Option<Target>,
    /// With --slot due: act only once for each of a slot's two wake times, however often a timer fires
    #[arg(long, requires = "slot")]
    timed: bool,
    /// Take only this fixed part of the plan, such as 1/4, for aiq merge to join
    #[arg(long, value_name = "I/N", conflicts_with_all = ["adaptive", "slot", "on"])]
    shard: Option<Shard>,
    /// Hand the run to a cluster in shards, follow them and merge them
    #[arg(long, value_name = "ENGINE", ignore_case = true, conflicts_with_all = ["adaptive", "slot"])]
    on: Option<Cluster>,
    /// With --on: how many shards, each with --jobs cells at work [default: 4]
    #[arg(long, value_name = "N", requires = "on", value_parser = value_parser!(u32).range(1..=i64::from(Shard::MOST)))]
    shards: Option<u32>,
    #[command(flatten)]
    pace: Pace,
    /// Print the plan and spend nothing
    #[arg(long)]
    dry_run: bool,
    /// Sign the package without replaying it
    #[arg(long)]
    no_verify: bool,
}

#[derive(Args)]
pub struct Cells {
    /// Run only this configuration; takes a glob, and may be repeated
    #[arg(long, value_name = "CONFIG")]
    only: Vec<String>,
    /// Run only these tasks; may be repeated
    #[arg(long, value_name = "GLOB")]
    task: Vec<String>,
    /// Take each cell N times
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..))]
    repeat: u32,
}

#[derive(Args, Default)]
pub struct Pace {
    /// Cells at work at once
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_JOBS)))]
    jobs: Option<u32>,
    /// Buy no more cells once the run's estimated cost reaches this
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Sleep through rate and usage limits instead of exiting 75
    #[arg(long)]
    wait: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ClassChoice {
    Practice,
    Calibration,
    Official,
}

impl From<ClassChoice> for Class {
    fn from(choice: ClassChoice) -> Self {
        match choice {
            ClassChoice::Practice => Self::Practice,
            ClassChoice::Calibration => Self::Calibration,
            ClassChoice::Official => Self::Official,
        }
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok();
    amount
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("give an amount such as 20 or 7.50")
}

impl Run {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let file = &self.project.file;
        if let Some(target) = self.slot.filter(|_| !self.dry_run) {
            let project = Project::for_replay(file)?;
            let options = Options {
                class: self.class.map_or(project.scheduled_class(), Into::into),
                selection: self.cells.flags(),
                pace: self.pace.flags(),
                replay: !self.no_verify,
            };
            let target = if self.timed && target == Target::Due { Target::Timed } else { target };
            return slot::wake(file, project, target, options, output);
        }
        let (mut project, corpus) = Project::load(file)?;
        project.jobs = self.pace.jobs.unwrap_or(project.jobs);
        let usual = if self.slot.is_some() { project.scheduled_class() } else { Class::Practice };
        let selection = Selection {
            adaptive: self.adaptive,
            shard: self
                .shard
                .or(self.on.and_then(|_| Shard::all(self.shards.unwrap_or(USUAL_SHARDS)).next())),
            slot: self.slot.map(|target| speed::slot_of(target, &project)).transpose()?,
            ..self.cells.selection(self.class.map_or(usual, Into::into))
        };
        let (mut planned, replay) =
            (Planned::new(project, corpus, &selection)?, Replay::unless(self.no_verify));
        if self.dry_run {
            planned.plan.shard = self.shard;
            return run_plan::print(&planned, output);
        }
        if let Some(cluster) = self.on {
            return cluster.run(planned, file, &self.pace, replay, output);
        }
        let sandbox = planned.project.sandbox(&planned.corpus)?;
        let control = self.pace.control(&planned.project)?;
        Ok(carry_out(&planned, sandbox, &control, replay, output)?.verdict())
    }
}

impl Cells {
    pub fn selection(self, class: Class) -> Selection {
        Selection { only: self.only, tasks: self.task, repeats: self.repeat, ..Selection::everything(class) }
    }

    /// The same choice, for a step's command line.
    fn flags(&self) -> Vec<String> {
        let (only, tasks) =
            (self.only.iter().map(|it| ("only", it)), self.task.iter().map(|it| ("task", it)));
        let named = only.chain(tasks).map(|(flag, value)| format!("--{flag}={value}"));
        named.chain([format!("--repeat={}", self.repeat)]).collect()
    }
}

impl Pace {
    pub fn control(&self, project: &Project) -> Result<Control> {
        let (jobs, max_cost_usd) =
            (self.jobs.unwrap_or(project.jobs), self.max_cost.or(project.max_cost_usd));
        Ok(Control { jobs, wait: self.wait, max_cost_usd, drain: drain()? })
    }

    pub fn flags(&self) -> Vec<String> {
        let flags = [
            self.jobs.map(|jobs| format!("--jobs={jobs}")),
            self.max_cost.map(|cap| format!("--max-cost={cap}")),
            self.wait.then(|| "--wait".into()),
        ];
        flags.into_iter().flatten().collect()
    }
}

/// The first Ctrl-C sets this. The second exits at once, and the supervisors end what was at work.
pub fn drain() -> Result<Arc<AtomicBool>> {
    let drain = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, drain.clone())
        .into_diagnostic()?;
    signal_hook::flag::register(SIGINT, drain.clone()).into_diagnostic()?;
    Ok(drain)
}

/// Begins or resumes a run, and takes it as far as it can go.
pub fn work(planned: &Planned, sandbox: &Sandbox, control: &Control) -> Result<(Session, Finish)> {
    let session = Session::open(planned, sandbox, control)?;
    let verb = if session.resumable.same_plan.is_some() { "Resuming" } else { "Beginning" };
    note(&format!("{verb} run {}: {}", session.id(), counted(planned.plan.size() as u64, "cell")));
    if let Some(notice) = run_plan::changed_plan(&session.resumable) {
        note(&notice);
    }
    if sandbox.mode() == SandboxMode::None {
        note("warning: there is no sandbox, so agents run with your rights and can read the answers");
    }
    let mut display = Display::new();
    let finish =
        session.work(&mut Means { planned, sandbox, control, observe: &mut |event| display.show(event) })?;
    Ok((session, finish))
}

pub fn carry_out(
    planned: &Planned,
    sandbox: Sandbox,
    control: &Control,
    replay: Replay,
    output: Output,
) -> Result<RunReport> {
    let project = &planned.project;
    if planned.charter.is_some() && project.gateway.is_some() && planned.plan.shard.is_none() {
        project.gateway(Role::Runner)?;
    }
    let (session, finish) = work(planned, &sandbox, control)?;
    let report = Delivery { project, corpus: &planned.corpus, replay, output }.complete(finish, sandbox)?;
    session.close().map(|()| report)
}
