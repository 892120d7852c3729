//! A project's part in revealing a corpus: its runs on it, and its memory that the corpus is public.

use std::path::Path;

use aiq_evidence::{Digested, Reveal, Seal};
use aiq_project::{Project, StateFolder, clock};
use aiq_tasks::Corpus;
use aiq_tasks::sealing::{self, Runs};
use miette::{Result, WrapErr};

use crate::error::OfficialError;

/// Releases a sealed corpus with the packages of every run that this project made on it.
pub fn reveal(project: &Project, corpus: &Corpus, out: &Path) -> Result<Reveal> {
    let state = &project.state;
    let reader = project.reader()?;
    let mut runs = Runs {
        trust: state.keys().trust()?,
        packages: Vec::new(),
        at_gateway: Vec::new(),
        unfinished: Vec::new(),
        mark: state.reveal_record(corpus.digest()),
    };
    for folder in state.run_folders()? {
        let unread = || format!("the run {} cannot be read, and may belong in the release", folder.id);
        let stored = reader.read(&folder).wrap_err_with(unread)?;
        let id = stored.run.id.clone();
        match &stored.package {
            _ if stored.run.plan.method.corpus != corpus.digest() => {}
            _ if stored.is_running => return Err(OfficialError::CorpusInUse(id).into()),
            Some(_) if stored.is_at_gateway() => runs.at_gateway.push(id),
            Some(package) => runs.packages.push((id, package.path.clone())),
            None => runs.unfinished.push(id),
        }
    }
    state.create()?;
    sealing::reveal(corpus, runs, out, clock::now())
}

/// The seal of a corpus on which an Official run may be made: sealed, unchanged and never revealed.
pub fn private_seal(state: &StateFolder, corpus: &Corpus) -> Result<Digested<Seal>> {
    sealing::require_private(corpus)?;
    sealing::require_unmarked(&state.reveal_record(corpus.digest()))?;
    sealing::check(corpus)
}
