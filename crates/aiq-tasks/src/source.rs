//! The `[source]` table: the change in a Git history from which a task was mined. It decides no score.

use aiq_files::toml_file::Table;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub commit: String,
    /// The workspace is this commit's.
    pub parent: String,
    /// All that the change consists of.
    pub commits: Vec<String>,
    pub date: String,
    /// Of source, added or removed.
    pub lines: u64,
    pub files: u64,
    pub statement: StatementOrigin,
    /// The configuration that wrote the statement.
    pub writer: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatementOrigin {
    Message,
    /// The message, with some of the tests.
    Examples,
    Model,
}

impl StatementOrigin {
    const NAMES: [(&str, Self); 3] =
        [("message", Self::Message), ("examples", Self::Examples), ("model", Self::Model)];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl Source {
    pub(crate) fn read(table: &Table) -> Option<Self> {
        table.allow(&["commit", "parent", "commits", "date", "lines", "files", "statement", "writer"]);
        Some(Self {
            parent: table.get("parent").unwrap_or_default(),
            commits: table.one_or_more("commits").unwrap_or_default(),
            date: table.get("date").unwrap_or_default(),
            lines: table.get("lines").unwrap_or_default(),
            files: table.get("files").unwrap_or_default(),
            statement: table.choice("statement", &StatementOrigin::NAMES).unwrap_or(StatementOrigin::Message),
            writer: table.get("writer"),
            commit: table.require("commit")?,
        })
    }
}
