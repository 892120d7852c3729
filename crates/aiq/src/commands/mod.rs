//! One module for each command.

use clap::Subcommand;
use miette::Result;

use crate::output::{Output, Verdict};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self, _output: Output) -> Result<Verdict> {
        match self {}
    }
}
