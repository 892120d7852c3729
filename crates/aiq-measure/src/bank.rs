use std::fs;
use std::path::Path;

use aiq_evidence::official::Admission;
use aiq_evidence::{AtPath, Bank, Envelope, Method, TaskId, durable, json};
use miette::{Result, bail, miette};

use crate::{Table, counted, some_of};

const RECALIBRATE: &str = "fit a bank to results on these tasks with `aiq calibrate RESULTS --out BANK`";

/// Reads a bank, or the one in a signed admission. That signature is checked only for an Official run.
pub fn load_bank(path: &Path) -> Result<Bank> {
    let envelope = Envelope::read_bytes(path).and_then(|bytes| Envelope::parse(&bytes));
    match envelope {
        Ok(envelope) => Ok(envelope
            .peek::<Admission>()
            .map_err(|error| miette!("{}: {error}", path.display()))?
            .predicate
            .bank),
        Err(_) => load_plain(path),
    }
}

fn load_plain(path: &Path) -> Result<Bank> {
    json::load(path, "a bank", "`aiq calibrate RESULTS --out BANK` writes a bank")
}

/// Writes a bank. It replaces an earlier bank or an empty file, and nothing else.
pub fn save_bank(bank: &Bank, path: &Path) -> Result<()> {
    let occupied =
        fs::metadata(path).is_ok_and(|file| !file.is_file() || (file.len() > 0 && load_plain(path).is_err()));
    if occupied {
        bail!(help = "give --out the name of a new file", "{} exists and is not a bank", path.display());
    }
    durable::write(path, json::pretty(bank).as_bytes()).at(path)
}

/// Refuses a bank of another corpus or method, or one that lacks any of the tasks.
///
/// A bank fitted to a results file that names no method is bound by its task names alone.
pub fn check_bank(bank: &Bank, method: &Method, tasks: &[TaskId]) -> Result<()> {
    check_method(bank, method)?;
    check_tasks(bank, tasks.iter())
}

fn check_method(bank: &Bank, method: &Method) -> Result<()> {
    let Some(fitted) = bank.method.filter(|fitted| fitted != method) else { return Ok(()) };
    if fitted.corpus != method.corpus {
        let (fitted, wanted) = (fitted.corpus.short(), method.corpus.short());
        bail!(
            help = RECALIBRATE,
            "the bank belongs to another corpus: it was fitted on {fitted}, not {wanted}"
        );
    }
    let versions = |method: &Method| {
        let Method { task_scorer, aggregate_scorer, measurement, .. } = method;
        format!("task scorer {task_scorer}, aggregate scorer {aggregate_scorer}, measurement {measurement}")
    };
    let (fitted, wanted) = (versions(&fitted), versions(method));
    bail!(help = RECALIBRATE, "the bank belongs to another method: it was fitted with {fitted}, not {wanted}")
}

fn check_tasks<'a>(bank: &Bank, tasks: impl Iterator<Item = &'a TaskId>) -> Result<()> {
    let lacking: Vec<_> = tasks.filter(|task| !bank.difficulty.contains_key(*task)).collect();
    if !lacking.is_empty() {
        let (count, names) = (counted(lacking.len(), "task"), some_of(&lacking));
        bail!(help = RECALIBRATE, "the bank belongs to another corpus: it lacks {count} ({names})");
    }
    Ok(())
}

impl Table {
    /// The difficulty of each task, if the bank fits the table. A task that nobody has a score on needs none.
    pub(crate) fn difficulties(&self, bank: &Bank) -> Result<Vec<f64>> {
        self.origin.method.map_or(Ok(()), |method| check_method(bank, &method))?;
        let mut scored = vec![false; self.tasks.len()];
        self.rows.iter().for_each(|row| scored[row.task as usize] |= row.score().is_some());
        check_tasks(bank, self.tasks.iter().zip(scored).filter_map(|(task, scored)| scored.then_some(task)))?;
        Ok(self.tasks.iter().map(|task| bank.difficulty.get(task).map_or(0.0, |b| b.to_f64())).collect())
    }
}
