//! The tasks that tell nothing about the agents: those that nobody solves, that everybody solves, or that look unfair.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use aiq_evidence::{CheckNote, CheckResult, TaskId};
use aiq_measure::Record;
use aiq_tasks::{Corpus, Task};
use miette::Result;
use regex::Regex;
use serde::Serialize;

use super::History;
use crate::{RunReader, StoredRun};

/// One answer says little about a task.
const LEAST_ANSWERS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    LooksUnfair,
    NobodySolves,
    EverybodySolves,
}

#[derive(Debug, Serialize)]
pub struct ReviewedTask {
    pub task: TaskId,
    pub finding: Finding,
    pub answers: usize,
    pub configs: usize,
    pub best: f64,
    /// Why it looks unfair.
    pub reason: Option<String>,
}

/// The checks that one answer failed.
type Failures = Vec<(CheckResult, CheckNote)>;

impl History {
    pub fn review(&self, corpus: &Corpus, reader: &RunReader) -> Result<Vec<ReviewedTask>> {
        let mut by_task = BTreeMap::<&str, Vec<(Record, f64)>>::new();
        for (record, _) in self.table.records() {
            record
                .score
                .into_iter()
                .for_each(|score| by_task.entry(record.task).or_default().push((record, score)));
        }
        let mut runs = HashMap::new();
        let mut reviewed = Vec::new();
        for (task, answers) in
            corpus.tasks().iter().filter_map(|task| Some((task, by_task.get(task.id.as_str())?)))
        {
            let best = answers.iter().map(|(_, score)| *score).fold(0.0, f64::max);
            let (finding, reason) = if answers.iter().all(|(_, score)| *score == 1.0) {
                (Finding::EverybodySolves, None)
            } else if best < 1.0 {
                let failures =
                    answers.iter().filter_map(|(record, _)| self.failures(record, reader, &mut runs));
                let reason = unfairness(task, &Vec::from_iter(failures));
                (if reason.is_some() { Finding::LooksUnfair } else { Finding::NobodySolves }, reason)
            } else {
                continue;
            };
            let configs = BTreeSet::from_iter(answers.iter().map(|(record, _)| record.config)).len();
            reviewed.push(ReviewedTask {
                task: task.id.clone(),
                finding,
                answers: answers.len(),
                configs,
                best,
                reason,
            });
        }
        reviewed.sort_by_key(|it| it.finding);
        Ok(reviewed)
    }

    /// Null for an answer that changed nothing, or whose artifacts are not here.
    fn failures(
        &self,
        record: &Record,
        reader: &RunReader,
        runs: &mut HashMap<String, Option<StoredRun>>,
    ) -> Option<Failures> {
        let run = self.runs.iter().find(|run| {
            run.origin.as_str() == record.slot || run.slot.is_some_and(|it| it.to_string() == record.slot)
        })?;
        let stored = runs
            .entry(record.slot.into())
            .or_insert_with(|| reader.find(run.graded_in.as_str()).ok())
            .as_ref()?;
        let cell = stored.run.cells.iter().find(|cell| {
            (cell.key.config.as_str(), cell.key.task.as_str(), cell.key.repeat)
                == (record.config, record.task, record.repeat)
        })?;
        let changes: aiq_evidence::Changes = stored.artifacts.read_json(cell.workspace()?).ok()?;
        let evaluation = cell.evaluation().filter(|_| !changes.changes.is_empty())?;
        let results: Vec<CheckResult> = stored.artifacts.read_json(evaluation.output).ok()?;
        let notes: Vec<CheckNote> = stored.artifacts.read_json(evaluation.notes).ok()?;
        Some(results.into_iter().zip(notes).filter(|(result, _)| !result.passed).collect())
    }
}

fn unfairness(task: &Task, answers: &[Failures]) -> Option<String> {
    let [first, others @ ..] = answers else { return None };
    if answers.len() < LEAST_ANSWERS {
        return None;
    }
    let mut lacked = lacked_names(first);
    lacked.retain(|name| {
        !task.prompt.contains(name) && others.iter().all(|it| lacked_names(it).contains(name))
    });
    if let Some(name) = lacked.first() {
        return Some(format!("every answer lacks `{name}`, which the prompt does not name"));
    }
    let found = |failures: &Failures| Vec::from_iter(failures.iter().map(|(_, note)| note.found.clone()));
    let is_near = first.iter().any(|(result, _)| result.partial.is_some() || result.gate) && first.len() == 1;
    let lost = first.first()?.1.found.lines().find(|line| line.ends_with(')'))?;
    (is_near && others.iter().all(|it| found(it) == found(first)))
        .then(|| format!("every answer does the rest, and loses the same tests, such as {lost}"))
}

/// The names of which a language says that they do not exist.
fn lacked_names(failures: &Failures) -> BTreeSet<&str> {
    static LACKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?:has no attribute|cannot import name|No module named|unexpected keyword argument|undefined:|export named|no method named|cannot find \w+|no field) ['"`]?([\w.]+)|(\w+)\)? is not a (?:function|constructor)"#,
        )
        .expect("the pattern is valid")
    });
    let logs = failures.iter().filter_map(|(_, note)| note.log.as_deref());
    logs.flat_map(|log| LACKED.captures_iter(log))
        .filter_map(|it| it.get(1).or(it.get(2))?.as_str().rsplit('.').next())
        .collect()
}
