//! What follows the signing of a run: its replay, its submission and its report.

use aiq_evidence::Role;
use aiq_runner::{Finish, Project};
use aiq_sandbox::Sandbox;
use aiq_tasks::Corpus;
use miette::{Result, WrapErr};

use super::run_report::RunReport;
use super::verify;
use crate::output::{Output, Verdict, note, printable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replay {
    Do,
    Skip,
}

impl Replay {
    pub fn unless(is_declined: bool) -> Self {
        if is_declined { Self::Skip } else { Self::Do }
    }
}

pub struct Delivery<'a> {
    pub project: &'a Project,
    pub corpus: &'a Corpus,
    pub replay: Replay,
    pub output: Output,
}

impl Delivery<'_> {
    /// A run that is not signed yet only gets its report.
    pub fn complete(&self, finish: Finish, sandbox: Sandbox) -> Result<RunReport> {
        let (project, run) = (self.project, &finish.run);
        let mut report = RunReport::of(run, finish.package.clone(), finish.holds);
        if let Some(package) = &finish.package {
            let signed = |failure: &str| {
                format!("the run is signed at {}, and could not be {failure}", package.display())
            };
            if self.replay == Replay::Do {
                note("Replaying the package");
                let outcome = verify::attest(project, self.corpus, None, &sandbox, package, None);
                report.verification = Some(outcome.wrap_err_with(|| signed("replayed"))?);
            }
            let is_due = run.permit.is_some() && run.plan.shard.is_none() && project.gateway.is_some();
            match is_due.then(|| aiq_runner::submit(package, &project.gateway(Role::Runner)?)).transpose() {
                // The gateway refuses an incomplete run for good, and the report says what it lacks.
                Err(error)
                    if report.verdict() != Verdict::Done && Verdict::of(&error) == Verdict::Negative =>
                {
                    note(&printable(&error.to_string()))
                }
                submitted => report.submission = submitted.wrap_err_with(|| signed("submitted"))?,
            }
        }
        drop(sandbox);
        self.output.print(&report, RunReport::render);
        Ok(report)
    }
}
