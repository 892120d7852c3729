//! Lints a corpus and proves each of its tasks.

mod acceptance;
mod cheat;
mod cheats;
mod findings;
mod flaky;
mod grader;
mod history;
mod inputs;
mod leaks;
mod links;
mod listing;
mod optional;
mod outputs;
mod payload;
mod proof;
mod prover;
mod search;

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use aiq_evidence::Digest;
use aiq_files::Problem;
use aiq_sandbox::Isolation;
use miette::Result;
use serde::Serialize;

use crate::layout::ACCEPTANCE;
use crate::{Corpus, sealing};

pub use self::acceptance::CLASSES;
pub use self::proof::Proof;

#[derive(Debug, Serialize)]
pub struct Audit {
    /// Null while any task does not load.
    pub digest: Option<Digest>,
    /// Null unless the corpus is sealed and unchanged.
    pub commitment: Option<Digest>,
    pub tasks: Vec<Proof>,
    /// What makes the corpus unsound.
    pub problems: Vec<Problem>,
    /// What is left unproven, or looks wrong and may not be.
    pub warnings: Vec<Problem>,
}

impl Audit {
    /// A sealed task cannot be mended, so its checks must have met every kind of answer.
    pub fn require_every_class(&mut self, corpus: &Corpus) {
        for (proof, task) in self.tasks.iter().filter_map(|proof| Some((proof, corpus.task(&proof.id)?))) {
            let is_lacking = |class: &&str| !proof.acceptance.keys().any(|case| case.starts_with(class));
            let weighted: Vec<_> = task.rubric.checks.iter().filter(|check| check.weight > 0).collect();
            let has_parts = weighted.len() > 1 && weighted.iter().any(|check| !check.gate);
            let needed = CLASSES.into_iter().filter(|class| has_parts || *class != acceptance::PARTIAL);
            let lacking: Vec<_> = needed.filter(is_lacking).collect();
            if !lacking.is_empty() {
                let message =
                    format!("a seal needs a case of every class, and this task lacks {}", lacking.join(", "));
                self.problems.push(Problem::new(task.folder.join(ACCEPTANCE), None, message));
            }
        }
    }

    /// Calls `progress` with the tasks done and the tasks in all.
    pub fn of(
        folder: &Path,
        isolation: Isolation,
        jobs: NonZero<usize>,
        progress: &(impl Fn(usize, usize) + Sync),
    ) -> Result<Self> {
        let (corpus, mut problems) = Corpus::survey(folder)?;
        let digest = problems.is_empty().then(|| corpus.digest());
        let seal = (digest.is_some() && sealing::is_sealed(&corpus)).then(|| sealing::check(&corpus));
        let broken = |error: miette::Report| {
            problems.push(Problem::new(folder.join(sealing::SEAL_FILE), None, format!("{error:#}")));
        };
        let commitment = seal.and_then(|seal| seal.map_err(broken).ok()).map(|seal| seal.commitment());
        let tasks = corpus.tasks();
        let sandbox = corpus.grading_sandbox(isolation)?;
        let next = AtomicUsize::new(0);
        let done = AtomicUsize::new(0);
        let work = || {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let proofs = claims.map_while(|index| Some((index, prover::prove(tasks.get(index)?, &sandbox))));
            proofs
                .inspect(|_| progress(done.fetch_add(1, Ordering::Relaxed) + 1, tasks.len()))
                .collect::<Vec<_>>()
        };
        let mut proofs: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs.get().min(tasks.len())).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().expect("proving a task does not panic"))
                .collect()
        });
        proofs.sort_by_key(|(index, _)| *index);
        let tasks: Vec<Proof> = proofs.into_iter().map(|(_, proof)| proof).collect::<Result<_>>()?;
        problems.extend(tasks.iter().flat_map(|proof| proof.findings.problems.clone()));
        let warnings = tasks.iter().flat_map(|proof| proof.findings.warnings.clone()).collect();
        Ok(Self { digest, commitment, tasks, problems, warnings })
    }
}
