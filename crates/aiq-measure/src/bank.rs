use std::fs;
use std::path::Path;

use aiq_evidence::{Bank, Method, TaskId, json};
use miette::{Result, bail, miette};

use crate::Table;

const RECALIBRATE: &str = "fit a bank to results on these tasks with `aiq calibrate RESULTS --out BANK`";

pub fn load_bank(path: &Path) -> Result<Bank> {
    let help = "`aiq calibrate RESULTS --out BANK` writes a bank";
    let bytes = fs::read(path).map_err(|error| miette!(help = help, "{}: {error}", path.display()))?;
    json::parse(encoding_rs::UTF_8.decode(&bytes).0.as_bytes())
        .map_err(|error| miette!(help = help, "{} is not a bank: {error}", path.display()))
}

/// Refuses a bank of another corpus or method, or one that lacks any of the tasks.
///
/// A bank fitted to a results file that names no method is bound by its task names alone.
pub fn check_bank(bank: &Bank, method: &Method, tasks: &[TaskId]) -> Result<()> {
    check_method(bank, method)?;
    difficulties(bank, tasks).map(drop)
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

fn difficulties(bank: &Bank, tasks: &[TaskId]) -> Result<Vec<f64>> {
    let lacking: Vec<_> = tasks.iter().filter(|task| !bank.difficulty.contains_key(*task)).collect();
    if !lacking.is_empty() {
        let (count, total, names) = (lacking.len(), tasks.len(), some_of(&lacking));
        bail!(help = RECALIBRATE, "the bank lacks {count} of the {total} tasks in this corpus: {names}");
    }
    Ok(tasks.iter().map(|task| bank.difficulty[task].to_f64()).collect())
}

/// The first few names, for a message.
pub fn some_of(names: &[impl ToString]) -> String {
    const SHOWN: usize = 8;
    let shown = names.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

impl Table {
    /// The difficulty of each of the table's tasks, if the bank fits the table.
    pub(crate) fn difficulties(&self, bank: &Bank) -> Result<Vec<f64>> {
        self.origin.method.map_or(Ok(()), |method| check_method(bank, &method))?;
        difficulties(bank, &self.tasks)
    }
}
