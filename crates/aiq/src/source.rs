//! Where `calibrate`, `score`, `compare` and `drift` find their results.

use std::path::Path;

use aiq_evidence::Bank;
use aiq_measure::{History, Table, results};
use aiq_runner::State;
use clap::Args;
use miette::{Result, bail, miette};

use crate::commands::ProjectChoice;
use crate::output::{note, printable};

pub const RESULTS_HELP: &str = "A results file (CSV, TSV or JSON Lines), Inspect AI logs, Harbor jobs, or a run: its id, the start of its id, \
`latest` or its package folder. Left out, it is this project's history";

pub struct Source {
    pub table: Table,
    /// The bank that the runs were scored with.
    pub bank: Option<Bank>,
    /// What was left out. Each is also printed on standard error.
    pub notes: Vec<String>,
}

#[derive(Args)]
pub struct SourceChoice {
    /// Which of several scores to take from Inspect's logs or Harbor's rewards
    #[arg(long, value_name = "NAME")]
    scorer: Option<String>,
    #[command(flatten)]
    pub project: ProjectChoice,
}

impl Source {
    pub fn open(choice: &SourceChoice, results: Option<&Path>) -> Result<Self> {
        let (state, outside) =
            (choice.project.state(), results.filter(|it| it.exists() && State::package_at(it).is_none()));
        let source = match results {
            None => {
                let Some(History { table, bank, notes }) = History::of(&state.history()?, &state.imported()?)
                else {
                    let folder = state.folder().display();
                    bail!(
                        help = "name a results file, record a run with `aiq run`, or join shards with `aiq merge`",
                        "{folder} holds no finished run"
                    );
                };
                Self { table, bank, notes }
            }
            Some(path) if outside.is_some() => {
                let results::Results { table, notes } =
                    match results::foreign::read(path, choice.scorer.as_deref())? {
                        Some(results) => results,
                        None if path.is_dir() => bail!(
                            "{} is no package, and holds no Inspect log or Harbor trial",
                            path.display()
                        ),
                        None => results::read_file(path)?,
                    };
                Self { table, bank: None, notes }
            }
            Some(name) => {
                let run = state.find(&name.to_string_lossy()).map_err(|error| not_found(name, error))?.run;
                Self { table: Table::of_run(&run), bank: run.bank, notes: Vec::new() }
            }
        };
        source.notes.iter().for_each(|text| note(&format!("note: {}", printable(text))));
        Ok(source)
    }
}

/// A name with an extension was meant as a file.
fn not_found(name: &Path, error: miette::Report) -> miette::Report {
    if name.extension().is_none() || name.exists() {
        return error;
    }
    miette!(
        help = "name a results file, or a run that `aiq status` lists",
        "{}: no such file",
        name.display()
    )
}
