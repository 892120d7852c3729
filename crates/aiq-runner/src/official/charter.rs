//! The reference under which a plan is run, and the checks that give it a permit.

use std::path::Path;

use aiq_evidence::json::Version;
use aiq_evidence::official::{Admission, Permit, Purpose, Reference, Standing};
use aiq_evidence::{Class, Digest, Envelope, Executable, Role, RunId, Seal, Shard, Time, insist};
use aiq_sandbox::Sandbox;
use aiq_tasks::{contrast, sealing};
use miette::{Result, WrapErr, bail, miette};

use super::canaries;
use crate::{Planned, Project, Selection};

pub struct Charter {
    pub reference: Reference,
    pub purpose: Purpose,
}

impl Charter {
    /// Calibration and Official runs have one where the project names a reference.
    pub(crate) fn of(project: &Project, selection: &Selection) -> Result<Option<Self>> {
        let Some(file) = project.reference.as_ref().filter(|_| selection.class.is_strict()) else {
            return Ok(None);
        };
        let reference = Reference::load(file)?;
        let purpose = match (selection.class, selection.qualifier) {
            (Class::Official, _) => Purpose::Official,
            (_, None) => Purpose::Calibration,
            (_, Some(verifier)) => {
                reference.key(verifier.id(), Role::Verifier, Standing::Active)?;
                Purpose::Qualification { verifier }
            }
        };
        Ok(Some(Self { reference, purpose }))
    }

    pub(crate) fn check(&self, planned: &Planned, seal: &Seal) -> Result<()> {
        self.reference.check_plan(&planned.plan.whole(), self.purpose)?;
        insist!(
            seal.commitment() == self.reference.commitment,
            WrongCorpus,
            "the corpus has another seal than the reference's"
        );
        let (jobs, workers) =
            (planned.project.jobs * planned.plan.shard.map_or(1, Shard::count), self.reference.workers);
        insist!(
            self.purpose != Purpose::Official || jobs >= workers,
            TooFewWorkers,
            "the reference requires {workers} workers, and the run has {jobs}; set `jobs` in aiq.toml"
        );
        let bank = planned.project.bank.as_ref().filter(|_| self.purpose == Purpose::Official);
        bank.map_or(Ok(()), |file| self.check_admitted(file))
    }

    fn check_admitted(&self, file: &Path) -> Result<()> {
        let bytes = Envelope::read_bytes(file).map_err(|error| miette!(error))?;
        let opened = self.reference.open::<Admission>(&bytes, Role::Verifier, Standing::Retired);
        opened.map(drop).wrap_err_with(|| {
            format!("{} is not a bank that aiq verifier admit-calibration signed", file.display())
        })
    }

    /// Proves the toolchain, the graders and the sandbox. It calls no model.
    pub(crate) fn permit(&self, planned: &Planned, sandbox: &Sandbox, run: RunId) -> Result<Permit> {
        let seal = planned.seal.as_ref().expect("a plan under a reference has its seal");
        sealing::check_toolchain(seal, sandbox)?;
        planned.corpus.tasks().iter().try_for_each(|task| task.require_runtime(sandbox))?;
        let canaries = canaries::prove(sandbox, &planned.corpus, &planned.project.state)?;
        let graders = contrast::run(planned.project.isolation)?;
        if let Some(problem) = graders.problems.first() {
            bail!(
                help = "aiq corpus contrast shows every case",
                "the graders fail the Contrast corpus here: {problem}"
            );
        }
        Ok(Permit {
            version: Version,
            run,
            purpose: self.purpose,
            plan: planned.plan.whole().digest(),
            shards: planned.plan.shard.map(Shard::count),
            reference: self.reference.digest(),
            commitment: seal.commitment(),
            bank: planned.bank.as_ref().map(Digest::of_json),
            runner: Executable::current()?,
            toolchain: seal.toolchain.clone(),
            contrast: graders.digest.expect("a corpus without problems has a digest"),
            canaries,
            admitted_at: Time::now(),
        })
    }
}
