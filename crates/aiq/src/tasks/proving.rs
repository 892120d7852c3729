//! Proves a corpus, and prints what was found.

use std::num::NonZero;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use aiq_files::counted;
use aiq_tasks::{Audit, CLASSES, Proof, contrast};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use miette::Result;

use crate::arguments::SandboxChoice;
use crate::terminal::output;

/// Where no bar is drawn, as in a log, a long check says at most this often how far it is.
const NOTE_EVERY: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Proving {
    /// Tasks graded at once [default: the number of processors]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Proving {
    pub fn audit(&self, folder: &Path) -> Result<Audit> {
        let processors = || std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let noted_at = Mutex::new(Instant::now());
        Audit::of(folder, self.sandbox.isolation(), self.jobs.unwrap_or_else(processors), &|done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
            let mut noted_at = noted_at.lock().expect("no holder panics");
            if bar.is_hidden() && noted_at.elapsed() > NOTE_EVERY {
                *noted_at = Instant::now();
                output::note(&format!("Checked {done} of {}", counted(all, "task")));
            }
        })
    }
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
        0 => format!("No problems in {}.", counted(audit.tasks.len(), "task")),
        problems => format!("The corpus is unsound: {}.", counted(problems, "problem")),
    };
    let sealed =
        audit.commitment.map(|commitment| format!("It matches its seal, with the commitment {commitment}."));
    let parts =
        [table.unwrap_or_default(), output::printable(&findings), verdict, sealed.unwrap_or_default()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}
