//! One module for each command.

mod calibrate;
mod cluster;
mod compare;
mod corpus;
mod db;
mod delivery;
mod demo;
mod doctor;
mod drift;
mod export;
mod import;
mod init;
mod install_release;
mod manual;
mod merge;
mod mint;
mod new_file;
mod operator;
mod publish;
mod run;
mod run_plan;
mod run_report;
pub mod runner;
mod score;
mod sealing;
mod serve;
mod service;
mod show;
mod site;
mod slot;
mod speed;
mod status;
mod storage;
mod task;
pub mod verifier;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;

use aiq_runner::{CONFIG_FILE, Project, State};
use aiq_store::Settings;
use clap::{Args, Subcommand};
use miette::{IntoDiagnostic, Result};

use crate::output::{Output, Verdict};

#[derive(Subcommand)]
pub enum Command {
    /// Take simulated agents through the whole pipeline, at no cost, and open the workbench
    Demo(demo::Demo),
    /// Write a commented aiq.toml and mint a private corpus
    Init(init::Init),
    /// Check the set-up without calling a model
    Doctor(doctor::Doctor),
    /// Run, score, sign and verify; the same command resumes an unfinished run
    Run(run::Run),
    /// Join the packages of a run's shards into one run
    Merge(merge::Merge),
    /// List the project's runs and slots
    Status(status::Status),
    /// Show a run, a configuration, or one cell's checks, diff and transcript
    Show(show::Show),
    /// Replay a package offline and attest it
    Verify(verify::Verify),
    /// Write a run's results, or its package, for other tools
    Export(export::Export),
    /// Score recorded results
    Score(score::Command),
    /// Is A better than B?
    Compare(compare::Command),
    /// Did any score, token count or time change?
    Drift(drift::Command),
    /// Fit a bank of task difficulties, and report its gates
    Calibrate(calibrate::Command),
    /// Write a task, lay out what its agent sees, or grade a folder
    #[command(subcommand)]
    Task(task::Command),
    /// Prove a corpus, or import one
    #[command(subcommand)]
    Corpus(corpus::Command),
    /// Serve the workbench, the gateway and the public API
    Serve(serve::Serve),
    /// Write the workbench and its data for a static host
    Site(site::Site),
    /// Take one step of an Official or calibration run
    #[command(subcommand)]
    Runner(runner::Command),
    /// Replay for a gateway, qualify the plumbing, or admit a bank
    #[command(subcommand)]
    Verifier(verifier::Command),
    /// Publish verified runs, withdraw one, or open a revealed corpus
    Publish(publish::Publish),
    /// Set up, rebuild and administer a gateway's database
    Db(db::Db),
    /// Reconcile and clean a gateway's buckets
    Storage(storage::Storage),
    /// Freeze this aiq and its source, for scheduled runs to use
    InstallRelease(install_release::InstallRelease),
    /// Make keys, references, build receipts, service files and an identity in Infisical
    #[command(subcommand)]
    Operator(operator::Command),
    /// Print the completion script of a shell
    Completions(manual::Completions),
    /// Write the manual pages
    Man(manual::Man),
}

#[derive(Args)]
pub struct ProjectChoice {
    /// The project's settings; runs and keys lie in .aiq/ beside them
    #[arg(long = "config", value_name = "FILE", default_value = CONFIG_FILE, global = true)]
    file: PathBuf,
}

impl ProjectChoice {
    pub fn state(&self) -> State {
        State::of_project(Some(&self.file))
    }

    /// A mistake in its settings keeps nobody from its results.
    fn lenient(&self) -> Project {
        Project::for_replay(&self.file).unwrap_or(Project::defaults(&self.file))
    }

    /// The project as a server lists it.
    fn served(&self) -> Result<aiq_server::Project> {
        let Project { state, schedule, .. } = self.lenient();
        state.create()?;
        let folder = state.folder().into();
        let unfinished = move || state.unfinished().into_iter().map(|it| (it.run, it.is_running)).collect();
        Ok(aiq_server::Project { state: folder, schedule, unfinished: Arc::new(unfinished) })
    }

    /// Runs a command on the store that the environment names, or else on the one in `.aiq/`.
    fn with_store<W: Future<Output = Result<Verdict>>>(
        &self,
        work: impl FnOnce(Settings) -> W,
    ) -> Result<Verdict> {
        let settings = Settings::read(self.state().folder(), |name| std::env::var(name).ok())?;
        if settings.postgres.is_none() || settings.s3.is_none() {
            self.state().create()?;
        }
        tokio::runtime::Runtime::new().into_diagnostic()?.block_on(work(settings))
    }
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Demo(command) => command.execute(output),
            Self::Init(command) => command.execute(output),
            Self::Doctor(command) => command.execute(output),
            Self::Run(command) => command.execute(output),
            Self::Merge(command) => command.execute(output),
            Self::Status(command) => command.execute(output),
            Self::Show(command) => command.execute(output),
            Self::Verify(command) => command.execute(output),
            Self::Export(command) => command.execute(output),
            Self::Score(command) => command.execute(output),
            Self::Compare(command) => command.execute(output),
            Self::Drift(command) => command.execute(output),
            Self::Calibrate(command) => command.execute(output),
            Self::Task(command) => command.execute(output),
            Self::Corpus(command) => command.execute(output),
            Self::Serve(command) => command.execute(output),
            Self::Site(command) => command.execute(output),
            Self::Runner(command) => command.execute(output),
            Self::Verifier(command) => command.execute(output),
            Self::Publish(command) => command.execute(output),
            Self::Db(command) => command.execute(output),
            Self::Storage(command) => command.execute(output),
            Self::InstallRelease(command) => command.execute(output),
            Self::Operator(command) => command.execute(output),
            Self::Completions(command) => command.execute(output),
            Self::Man(command) => command.execute(output),
        }
    }
}
