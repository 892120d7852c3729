//! Replays a package offline and attests it.
//!
//! Nothing in a package is believed until it is derived again: the signature first, then each file, the shape of
//! the run, each transcript, each evaluation and the aggregates. No model is called.

mod archive;
mod failure;
mod replay;
mod seal;
mod shape;

use std::path::Path;

use aiq_evidence::json::Version;
use aiq_evidence::{
    Attestation, Envelope, Executable, Independence, Keys, Role, Statement, Subject, Time, Trust,
};
use aiq_sandbox::Sandbox;
use aiq_tasks::Corpus;
use miette::Result;

pub use crate::failure::{Cause, Rejection};
use crate::failure::{Failure, require};
use crate::replay::Replay;
use crate::seal::Opened;

pub struct Verifier<'a> {
    pub corpus: &'a Corpus,
    /// Whose packages are accepted.
    pub trust: &'a Trust,
    /// The project whose verifier key signs.
    pub keys: &'a Keys,
    pub sandbox: &'a Sandbox,
    pub jobs: usize,
}

pub enum Verification {
    Attested { attestation: Box<Attestation>, envelope: Envelope },
    Rejected(Rejection),
}

impl Verifier<'_> {
    /// Takes a package's folder or its tar archive. An error means that no verdict could be reached.
    pub fn verify(&self, package: &Path) -> Result<Verification> {
        match self.attest(package) {
            Ok(attested) => Ok(attested),
            Err(Failure::Rejected(rejection)) => Ok(Verification::Rejected(rejection)),
            Err(Failure::Undecided(error)) => Err(error),
        }
    }

    fn attest(&self, package: &Path) -> Result<Verification, Failure> {
        let unpacked = self.sandbox.scratch_folder()?;
        let folder =
            if package.is_dir() { package.into() } else { archive::unpack(package, unpacked.path())? };
        let Opened { run, signer, digest, artifacts } = seal::open(&folder, self.trust)?;
        shape::check_method(&run, self.corpus)?;
        shape::check_cells(&run)?;
        let replay = Replay { run: &run, artifacts: &artifacts, corpus: self.corpus, sandbox: self.sandbox };
        let replayed = replay.all(self.jobs)?;
        let aggregates = aiq_measure::aggregates(&run);
        require!(
            aggregates.len() == run.aggregates.len(),
            Aggregates,
            "the aggregates are not one for each configuration"
        );
        for (derived, signed) in aggregates.iter().zip(&run.aggregates) {
            let config = &derived.config;
            require!(
                derived == signed,
                Aggregates,
                "the aggregates of {config} do not follow from its cells"
            );
        }

        let key = self.keys.private(Role::Verifier)?;
        require!(key.public() != signer, Signer, "the package is signed with this verifier's own key");
        let is_own = self.keys.trust()?.runners.contains(&signer);
        let attestation = Attestation {
            version: Version,
            run: run.id,
            class: run.plan.class,
            package: digest,
            method: run.plan.method,
            runner_key: signer,
            verifier_key: key.public(),
            verifier: Executable::current()?,
            sandbox: self.sandbox.mode(),
            independence: if is_own { Independence::SelfVerified } else { Independence::SeparateKeys },
            verified_at: Time::now(),
            replayed,
            aggregates,
        };
        let statement = Statement::new(vec![Subject::new(aiq_evidence::ENVELOPE_FILE, digest)], attestation);
        let envelope = Envelope::sign(&statement, &key);
        Ok(Verification::Attested { attestation: Box::new(statement.predicate), envelope })
    }
}
