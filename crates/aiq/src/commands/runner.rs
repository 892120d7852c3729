//! `aiq runner`: the steps of a run under a reference or in a slot, one at a time.

use aiq_evidence::official::{Reference, Standing};
use aiq_evidence::wire::Submission;
use aiq_evidence::{Class, PublicKey, Role, Shard, SlotId, Status};
use aiq_runner::official::Step;
use aiq_runner::{Finish, Hold, Means, Planned, Project, Selection, Session};
use aiq_tasks::text::counted;
use clap::{Args, Subcommand, value_parser};
use miette::{Result, bail};
use serde_json::json;

use super::run::{self, Cells, ClassChoice, Pace};
use super::run_report::RunReport;
use super::{ProjectChoice, run_plan, speed};
use crate::output::{Output, Verdict, printable};
use crate::progress::Display;

#[derive(Subcommand)]
pub enum Command {
    /// List the configurations as a reference would pin them
    Matrix(ProjectChoice),
    /// Check corpus, graders, toolchain, plan and sandbox, and register an Official run; calls no model
    AdmitPermissions(Admit),
    /// Test each configuration with one paid probe
    Preflight(Paid),
    /// Buy and evaluate the cells
    Run(Paid),
    /// Fix the run's figures
    Score(Named),
    /// Sign the run with the runner's key
    Package(Named),
    /// Take every step that is left up to the package, as a cluster's node does for a shard
    Finish(Paid),
    /// Hand the package to the gateway, with the runner's token
    Submit(Named),
    /// Time a fixed response in Normal and Fast mode, once a slot; this calls models
    ObserveSpeed(speed::Observe),
    /// Sign a slot's speed trials, and hand them to the gateway if there is one
    SubmitSpeed(speed::Place),
    /// Run the reference's qualification configurations over the whole corpus
    QualifyCandidate(Qualify),
}

#[derive(Args)]
pub struct Admit {
    #[arg(long, default_value = "official", ignore_case = true)]
    class: ClassChoice,
    /// The run's slot, which a practice run needs here [default: the current one, for an Official run]
    #[arg(long, value_name = "ID", required_if_eq("class", "practice"))]
    slot: Option<SlotId>,
    #[command(flatten)]
    cells: Cells,
    /// Admit and register the run as this many shards, for aiq run --shard
    #[arg(long, value_name = "N", conflicts_with = "slot", value_parser = value_parser!(u32).range(1..=i64::from(Shard::MOST)))]
    shards: Option<u32>,
    /// The cells that will be at work at once
    #[arg(long, value_name = "N")]
    jobs: Option<u32>,
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Args)]
pub struct Named {
    /// The run's id, or its start
    #[arg(default_value = "latest")]
    run: String,
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Args)]
pub struct Paid {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    pace: Pace,
}

#[derive(Args)]
pub struct Qualify {
    /// The public key that must attest it [default: the reference's one active verifier]
    #[arg(long, value_name = "KEY")]
    verifier: Option<PublicKey>,
    #[command(flatten)]
    project: ProjectChoice,
    #[command(flatten)]
    pace: Pace,
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Matrix(project) => run_plan::print_matrix(&Project::load(&project.file)?.0, output),
            Self::AdmitPermissions(command) => command.execute(output),
            Self::Preflight(command) => command.execute(Step::Preflight, Session::preflight, output),
            Self::Run(command) => command.execute(Step::Run, Session::run, output),
            Self::Score(named) => {
                let session = named.session()?;
                session.score()?;
                report(&session, Step::Score, None, output)
            }
            Self::Package(named) => named.package(output),
            Self::Finish(command) => command.finish(output),
            Self::Submit(named) => named.submit(output),
            Self::ObserveSpeed(command) => command.execute(output),
            Self::SubmitSpeed(place) => place.submit(output),
            Self::QualifyCandidate(command) => command.execute(output),
        }
    }
}

impl Admit {
    fn execute(self, output: Output) -> Result<Verdict> {
        let (mut project, corpus) = Project::load(&self.project.file)?;
        if self.slot.is_none() {
            project.reference()?;
        }
        project.jobs = self.jobs.unwrap_or(project.jobs);
        let selection = Selection {
            slot: self.slot,
            shard: self.shards.and_then(|count| Shard::all(count).next()),
            ..self.cells.selection(self.class.into())
        };
        let planned = Planned::new(project, corpus, &selection)?;
        let session = Session::admit(&planned, &planned.project.sandbox(&planned.corpus)?)?;
        report(&session, Step::AdmitPermissions, None, output)
    }
}

impl Paid {
    fn execute(
        self,
        step: Step,
        take: fn(&Session, &mut Means) -> Result<Finish>,
        output: Output,
    ) -> Result<Verdict> {
        let (session, finish) = self.take(take)?;
        report(&session, step, Some(finish), output)
    }

    fn finish(self, output: Output) -> Result<Verdict> {
        let (session, finish) = self.take(Session::work)?;
        conclude(session, finish, output)
    }

