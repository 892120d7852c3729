//! `aiq init`

use clap::Args;
use miette::Result;
use serde_json::json;

use super::ProjectChoice;
use crate::output::{Output, Verdict, printable};

#[derive(Args)]
pub struct Init {
    #[command(flatten)]
    project: ProjectChoice,
}

impl Init {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let file = &self.project.file;
        let has_examples = aiq_runner::examples::init(file)?;
        let corpus = aiq_runner::Project::defaults(file).corpus;
        let (file, corpus) = (file.to_string_lossy(), corpus.to_string_lossy());
        output.print(&json!({"config": file, "corpus": corpus, "examples": has_examples}), |_| {
            let tasks = if has_examples { "Put example tasks in" } else { "Kept the tasks in" };
            printable(&format!(
                "Wrote {file}. {tasks} {corpus}/.\n\nName your agents in {file}, then:\n  \
                 aiq doctor         checks the set-up\n  \
                 aiq run --dry-run  prints the plan\n  \
                 aiq run            buys and scores the answers"
            ))
        });
        Ok(Verdict::Done)
    }
}
