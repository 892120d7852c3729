//! The `aiq` command line: arguments in, tables or JSON out.

mod checks;
mod commands;
mod output;
mod progress;
mod source;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::output::Output;

/// Measure coding agents: which configuration is worth its cost, and did it get worse?
#[derive(Parser)]
#[command(version, after_help = output::EXIT_CODES)]
struct Cli {
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    aiq_sandbox::serve_if_asked();
    let cli = Cli::try_parse().unwrap_or_else(|error| output::refuse_usage(&error));
    let output = if cli.json { Output::Json } else { Output::Text };
    match cli.command.execute(output) {
        Ok(verdict) => ExitCode::from(verdict as u8),
        Err(error) => output.fail(&error),
    }
}