    fn take(self, take: fn(&Session, &mut Means) -> Result<Finish>) -> Result<(Session, Finish)> {
        let (session, (project, corpus)) = (self.named.session()?, Project::load(&self.named.project.file)?);
        let control = &self.pace.control(&project)?;
        let (planned, sandbox) = &session.replan(project, corpus, control)?;
        let mut display = Display::new();
        let finish = take(
            &session,
            &mut Means { planned, sandbox, control, observe: &mut |event| display.show(event) },
        );
        Ok((session, finish?))
    }
}

impl Named {
    fn session(&self) -> Result<Session> {
        let session = Session::resume(&self.project.state(), &self.run)?;
        if session.permit().is_none() && session.plan().slot.is_none() && session.plan().shard.is_none() {
            bail!(
                help = "aiq run finishes it",
                "the run {} has no permit, slot or shard, so its steps cannot be taken apart",
                session.id()
            );
        }
        Ok(session)
    }

    fn package(&self, output: Output) -> Result<Verdict> {
        let session = self.session()?;
        let finish = session.package(&Project::for_replay(&self.project.file)?)?;
        conclude(session, finish, output)
    }

    fn submit(&self, output: Output) -> Result<Verdict> {
        let project = Project::for_replay(&self.project.file)?;
        let submission = aiq_runner::submit(
            &super::verify::package(&project, self.run.as_ref())?,
            &project.gateway(Role::Runner)?,
        )?;
        output.print(&submission, submitted);
        Ok(Verdict::Done)
    }
}

impl Qualify {
    fn execute(self, output: Output) -> Result<Verdict> {
        let (project, corpus) = Project::load(&self.project.file)?;
        let (reference, control) = (project.reference()?, self.pace.control(&project)?);
        let qualifier = Some(self.verifier.map_or_else(|| only_verifier(&reference), Ok)?);
        let planned = Planned::new(
            project,
            corpus,
            &Selection { qualifier, ..Selection::everything(Class::Calibration) },
        )?;
        let (session, finish) = run::work(&planned, &planned.project.sandbox(&planned.corpus)?, &control)?;
        let refusal = finish.package.as_ref().and_then(|_| reference.check_qualification(&finish.run).err());
        let report = RunReport::of(&finish.run, finish.package, finish.holds);
        let next = match &refusal {
            Some(refusal) => format!("\nNot qualified: {refusal}"),
            None if report.report.package.is_some() => {
                "\nThe declared verifier attests it with: aiq verifier verify-qualification".into()
            }
            None => String::new(),
        };
        output.print(&report, |report| report.render() + &printable(&next));
        session.close()?;
        Ok(if refusal.is_some() { Verdict::Negative } else { report.verdict() })
    }
}

fn conclude(session: Session, finish: Finish, output: Output) -> Result<Verdict> {
    let report = RunReport::of(&finish.run, finish.package, finish.holds);
    output.print(&report, RunReport::render);
    session.close().map(|()| report.verdict())
}

fn only_verifier(reference: &Reference) -> Result<PublicKey> {
    let active: Vec<_> = reference
        .keys
        .iter()
        .filter(|it| (it.role, it.standing) == (Role::Verifier, Standing::Active))
        .collect();
    let [only] = active[..] else {
        bail!(help = "name one with --verifier", "the reference has {} active verifiers", active.len())
    };
    Ok(only.key)
}

pub fn submitted(submission: &Submission) -> String {
    let Submission { run, package, state, artifacts, .. } = submission;
    printable(&format!(
        "The gateway holds run {run} as {state}: package {}, {}.",
        package.short(),
        counted(*artifacts, "artifact")
    ))
}

/// Prints a step's receipt, or what keeps it from finishing.
fn report(session: &Session, step: Step, finish: Option<Finish>, output: Output) -> Result<Verdict> {
    let (run, receipt) = (session.id(), session.receipt(step)?);
    let (holds, cells) = finish.map(|finish| (finish.holds, finish.run.cells)).unwrap_or_default();
    let lost: Vec<_> =
        cells.iter().filter(|cell| !matches!(cell.status, Status::Scored | Status::Pending)).collect();
    let is_done = if session.permit().is_some() { receipt.is_some() } else { holds.is_empty() };
    let mut lines = vec![match is_done {
        true => format!("Run {run}: {step} is done."),
        false => format!("Run {run}: {step} is pending. The same command resumes it."),
    }];
    lines.extend(holds.iter().map(Hold::to_string));
    lines.extend(lost.first().map(|cell| {
        let (count, reason) =
            (counted(lost.len() as u64, "cell"), cell.reason.as_deref().unwrap_or_default());
        format!("The run cannot be published, with {count} unscored. {}: {reason}", cell.key)
    }));
    let document = json!({"run": run, "permit": session.permit(), "receipt": receipt, "holds": holds, "unscored": lost.len()});
    output.print(&document, |_| printable(&lines.join("\n")));
    Ok(match is_done {
        _ if holds.iter().any(|hold| matches!(hold, Hold::Credentials { .. })) => Verdict::BadSetUp,
        false => Verdict::Pending,
        true if lost.is_empty() => Verdict::Done,
        true => Verdict::InvalidCells,
    })
}
