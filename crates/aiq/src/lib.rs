//! The `aiq` command line: arguments in, tables or JSON out. Each executable is one call into this library.

mod checks;
mod commands;
mod output;
mod progress;
mod source;
mod story;
mod summaries;
mod tables;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use miette::Result;

use crate::commands::{Command, runner, verifier};
use crate::output::{Output, Verdict};

#[derive(Parser)]
#[command(version, after_help = output::EXIT_CODES)]
struct Cli<C: Subcommand> {
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: C,
}

const ABOUT: &str = "Measure coding agents: which configuration is worth its cost, and did it get worse?";

pub fn aiq() -> ExitCode {
    main("aiq", ABOUT, Command::execute)
}

/// Every command and flag of `aiq`, for its manual and its completions.
fn description() -> clap::Command {
    Cli::<Command>::command().name("aiq").about(ABOUT)
}

pub fn runner() -> ExitCode {
    main("aiq-runner", "The steps of `aiq runner`", runner::Command::execute)
}

pub fn verifier() -> ExitCode {
    main("aiq-verifier", "The steps of `aiq verifier`", verifier::Command::execute)
}

fn main<C: Subcommand>(
    name: &'static str,
    about: &'static str,
    execute: fn(C, Output) -> Result<Verdict>,
) -> ExitCode {
    aiq_sandbox::serve_if_asked();
    let matches = Cli::<C>::command().name(name).about(about).try_get_matches();
    let cli = matches.and_then(|matches| Cli::<C>::from_arg_matches(&matches));
    let cli = cli.unwrap_or_else(|error| output::refuse_usage(&error));
    let output = if cli.json { Output::Json } else { Output::Text };
    match execute(cli.command, output) {
        Ok(verdict) => ExitCode::from(verdict as u8),
        Err(error) => output.fail(&error),
    }
}
