//! `aiq corpus`: prove a corpus.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use aiq_tasks::text::counted;
use aiq_tasks::{Audit, CLASSES, Proof, contrast};
use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressFinish};
use miette::Result;

use super::sealing;
use super::task::SandboxChoice;
use crate::output::{self, Output, Verdict};

#[derive(Subcommand)]
pub enum Command {
    /// Report mistakes and leaks in a corpus, grade its acceptance folders, and try the stock cheats
    Check {
        /// A folder of tasks, or one task
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        proving: Proving,
    },
    /// Test the graders on near-identical right and wrong answers
    Contrast {
        /// A Contrast corpus of your own [default: the built-in one]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        sandbox: SandboxChoice,
    },
    /// Commit to a reviewed corpus, once, and write its public catalog
    Seal(sealing::Seal),
    /// Release a retired corpus: its seed, its seal and its runs' packages
    Reveal(sealing::Reveal),
    /// Rebuild a revealed corpus, and check it against its commitment
    Restore(sealing::Restore),
    /// Generate the private AIQ Core corpus from a secret seed
    Mint(super::mint::Options),
    /// Turn another benchmark into a corpus
    #[command(subcommand)]
    Import(super::import::Benchmark),
}

#[derive(Args)]
pub struct Proving {
    /// Tasks graded at once [default: the number of processors]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Check { folder, proving } => Ok(report(&proving.audit(&folder)?, output)),
            Self::Contrast { folder, sandbox } => {
                let audit = match folder {
                    Some(folder) => contrast::run_folder(&folder, sandbox.isolation())?,
                    None => contrast::run(sandbox.isolation())?,
                };
                Ok(report(&audit, output))
            }
            Self::Seal(seal) => seal.execute(output),
            Self::Reveal(reveal) => reveal.execute(output),
            Self::Restore(restore) => restore.execute(output),
            Self::Mint(options) => options.execute(output),
            Self::Import(benchmark) => benchmark.execute(output),
        }
    }
}

impl Proving {
    pub fn audit(&self, folder: &Path) -> Result<Audit> {
        let processors = || std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Audit::of(folder, self.sandbox.isolation(), self.jobs.unwrap_or_else(processors), &|done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        })
    }
}

fn report(audit: &Audit, output: Output) -> Verdict {
    output.print(audit, render);
    if audit.problems.is_empty() { Verdict::Done } else { Verdict::Negative }
}

pub fn render(audit: &Audit) -> String {
    let mut cases: Vec<&str> =
        audit.tasks.iter().flat_map(|proof| proof.acceptance.keys()).map(String::as_str).collect();
    cases.sort_by_key(|&case| {
        let mut known = contrast::CASES[..5].iter().chain(&CLASSES);
        (known.position(|class| case.starts_with(class)).unwrap_or(usize::MAX), case)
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
    let sealed =
        audit.commitment.map(|commitment| format!("It matches its seal, with the commitment {commitment}."));
    let parts =
        [table.unwrap_or_default(), output::printable(&findings), verdict, sealed.unwrap_or_default()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}
