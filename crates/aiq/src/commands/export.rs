//! `aiq export`

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use aiq_evidence::{AtPath, json};
use aiq_runner::StoredRun;
use clap::{Args, ValueEnum};
use miette::{IntoDiagnostic, Result, bail, miette};
use serde::Serialize;

use super::ProjectChoice;
use super::run_report::RunReport;
use crate::output::{Output, Verdict, printable};

#[derive(Args)]
pub struct Export {
    /// A run's id or the start of it, `latest`, or a package's folder
    run: String,
    #[arg(long, ignore_case = true)]
    format: Format,
    /// A new file [default: standard output]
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
    /// The signed package, for `aiq verify`
    Tar,
}

impl Export {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let stored = self.project.state().find(&self.run)?;
        let (run, format) = (&stored.run.id, self.format);
        let is_unfit = format == Format::Tar && (output == Output::Json || io::stdout().is_terminal());
        let file =
            self.out.clone().or_else(|| is_unfit.then(|| format!("{}.tar", sanitized(run.as_str())).into()));
        if format == Format::Tar && stored.package.is_none() {
            bail!(help = "finish it with aiq run", "run {run} has pending cells, and so no package");
        }
        match file {
            Some(file) => {
                let created = File::create_new(&file).map_err(|error| {
                    miette!(
                        help = "--out takes a file that does not exist yet",
                        "{}: {error}",
                        file.display()
                    )
                })?;
                if let Err(error) = self.write(&stored, BufWriter::new(created)) {
                    std::fs::remove_file(&file).at(&file)?;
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
                let content = aiq_measure::results::to_csv(&RunReport::stored(&stored).report);
                output.print(&serde_json::json!({"run": run, "format": format, "content": content}), |_| {
                    content.clone()
                });
            }
        }
        Ok(Verdict::Done)
    }

    fn write(&self, stored: &StoredRun, mut out: impl Write) -> Result<()> {
        let text = match (self.format, &stored.package) {
            (Format::Tar, Some(package)) => return aiq_runner::write_tar(package, out),
            (Format::Csv, _) => aiq_measure::results::to_csv(&RunReport::stored(stored).report),
            _ => json::pretty(&RunReport::stored(stored)),
        };
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).into_diagnostic()
    }
}

/// The id comes from a package, which anyone may have written.
fn sanitized(id: &str) -> String {
    id.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_")
}
