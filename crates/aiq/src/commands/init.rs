//! `aiq init`

use std::fs;

use aiq_evidence::{AtPath, durable};
use aiq_runner::{Project, STARTER};
use aiq_suite::{Level, Mint};
use aiq_tasks::text::counted;
use clap::Args;
use miette::{Result, bail};
use serde_json::json;

use super::{ProjectChoice, mint};
use crate::output::{Output, Verdict, printable};

#[derive(Args)]
pub struct Init {
    /// Leave the corpus to you, and mint none
    #[arg(long)]
    no_mint: bool,
    #[command(flatten)]
    project: ProjectChoice,
}

impl Init {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let file = &self.project.file;
        if file.exists() {
            bail!(
                help = "aiq doctor checks it",
                "{} already exists, and nothing was changed",
                file.display()
            );
        }
        let corpus = Project::defaults(file).corpus;
        let is_occupied = fs::read_dir(&corpus).is_ok_and(|mut entries| entries.next().is_some());
        let mut minted = 0;
        if !self.no_mint && !is_occupied {
            let mint = Mint::new(mint::fresh_seed()?, Level::default());
            mint::write(&mint, &corpus)?;
            minted = mint.tasks().len() as u64;
        }
        fs::create_dir_all(&corpus).at(&corpus)?;
        durable::create(file, STARTER.as_bytes(), 0o666).at(file)?;
        let (file, corpus) = (file.to_string_lossy(), corpus.to_string_lossy());
        output.print(&json!({"config": file, "corpus": corpus, "minted": minted}), |_| {
            let tasks = match minted {
                0 if is_occupied => format!("Kept the tasks in {corpus}/."),
                0 => format!("Add a task with: aiq task new {corpus}/NAME"),
                _ => format!("Minted {} into {corpus}/, which Git ignores.", counted(minted, "private task")),
            };
            printable(&format!(
                "Wrote {file}. {tasks}\n\nName your agents in {file}, then:\n  \
                 aiq doctor         checks the set-up\n  \
                 aiq run --dry-run  prints the plan\n  \
                 aiq run            buys and scores the answers"
            ))
        });
        Ok(Verdict::Done)
    }
}
