//! `aiq corpus`: prove a corpus, or make one from another benchmark.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use aiq_evidence::TaskId;
use aiq_sandbox::Isolation;
use aiq_tasks::text::counted;
use aiq_tasks::{Audit, CLASSES, Proof, humaneval};
use clap::Subcommand;
use indicatif::{ProgressBar, ProgressFinish};
use miette::Result;

use super::task::{SandboxChoice, shell_word};
use crate::output::{self, Output, Verdict};

#[derive(Subcommand)]
pub enum Command {
    /// Report every mistake in a corpus, and grade each task's acceptance folders
    Check {
        /// A folder of tasks, or one task
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Tasks graded at once [default: the number of processors]
        #[arg(long, value_name = "N")]
        jobs: Option<NonZero<usize>>,
        #[command(flatten)]
        sandbox: SandboxChoice,
    },
    /// Generate the private AIQ Core corpus from a secret seed
    Mint(super::mint::Options),
    /// Turn another benchmark into a corpus
    #[command(subcommand)]
    Import(Benchmark),
}

#[derive(Subcommand)]
pub enum Benchmark {
    /// Python functions from their docstrings
    Humaneval {
        /// HumanEval.jsonl or HumanEval.jsonl.gz
        source: PathBuf,
        /// A new or empty folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        sandbox: SandboxChoice,
    },
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Check { folder, jobs, sandbox } => check(&folder, jobs, sandbox.isolation(), output),
            Self::Mint(options) => options.execute(output),
            Self::Import(Benchmark::Humaneval { source, out, sandbox }) => {
                let import = humaneval::import(&source, &out, sandbox.isolation())?;
                output.print(&import, |import| output::printable(&imported(import, &out)));
                Ok(Verdict::Done)
            }
        }
    }
}

fn check(
    folder: &Path,
    jobs: Option<NonZero<usize>>,
    isolation: Isolation,
    output: Output,
) -> Result<Verdict> {
    let jobs = jobs.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN);
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let audit = Audit::of(folder, isolation, jobs, &|done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    })?;
    drop(bar);
    output.print(&audit, render);
    Ok(if audit.problems.is_empty() { Verdict::Done } else { Verdict::Negative })
}

fn render(audit: &Audit) -> String {
    let mut cases: Vec<&str> =
        audit.tasks.iter().flat_map(|proof| proof.acceptance.keys()).map(String::as_str).collect();
    cases.sort_by_key(|&case| {
        (CLASSES.iter().position(|class| case.starts_with(class)).unwrap_or(CLASSES.len()), case)
    });
    cases.dedup();
    let row = |proof: &Proof| {
        let score = |case: &&str| match proof.acceptance.get(*case) {
            Some(Some(score)) => format!("{score:.2}"),
            Some(None) => "no score".into(),
            None => "-".into(),
        };
        [proof.id.to_string(), proof.domain.clone()].into_iter().chain(cases.iter().map(score)).collect()
    };
    let scores: Vec<_> = cases.iter().map(|case| format!(">{}", output::printable(case))).collect();
    let headings: Vec<_> = ["task", "domain"].into_iter().chain(scores.iter().map(String::as_str)).collect();
    let table = (!audit.tasks.is_empty()).then(|| output::table(&headings, audit.tasks.iter().map(row)));
    let warnings = audit.warnings.iter().map(|warning| format!("warning: {warning}\n"));
    let findings: String =
        warnings.chain(audit.problems.iter().map(|problem| format!("problem: {problem}\n"))).collect();
    let verdict = match audit.problems.len() {
        0 => format!("No problems in {}.", counted(audit.tasks.len() as u64, "task")),
        problems => format!("The corpus is unsound: {}.", counted(problems as u64, "problem")),
    };
    let parts = [table.unwrap_or_default(), output::printable(&findings), verdict];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn imported(import: &humaneval::Import, out: &Path) -> String {
    let out = out.to_string_lossy();
    let mut lines = vec![format!("Imported {} into {out}.", counted(import.tasks.len() as u64, "task"))];
    if !import.in_process.is_empty() {
        let ids: Vec<_> = import.in_process.iter().map(TaskId::as_str).collect();
        lines.push(format!(
            "Graded inside the solution's process, for want of fixed answers: {}",
            ids.join(", ")
        ));
    }
    lines.push(format!("Prove them with: aiq corpus check {}", shell_word(&out)));
    lines.join("\n")
}
