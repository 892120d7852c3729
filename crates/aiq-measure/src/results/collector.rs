//! Turns rows of text into a table, keeping each mistake with its line.

use std::collections::BTreeMap;
use std::path::Path;

use aiq_evidence::{CellStatus, Cost, Digest, TaskId, Tokens};
use aiq_files::{Problem, Problems};
use miette::Result;

use super::column::{Column, Fields, Renaming};
use super::text::{MODEL_SEPARATOR, unescape};
use super::value::{self, Point};
use crate::error::ResultsFileError;
use crate::{Origin, Record, Table, TableBuilder, Usage};

/// Reading stops at this many mistakes.
const MOST_PROBLEMS: usize = 20;

pub const MOST_ROWS: usize = 50_000_000;

pub struct Results {
    pub table: Table,
    /// Those that an export names.
    pub task_digests: BTreeMap<TaskId, Digest>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
}

pub struct Collector<'a> {
    pub name: &'a Path,
    pub point: Point,
    pub renamings: &'a [Renaming],
    builder: TableBuilder,
    /// The line of each record.
    lines: Vec<usize>,
    origin: Option<Origin>,
    task_digests: BTreeMap<TaskId, Digest>,
    problems: Vec<Problem>,
    /// The first mistake in each column of time, tokens or cost. Those never stand in the way of a score.
    unreadable: Vec<(Column, Problem)>,
}

impl<'a> Collector<'a> {
    pub fn new(name: &'a Path, renamings: &'a [Renaming]) -> Self {
        let (lines, problems, unreadable) = Default::default();
        Self {
            name,
            point: Point::Decimal,
            renamings,
            builder: TableBuilder::default(),
            lines,
            origin: None,
            task_digests: BTreeMap::new(),
            problems,
            unreadable,
        }
    }

    /// Takes a row or the mistake that it holds. Fails once reading on is pointless.
    pub fn take(&mut self, line: usize, row: Result<&Fields<'_>, String>) -> Result<()> {
        if self.lines.len() == MOST_ROWS {
            let name = self.name.display();
            let millions = MOST_ROWS / 1_000_000;
            return Err(ResultsFileError::TooManyRows { name: name.to_string(), millions }.into());
        }
        if let Err(message) = row.and_then(|fields| self.add(line, fields)) {
            self.problems.push(Problem::new(self.name, Some(line), message));
        }
        if self.problems.len() == MOST_PROBLEMS {
            self.problems.push(Problem::new(self.name, None, "reading stopped here; there may be more"));
            return Err(Problems(std::mem::take(&mut self.problems)).into());
        }
        Ok(())
    }

    fn add(&mut self, line: usize, fields: &Fields<'_>) -> Result<(), String> {
        let text = |column| unescape(&fields[column]);
        let required = |column: Column| match text(column) {
            "" => Err(format!("the row has no `{}`; fill it in or remove the row", column.name())),
            name => Ok(name),
        };
        let config = required(Column::Config)?;
        let task = required(Column::Task)?;
        let slot = text(Column::Slot);
        let score = &fields[Column::Score];
        let score = value::score(score).map_err(|fault| format!("the score {} {fault}", quoted(score)))?;
        let origin = origin(fields)?;
        if *self.origin.get_or_insert(origin) != origin {
            let apart = "runs of another corpus or method, adaptive runs and simulated runs are scored apart";
            return Err(format!("this row cannot be pooled with the first: {apart}"));
        }
        let domain = text(Column::Domain);
        if !domain.is_empty() {
            let known = self.builder.domain(task, domain);
            if known != domain {
                return Err(format!(
                    "the task {task:?} is in the domain {domain:?} here and {known:?} above"
                ));
            }
        }
        if !fields[Column::TaskDigest].is_empty() && !self.task_digests.contains_key(task) {
            let digest = fields[Column::TaskDigest].parse().map_err(|_| damaged(Column::TaskDigest))?;
            self.task_digests.insert(TaskId::new(task), digest);
        }
        if !fields[Column::Executable].is_empty() {
            self.builder.executable(slot, config, text(Column::Executable));
        }
        if !fields[Column::Model].is_empty() {
            self.builder.model(config, text(Column::Model));
        }
        for model in text(Column::ServedModel).split(MODEL_SEPARATOR).filter(|model| !model.is_empty()) {
            self.builder.served_model(slot, config, model);
        }
        let unscored = || {
            let named =
                |status: &CellStatus| fields[Column::Status].eq_ignore_ascii_case(&status.to_string());
            [CellStatus::Invalid, CellStatus::Pending, CellStatus::Unsupported]
                .into_iter()
                .find(named)
                .unwrap_or(CellStatus::Missing)
        };
        let repeat = value::repeat(&fields[Column::Repeat]);
        let usage = self.usage(line, fields);
        self.builder.add(Record { config, task, slot, repeat, score: score.ok_or_else(unscored), usage });
        self.lines.push(line);
        Ok(())
    }

