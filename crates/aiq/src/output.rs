//! What every command prints, and how it exits.

use std::io::{self, Write};
use std::process::ExitCode;

use aiq_evidence::official::{Ground, Refusal};
use aiq_evidence::{Problems, json};
use aiq_verifier::Rejection;
use comfy_table::{CellAlignment, Table, presets};
use miette::Report;
use serde::Serialize;

pub const EXIT_CODES: &str = "\
Exit codes:
  0   done
  1   a negative verdict: package rejected or refused, corpus unsound, or a --fail-on-… condition
  2   bad usage, input or set-up
  3   the run finished with invalid cells
  75  cells are pending, or the gateway is out of reach; run the command again later";

const BAD_INPUT: u8 = Verdict::BadSetUp as u8;

/// How a command that did its job ends. The numbers are exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Done = 0,
    Negative = 1,
    BadSetUp = 2,
    InvalidCells = 3,
    Pending = 75,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Text,
    Json,
}

impl Output {
    /// Prints a command's one result. A reader that stopped listening, such as `head`, is no error.
    pub fn print<T: Serialize>(self, document: &T, text: impl FnOnce(&T) -> String) {
        let text = match self {
            Self::Json => json::pretty(document),
            Self::Text => text(document),
        };
        match writeln!(io::stdout(), "{}", text.trim_end()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                note(&format!("error: standard output: {error}"));
                std::process::exit(BAD_INPUT.into());
            }
            _ => {}
        }
    }

    pub fn fail(self, error: &Report) -> ExitCode {
        let message = error.chain().map(ToString::to_string).collect::<Vec<_>>().join(": ");
        let help = error.help().map(|help| help.to_string());
        note(&format!("{} {}", console::style("error:").for_stderr().red().bold(), printable(&message)));
        if let Some(help) = &help {
            note(&format!("{} {}", console::style("help:").for_stderr().cyan().bold(), printable(help)));
        }
        if self == Self::Json {
            let problems = error.downcast_ref::<Problems>().map_or(&[][..], |problems| &problems.0);
            let code = refusal(error).map(|refusal| refusal.code);
            let error = serde_json::json!({"error": {"code": code, "message": message, "help": help, "problems": problems}});
            self.print(&error, |_| String::new());
        }
        ExitCode::from(Verdict::of(error) as u8)
    }
}

impl Verdict {
    /// How a command that failed ends.
    pub fn of(error: &Report) -> Self {
        match refusal(error).map(|refusal| refusal.code) {
            Some(Ground::Unauthenticated | Ground::NoReference | Ground::NotFound) => Self::BadSetUp,
            Some(_) => Self::Negative,
            None if error.is::<Rejection>() => Self::Negative,
            None if matches!(error.downcast_ref(), Some(aiq_client::Error::Unreachable(_))) => Self::Pending,
            None => Self::BadSetUp,
        }
    }
}

fn refusal(error: &Report) -> Option<&Refusal> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(aiq_client::Error::Refused(refusal)), _) | (_, Some(aiq_store::Error::Refused(refusal))) => {
            Some(refusal)
        }
        _ => error.downcast_ref(),
    }
}

/// Ends the process as clap would, keeping the promise that `--json` always prints a document.
pub fn refuse_usage(error: &clap::Error) -> ! {
    if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let error = serde_json::json!({"error": {"code": null, "message": error.to_string(), "help": null, "problems": []}});
        Output::Json.print(&error, |_| String::new());
    }
    error.exit()
}

/// Prints progress or a warning on standard error.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Text from a user or an agent, with the characters that would steer a terminal written out.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// A table without borders. A heading that starts with `>` aligns its column to the right.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| printable(&cell))));
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}
