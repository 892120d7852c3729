//! Why a corpus was not minted.

use std::io;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum MintError {
    #[error("minting core-2 needs Node.js, and `node` does not start")]
    #[diagnostic(help(
        "install Node.js 20 or later, which the tasks need too. `aiq init --no-mint` and \
         `aiq corpus mint --suite core-1` do without it"
    ))]
    NoNode(#[source] io::Error),

    #[error("Node.js did not make the task {task}: {cause}")]
    #[diagnostic(help("it takes Node.js 20 or later; see which one `node --version` finds"))]
    NodeFailed { task: &'static str, cause: String },

    #[error("a task's files cannot be written")]
    Write(#[from] io::Error),
}
