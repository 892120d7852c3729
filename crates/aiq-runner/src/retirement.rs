//! A project's part in revealing a corpus: its runs on it, and its memory that the corpus is public.

use std::path::{Path, PathBuf};

use aiq_evidence::{Reveal, Seal};
use aiq_tasks::Corpus;
use aiq_tasks::sealing::{self, Minter, Runs};
use miette::{Result, WrapErr, bail};

use crate::State;

impl State {
    /// Releases a sealed corpus with the packages of every run that this project made on it.
    pub fn reveal(&self, corpus: &Corpus, out: &Path, minter: Minter) -> Result<Reveal> {
        let (mut packages, mut at_gateway, mut unfinished) = (Vec::new(), Vec::new(), Vec::new());
        for (id, stored) in self.runs()? {
            let stored = stored
                .wrap_err_with(|| format!("the run {id} cannot be read, and may belong in the release"))?;
            match stored.package {
                _ if stored.run.plan.method.corpus != corpus.digest() => {}
                _ if stored.is_running => {
                    bail!(help = "let it finish, or stop it", "the run {id} is using this corpus")
                }
                Some(_) if stored.is_at_gateway() => at_gateway.push(stored.run.id),
                Some(package) => packages.push((stored.run.id, package)),
                None => unfinished.push(stored.run.id),
            }
        }
        self.create()?;
        let runs = Runs {
            trust: self.keys().trust()?,
            packages,
            at_gateway,
            unfinished,
            mark: self.reveal_mark(corpus),
        };
        sealing::reveal(corpus, runs, out, minter)
    }

    /// The seal of a corpus on which an Official run may be made: sealed, unchanged and never revealed.
    pub fn official_seal(&self, corpus: &Corpus) -> Result<Seal> {
        sealing::require_private(corpus)?;
        sealing::require_unmarked(&self.reveal_mark(corpus))?;
        sealing::check(corpus)
    }

    fn reveal_mark(&self, corpus: &Corpus) -> PathBuf {
        self.folder().join("revealed").join(format!("{}.json", corpus.digest()))
    }
}
