//! One module for each command.

mod corpus;
mod task;

use clap::Subcommand;
use miette::Result;

use crate::output::{Output, Verdict};

#[derive(Subcommand)]
pub enum Command {
    /// Write a task, lay out what its agent sees, or grade a folder
    #[command(subcommand)]
    Task(task::Command),
    /// Prove a corpus, or import one
    #[command(subcommand)]
    Corpus(corpus::Command),
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Task(command) => command.execute(output),
            Self::Corpus(command) => command.execute(output),
        }
    }
}
