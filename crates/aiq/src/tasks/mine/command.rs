//! The flags of `aiq corpus mine`, and its steps.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use aiq_import::mining::{Miner, Request, Settings, Summary};
use aiq_project::Project;
use aiq_sandbox::Isolation;
use clap::Args;
use miette::Result;

use super::report::{self, exit_status, render};
use super::writer::Writer;
use crate::arguments::{ProjectChoice, SandboxChoice};
use crate::terminal::output::{ExitStatus, Output, note, printable, shell_word};

#[derive(Args)]
pub struct Mine {
    /// A clone, or one folder of it
    #[arg(value_name = "REPO")]
    repository: PathBuf,
    /// A new or empty folder, or one that this command has filled before
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Add tasks for the commits since the last time, and leave the others as they are
    #[arg(long)]
    update: bool,
    /// Have this configuration of aiq.toml write the statements, within max_cost_usd
    #[arg(long, value_name = "CONFIG")]
    writer: Option<String>,
    /// With --writer: go on although the repository seems to track secrets
    #[arg(long, requires = "writer")]
    allow_secrets: bool,
    #[command(flatten)]
    choice: MiningChoice,
    #[command(flatten)]
    sandbox: SandboxChoice,
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Args)]
pub struct MiningChoice {
    /// Stop at this many tasks, taking the largest changes from across the code base
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZero<usize>>,
    /// Look at the commits after this one, or since this date [default: the last 200]
    #[arg(long, value_name = "DATE|REV")]
    since: Option<String>,
    /// The command that installs the project's dependencies [default: found from its files]
    #[arg(long, value_name = "CMD")]
    setup: Option<String>,
    /// The command that runs its tests [default: found from its files]
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Leave these files out of every task; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Changes proved at once [default: the number of processors]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

impl Mine {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        let mut project = self.project.open()?;
        if self.sandbox.isolation() == Isolation::None {
            project.isolation = Isolation::None;
        }
        let writer = self.writer.as_deref().map(|id| Writer::choose(&project, id)).transpose()?;
        let usual = self.choice.request(&self.repository, &self.out);
        let request = Request {
            is_update: self.update,
            has_writer: writer.is_some(),
            allows_secrets: self.allow_secrets,

            ..usual
        };
        let miner = MiningChoice::prove(request, &project)?;
        writer.map(|writer| writer.write(&miner, &self.out)).transpose()?;
        let summary = miner.into_summary();
        let next = format!(
            "\nProve them again, with the stock cheats: aiq corpus check {}",
            shell_word(&self.out.to_string_lossy())
        );
        output.print(&summary, |it| {
            render(it, &self.out) + &printable(if it.tasks.is_empty() { "" } else { &next })
        });
        Ok(exit_status(&summary))
    }
}

impl MiningChoice {
    pub fn is_given(&self) -> bool {
        self.jobs.is_some()
            || self.limit.is_some()
            || self.since.is_some()
            || self.setup.is_some()
            || self.test.is_some()
            || !self.exclude.is_empty()
    }

    pub fn mine(&self, repository: &Path, project: &Project) -> Result<Summary> {
        Ok(Self::prove(self.request(repository, &project.corpus), project)?.into_summary())
    }

    fn request<'a>(&'a self, repository: &'a Path, out: &'a Path) -> Request<'a> {
        Request {
            repository,
            out,
            limit: self.limit,
            since: self.since.as_deref(),
            is_update: false,
            settings: Settings {
                setup: self.setup.clone(),
                test: self.test.clone(),
                exclude: self.exclude.clone(),
            },
            has_writer: false,
            allows_secrets: false,
            jobs: self.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN),
        }
    }

    /// In the sandbox that the project's runs will have.
    fn prove<'a>(request: Request<'a>, project: &Project) -> Result<Miner<'a>> {
        let out = request.out;
        let mut miner = Miner::open(request)?;
        report::secrets(miner.secrets()).inspect(|warning| note(warning));
        let sandbox = project.sandbox_without_state(vec![out.into()])?;
        miner.mine(&sandbox, &|line| note(&printable(line)))?;
        Ok(miner)
    }
}
