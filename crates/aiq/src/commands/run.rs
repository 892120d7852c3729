//! `aiq run` and `aiq demo`

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use aiq_evidence::{Class, SandboxMode};
use aiq_runner::{Control, MAX_JOBS, Planned, Project, Selection, Session, Simulation};
use aiq_sandbox::Sandbox;
use aiq_suite::{Level, Mint};
use aiq_tasks::text::counted;
use clap::{Args, ValueEnum, value_parser};
use miette::{IntoDiagnostic, Result};
use signal_hook::consts::SIGINT;

use super::run_report::RunReport;
use super::task::SandboxChoice;
use super::{ProjectChoice, mint, run_plan, verify};
use crate::output::{Output, Verdict, note};
use crate::progress::Display;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    project: ProjectChoice,
    /// Run only this configuration; takes a glob, and may be repeated
    #[arg(long, value_name = "CONFIG")]
    only: Vec<String>,
    /// Run only these tasks; may be repeated
    #[arg(long, value_name = "GLOB")]
    task: Vec<String>,
    /// Take each cell N times
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..))]
    repeat: u32,
    /// Give each configuration the N tasks that tell most about it; needs a bank
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    adaptive: Option<u32>,
    /// Calibration and Official runs take the whole matrix and never buy a cell twice
    #[arg(long, default_value = "practice", ignore_case = true)]
    class: ClassChoice,
    /// Cells at work at once
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_JOBS)))]
    jobs: Option<u32>,
    /// Buy no more cells once the run's estimated cost reaches this
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Sleep through rate and usage limits instead of exiting 75
    #[arg(long)]
    wait: bool,
    /// Print the plan and spend nothing
    #[arg(long)]
    dry_run: bool,
    /// Sign the package without replaying it
    #[arg(long)]
    no_verify: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ClassChoice {
    Practice,
    Calibration,
    Official,
}

#[derive(Args)]
pub struct Demo {
    /// Stop after the report
    #[arg(long)]
    no_serve: bool,
    /// Simulate on these tasks' acceptance cases [default: AIQ Core from a public seed]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Take only these tasks; may be repeated
    #[arg(long, value_name = "GLOB")]
    task: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Replay {
    Do,
    Skip,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok();
    amount
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("give an amount such as 20 or 7.50")
}

impl Run {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let (mut project, corpus) = Project::load(&self.project.file)?;
        project.jobs = self.jobs.unwrap_or(project.jobs);
        project.max_cost_usd = self.max_cost.or(project.max_cost_usd);
        let class = match self.class {
            ClassChoice::Practice => Class::Practice,
            ClassChoice::Calibration => Class::Calibration,
            ClassChoice::Official => Class::Official,
        };
        let selection = Selection {
            class,
            only: self.only,
            tasks: self.task,
            repeats: self.repeat,
            adaptive: self.adaptive,
        };
        let planned = Planned::new(project, corpus, &selection)?;
        if self.dry_run {
            return run_plan::print(&planned, output);
        }
        let sandbox = planned.project.sandbox(&planned.corpus)?;
        let control = Control { wait: self.wait, ..control(&planned.project)? };
        carry_out(&planned, sandbox, &control, if self.no_verify { Replay::Skip } else { Replay::Do }, output)
    }
}

impl Demo {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let simulation = Simulation::new(self.sandbox.isolation())?;
        let minted = || {
            let folder = simulation.vacant_corpus_folder()?;
            mint::write(&Mint::new("demo", Level::default()), &folder).map(|()| folder)
        };
        let corpus = self.corpus.map_or_else(minted, Ok)?;
        let (planned, sandbox) = simulation.plan(&corpus, self.task)?;
        note("These agents are simulated: they hand in prepared answers, and no model is called.");
        carry_out(&planned, sandbox, &control(&planned.project)?, Replay::Do, output)
    }
}

/// The first Ctrl-C drains. The second exits at once, and the supervisors end what was at work.
fn control(project: &Project) -> Result<Control> {
    let drain = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, drain.clone())
        .into_diagnostic()?;
    signal_hook::flag::register(SIGINT, drain.clone()).into_diagnostic()?;
    Ok(Control { jobs: project.jobs, wait: false, max_cost_usd: project.max_cost_usd, drain })
}

fn carry_out(
    planned: &Planned,
    sandbox: Sandbox,
    control: &Control,
    replay: Replay,
    output: Output,
) -> Result<Verdict> {
    let session = Session::open(planned, &sandbox, control)?;
    let verb = if session.resumable.same_plan.is_some() { "Resuming" } else { "Beginning" };
    note(&format!("{verb} run {}: {}", session.id(), counted(planned.plan.size() as u64, "cell")));
    if let Some(notice) = run_plan::changed_plan(&session.resumable) {
        note(&notice);
    }
    if sandbox.mode() == SandboxMode::None {
        note("warning: there is no sandbox, so agents run with your rights and can read the answers");
    }
    let mut display = Display::new();
    let finish = session.work(planned, &sandbox, control, &mut |event| display.show(event));
    drop(display);
    let finish = finish?;
    let mut report = RunReport::of(&finish.run, finish.package.clone(), finish.holds);
    if let Some(package) = finish.package.filter(|_| replay == Replay::Do) {
        note("Replaying the package");
        match verify::attest(&planned.project, &planned.corpus, None, &sandbox, &package, None) {
            Ok(outcome) => report.verification = Some(outcome),
            Err(error) => {
                let context =
                    format!("the run is signed at {}, and could not be replayed", package.display());
                return Err(error.wrap_err(context));
            }
        }
    }
    drop(sandbox);
    output.print(&report, RunReport::render);
    session.close()?;
    Ok(report.verdict())
}
