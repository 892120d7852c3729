//! `aiq demo`

use std::path::PathBuf;
use std::sync::Arc;

use aiq_evidence::Time;
use aiq_runner::{CONFIG_FILE, Simulation};
use aiq_server::{Mode, Options, Server};
use aiq_suite::{Level, Mint};
use clap::Args;
use miette::Result;
use tokio::signal::unix::SignalKind;

use super::delivery::Replay;
use super::run::{Pace, carry_out};
use super::serve::{Listen, caught};
use super::task::SandboxChoice;
use super::{ProjectChoice, mint};
use crate::output::{Output, Verdict, note};

#[derive(Args)]
pub struct Demo {
    /// Stop after the report
    #[arg(long)]
    no_serve: bool,
    #[command(flatten)]
    listen: Listen,
    /// Simulate on these tasks' acceptance cases [default: AIQ Core at level 1, from a public seed]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Take only these tasks; may be repeated
    #[arg(long, value_name = "GLOB")]
    task: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Demo {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        if self.no_serve {
            return self.simulate(output);
        }
        let project = ProjectChoice { file: CONFIG_FILE.into() };
        let options = Options::new(self.listen.address, Mode::Local(project.served()?));
        project.with_store(|settings| async move {
            let server = Server::bind(&settings, options, Arc::new(Time::now)).await?;
            let link = server.link();
            note(&format!("Watch the run at {link}"));
            let serving = tokio::spawn(server.serve(caught(SignalKind::interrupt())?));
            let verdict = tokio::task::block_in_place(|| self.simulate(output))?;
            if !serving.is_finished() {
                note(&format!(
                    "\nThe workbench is at {link}\nCtrl-C stops it, and `aiq serve` opens it again."
                ));
            }
            serving.await.map_err(aiq_store::Error::from)??;
            Ok(verdict)
        })
    }

    fn simulate(self, output: Output) -> Result<Verdict> {
        let simulation = Simulation::new(self.sandbox.isolation())?;
        let minted = || {
            let folder = simulation.vacant_corpus_folder()?;
            mint::write(&Mint::new("demo", Level::ALL[0]), &folder).map(|()| folder)
        };
        let corpus = self.corpus.map_or_else(minted, Ok)?;
        let (planned, sandbox, past) = simulation.plan(&corpus, self.task)?;
        note("These agents are simulated: they hand in prepared answers, and no model is called.");
        let project = &planned.project;
        let report = carry_out(&planned, sandbox, &Pace::default().control(project)?, Replay::Do, output)?;
        if report.report.package.is_some() {
            past.write(&report.report, project.state.folder(), &project.schedule)?;
        }
        Ok(report.verdict())
    }
}
