//! A run that `aiq export` wrote as CSV. It is scores alone: nothing signs it or replays it.

use std::collections::BTreeMap;
use std::path::Path;

use aiq_evidence::{Class, Digest, Method, RunId, TaskId, Time};
use miette::Result;

use crate::error::ResultsFileError;
use crate::{Labels, Report, Table, rank, results, timeline};

pub struct ExportedRun {
    /// The file's name without `.csv`.
    pub id: RunId,
    pub started_at: Time,
    pub method: Method,
    pub table: Table,
    /// Where the export names them.
    pub task_digests: BTreeMap<TaskId, Digest>,
    /// What reading passed over, and why.
    pub notes: Vec<String>,
}

impl ExportedRun {
    pub fn read(id: RunId, file: &Path) -> Result<Self> {
        let results::Results { table, task_digests, notes } = results::read_file(file)?;

        let Some(method) = table.origin.method else {
            return Err(ResultsFileError::NoMethod(file.into()).into());
        };
        let [slot] = table.slots() else { return Err(ResultsFileError::SeveralSlots(file.into()).into()) };
        let Some(started_at) = timeline::plain_time(&slot.id).map(Time) else {
            return Err(ResultsFileError::SlotIsNoTime { file: file.into(), slot: slot.id.clone() }.into());
        };
        Ok(Self { id, started_at, method, table, task_digests, notes })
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
            models: self
                .table
                .facts
                .iter()
                .filter_map(|(id, it)| Some((id.clone(), it.model.clone()?)))
                .collect(),
            task_digests: self.task_digests.clone(),
            labels: Labels::USUAL,
            configs,
            cells: self.table.records().map(|(record, domain)| record.report(domain)).collect(),
        }
    }
}
