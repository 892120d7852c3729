//! `aiq export`

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use aiq_evidence::json;
use aiq_files::{FileResult, counted};
use aiq_measure::Table;
use aiq_project::StoredRun;
use aiq_tasks::Corpus;
use clap::{Args, ValueEnum};
use miette::{IntoDiagnostic, Result};
use serde::Serialize;

use crate::arguments::ProjectChoice;
use crate::error::UsageError;
use crate::running::report::RunReport;
use crate::terminal::markdown;
use crate::terminal::output::{ExitStatus, Output, note, printable};

#[derive(Args)]
pub struct Export {
    /// A run's id or the start of it, `latest`, or a package's folder
    run: String,
    #[arg(long, ignore_case = true)]
    format: Format,
    /// A new file, or for atif a new folder [default: standard output, or RUN.atif]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum Format {
    /// One row for each cell; a results file for `aiq score`
    Csv,
    /// The report that `aiq run --json` prints
    Json,
    /// A folder with each cell's trajectory, as Harbor reads them
    Atif,
    /// A test case for each cell
    Junit,
    /// The recommendation, leaderboard and comparison, for a pull request or a job's summary
    #[value(alias = "md")]
    Markdown,
    /// The signed package, for `aiq verify`
    Tar,
}

impl Export {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        let project = self.project.open()?;
        let stored = project.reader()?.find(&self.run)?;
        stored.warning().iter().for_each(|text| note(&printable(&format!("warning: {text}"))));
        let run = &stored.run.id;
        let format = self.format;
        if format == Format::Atif {
            let folder = self.out.unwrap_or_else(|| format!("{}.atif", sanitized(run.as_str())).into());
            let corpus = Corpus::load(&project.corpus).ok();
            let files = aiq_export::write_atif(&stored, corpus.as_ref(), &folder)?;
            let written = serde_json::json!({"run": run, "format": format, "folder": folder.to_string_lossy(), "files": files});
            output.print(&written, |_| {
                printable(&format!("Wrote {} to {}", counted(files.len(), "file"), folder.display()))
            });
            return Ok(ExitStatus::Done);
        }
        let is_unfit = format == Format::Tar && (output == Output::Json || io::stdout().is_terminal());
        let file =
            self.out.clone().or_else(|| is_unfit.then(|| format!("{}.tar", sanitized(run.as_str())).into()));
        if format == Format::Tar && stored.package.is_none() {
            return Err(UsageError::ExportUnfinished(run.clone()).into());
        }
        match file {
            Some(file) => {
                let created = File::create_new(&file)
                    .map_err(|error| UsageError::CannotCreate { file: file.clone(), source: error })?;
                if let Err(error) = self.write(&stored, BufWriter::new(created)) {
                    fs_err::remove_file(&file).or_report()?;
                    return Err(error.wrap_err(file.display().to_string()));
                }
                let written =
                    serde_json::json!({"run": run, "format": format, "file": file.to_string_lossy()});
                output.print(&written, |_| printable(&format!("Wrote {}", file.display())));
            }
            None if format == Format::Tar => self.write(&stored, BufWriter::new(io::stdout()))?,
            None if format == Format::Json => {
                Output::Json.print(&RunReport::stored(&stored), |_| String::new())
            }
            None => {
                let content = self.text(&stored);
                output.print(&serde_json::json!({"run": run, "format": format, "content": content}), |_| {
                    content.clone()
                });
            }
        }
        Ok(ExitStatus::Done)
    }

    fn write(&self, stored: &StoredRun, mut out: impl Write) -> Result<()> {
        match &stored.package {
            Some(package) if self.format == Format::Tar => aiq_export::write_tar(&package.path, out),
            _ => out.write_all(self.text(stored).as_bytes()).and_then(|()| out.flush()).into_diagnostic(),
        }
    }

    fn text(&self, stored: &StoredRun) -> String {
        let report = RunReport::stored(stored);
        match self.format {
            Format::Csv => aiq_measure::results::to_csv(&report.report),
            Format::Junit => aiq_export::junit(&report.report),
            Format::Markdown => markdown::summary(
                &report.report,
                &report.recommendation,
                &Table::of_run(&stored.run),
                stored.warning().as_deref(),
            ),
            _ => json::pretty(&report),
        }
    }
}

/// The id comes from a package, which anyone may have written.
fn sanitized(id: &str) -> String {
    id.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_")
}
