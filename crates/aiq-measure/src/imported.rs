//! Exported runs in a project's `.aiq/imported/`. They are scores alone: nothing signs them or replays them.

use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::{Class, Method, RunId, Time};
use miette::{Result, bail};

use crate::{Labels, Report, Table, drift, rank, results};

pub struct Imported {
    /// The file's name without `.csv`.
    pub id: RunId,
    pub started_at: Time,
    pub method: Method,
    pub table: Table,
    /// What reading passed over, and why.
    pub notes: Vec<String>,
}

impl Imported {
    pub fn folder(state: &Path) -> PathBuf {
        state.join("imported")
    }

    pub fn files(state: &Path) -> Vec<(RunId, PathBuf)> {
        let paths =
            fs::read_dir(Self::folder(state)).into_iter().flatten().flatten().map(|entry| entry.path());
        let named = |path: PathBuf| {
            path.extension().filter(|extension| extension.eq_ignore_ascii_case("csv"))?;
            Some((RunId::new(path.file_stem()?.to_str().filter(|stem| !stem.starts_with('.'))?), path))
        };
        paths.filter_map(named).collect()
    }

    pub fn read(id: RunId, file: &Path) -> Result<Self> {
        let (results::Results { table, notes }, name) = (results::read_file(file)?, file.display());
        let help = "import one run a file, as `aiq export RUN --format csv` writes it";
        let Some(method) = table.origin.method else {
            bail!(help = help, "{name} has no `aiq_method`, so its scores cannot be set beside others")
        };
        let [slot] = table.slots() else { bail!(help = help, "{name} holds several slots") };
        let Some(started_at) = drift::plain_time(&slot.id).map(Time) else {
            bail!(help = help, "{name}: the slot {:?} is not a time such as 2026-08-12T03:00Z", slot.id)
        };
        Ok(Self { id, started_at, method, table, notes })
    }

    /// A file's own word cannot make a run Official, and it names no bank.
    pub fn report(&self) -> Report {
        let mut configs = self.table.unranked(None);
        rank::assign(&self.table, &mut configs);
        Report {
            run: self.id.clone(),
            class: if self.table.origin.synthetic { Class::Synthetic } else { Class::Practice },
            package: None,
            started_at: self.started_at,
            finished_at: None,
            method: self.method,
            adaptive: self.table.origin.adaptive,
            executables: self.table.slots()[0].executables.clone(),
            labels: Labels::USUAL,
            configs,
            cells: self.table.records().map(|(record, domain)| record.report(domain)).collect(),
        }
    }
}
