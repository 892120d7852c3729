//! `aiq corpus`: prove a corpus.

use std::path::PathBuf;

use aiq_tasks::{Audit, contrast};
use clap::Subcommand;
use miette::Result;

use super::proving::{Proving, render};
use super::sealing;
use crate::arguments::SandboxChoice;
use crate::terminal::output::{ExitStatus, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Report mistakes and leaks in a corpus, grade its acceptance folders, and try the stock cheats
    Check {
        /// A folder of tasks, or one task
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        proving: Proving,
    },
    /// Test the graders on near-identical right and wrong answers
    Contrast {
        /// A Contrast corpus of your own [default: the built-in one]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        sandbox: SandboxChoice,
    },
    /// Commit to a reviewed corpus, once, and write its public catalog
    Seal(sealing::Seal),
    /// Release a retired corpus: its seed, its seal and its runs' packages
    Reveal(sealing::Reveal),
    /// Rebuild a revealed corpus, and check it against its commitment
    Restore(sealing::Restore),
    /// Generate the private AIQ Core corpus from a secret seed
    Mint(super::mint::Options),
    /// Make tasks from the history of a Git repository
    Mine(super::mine::Mine),
    /// List the tasks that nobody solves, that everybody solves, or that look unfair
    Review(super::review::Review),
    /// Take tasks out of the project's corpus, and keep their files and results
    Retire(super::review::Retire),
    /// Turn another benchmark into a corpus
    #[command(subcommand)]
    Import(super::import::Benchmark),
}

impl Command {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        match self {
            Self::Check { folder, proving } => Ok(report(&proving.audit(&folder)?, output)),
            Self::Contrast { folder, sandbox } => {
                let audit = match folder {
                    Some(folder) => contrast::run_folder(&folder, sandbox.isolation())?,
                    None => contrast::run(sandbox.isolation())?,
                };
                Ok(report(&audit, output))
            }
            Self::Seal(seal) => seal.execute(output),
            Self::Reveal(reveal) => reveal.execute(output),
            Self::Restore(restore) => restore.execute(output),
            Self::Mint(options) => options.execute(output),
            Self::Mine(mine) => mine.execute(output),
            Self::Review(review) => review.execute(output),
            Self::Retire(retire) => retire.execute(output),
            Self::Import(benchmark) => benchmark.execute(output),
        }
    }
}

fn report(audit: &Audit, output: Output) -> ExitStatus {
    output.print(audit, render);
    if audit.problems.is_empty() { ExitStatus::Done } else { ExitStatus::Negative }
}
