//! Why a corpus cannot be loaded or an answer cannot be graded. Mistakes in a task's files are
//! [`aiq_files::Problems`] instead, which come back together.

use std::io;
use std::path::PathBuf;

use aiq_evidence::{TaskId, WorkPath};

use crate::layout::DEFINITION;

const NAME_A_CORPUS: &str = "name a folder of tasks; `aiq task new FOLDER/NAME` makes one";

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum TaskError {
    #[error("{} has no one task called {name:?}{suggestion}", folder.display())]
    NoOneTask { folder: PathBuf, name: String, suggestion: String },

    #[error("{} lists the tasks of this corpus", file.display())]
    #[diagnostic(help(
        "take the task out of corpus.toml and move its folder yourself; a sealed corpus cannot change"
    ))]
    CorpusIsListed { file: PathBuf },

    #[error("{}", folder.display())]
    #[diagnostic(help("{NAME_A_CORPUS}"))]
    CorpusUnreadable { folder: PathBuf, source: io::Error },

    #[error("{} is not a folder", path.display())]
    #[diagnostic(help("{NAME_A_CORPUS}"))]
    CorpusNotAFolder { path: PathBuf },

    #[error("{} holds no tasks", folder.display())]
    #[diagnostic(help("{NAME_A_CORPUS}"))]
    CorpusEmpty { folder: PathBuf },

    #[error("{} is not a task", folder.display())]
    #[diagnostic(help("name one task's folder, the one that holds its {DEFINITION}"))]
    NotATask { folder: PathBuf },

    #[error("{} is not a folder", path.display())]
    #[diagnostic(help("name the folder that holds the work"))]
    WorkNotAFolder { path: PathBuf },

    #[error("the task {task} needs {need}")]
    #[diagnostic(help(
        "install a missing program and put its folder on PATH, or build or import a missing environment"
    ))]
    RuntimeMissing { task: TaskId, need: String },

    #[error("the set-up makes {path}, which the workspace has too")]
    #[diagnostic(help("add it to `inputs`"))]
    SetupRemakes { path: WorkPath },

    #[error("the disk was full while a check of {task} ran")]
    #[diagnostic(help("free some space where TMPDIR lies, or set it to a larger disk"))]
    DiskFull { task: TaskId },

    #[error("the gold answer of {task} fails on this machine: {cause}")]
    #[diagnostic(help("install what the check needs, or correct the task; aiq corpus check shows more"))]
    GoldFails { task: TaskId, cause: String },

    #[error("`{script}` of {task} was ended from outside by signal {signal}")]
    CheckKilled { task: TaskId, script: String, signal: i32 },

    #[error("`{script}` of {task} did not start: {cause}")]
    CheckNotStarted { task: TaskId, script: String, cause: String },
}