    fn usage(&mut self, line: usize, fields: &Fields<'_>) -> Usage {
        let mut read = |column: Column| {
            let text = Some(&fields[column]).filter(|text| !text.is_empty())?;
            let amount = match column {
                Column::Cost | Column::CostLow | Column::CostHigh => value::dollars(text),
                Column::WallMs => value::count(text, self.point),
                _ => value::count(text, Point::Thousands),
            };
            amount.unwrap_or_else(|fault| {
                if self.unreadable.iter().all(|(known, _)| *known != column) {
                    let message =
                        format!("{} {fault}, so the column `{}` is left out", quoted(text), column.name());
                    self.unreadable.push((column, Problem::new(self.name, Some(line), message)));
                }
                None
            })
        };
        let output_tokens = read(Column::OutputTokens);
        let tokens = read(Column::InputTokens).zip(output_tokens).map(|(input, output)| Tokens {
            input,
            cached_input: read(Column::CachedInputTokens),
            cache_write_input: read(Column::CacheWriteInputTokens),
            output,
            reasoning: read(Column::ReasoningTokens),
        });
        let ends = read(Column::Cost)
            .map(|cost| (cost, cost))
            .or_else(|| read(Column::CostLow).zip(read(Column::CostHigh)));
        let cost = ends.map(|(low_nano_usd, high_nano_usd)| Cost { low_nano_usd, high_nano_usd });
        Usage { wall_ms: read(Column::WallMs), output_tokens, tokens, cost }
    }

    pub fn finish(mut self) -> Result<Results> {
        let mut table = self.builder.finish(self.origin.unwrap_or_default());
        for twice in table.duplicates().take(MOST_PROBLEMS) {
            let [first, second] = twice.records.map(|record| self.lines[record]);
            let fix = "remove the duplicate, or tell them apart in a `repeat` or `slot` column";
            let message = format!("{} on {} is already on line {first}; {fix}", twice.config, twice.task);
            self.problems.push(Problem::new(self.name, Some(second), message));
        }
        if self.problems.is_empty() && table.rows.iter().all(|row| row.score().is_none()) {
            self.problems.push(Problem::new(
                self.name,
                None,
                "no row has a `score`; if yours has another name, give it with --column score=HEADING",
            ));
        }
        if !self.problems.is_empty() {
            self.problems.sort();
            return Err(Problems(self.problems).into());
        }
        for (column, _) in &self.unreadable {
            table.usage.edit(|usage| forget(usage, *column));
        }
        Ok(Results {
            table,
            task_digests: self.task_digests,
            notes: self.unreadable.iter().map(|(_, problem)| problem.to_string()).collect(),
        })
    }
}

/// A total over only the readable rows would pass for the whole.
fn forget(usage: &mut Usage, column: Column) {
    match column {
        Column::WallMs => usage.wall_ms = None,
        Column::Cost | Column::CostLow | Column::CostHigh => usage.cost = None,
        Column::OutputTokens => (usage.output_tokens, usage.tokens) = (None, None),
        _ => usage.tokens = None,
    }
}

fn damaged(column: Column) -> String {
    format!("`{}` is not as `aiq export` wrote it", column.name())
}

/// What an exported row says of its run.
fn origin(fields: &Fields<'_>) -> Result<Origin, String> {
    let given = |column| Some(&fields[column]).filter(|text| !text.is_empty());
    Ok(Origin {
        method: given(Column::Method)
            .map(|text| value::method(text).ok_or_else(|| damaged(Column::Method)))
            .transpose()?,
        synthetic: fields[Column::Class].eq_ignore_ascii_case("synthetic"),
        adaptive: given(Column::Adaptive)
            .map(str::parse)
            .transpose()
            .map_err(|_| damaged(Column::Adaptive))?,
    })
}

/// The start of a text, for a message.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(80).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
