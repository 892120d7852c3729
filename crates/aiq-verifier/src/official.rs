//! What a pinned verifier signs beside attestations: qualifications and banks.

use std::path::Path;

use aiq_evidence::json::{self, Version};
use aiq_evidence::official::{
    Admission, BuildReceipt, Purpose, Qualification, Reference, Standing, check_complete,
};
use aiq_evidence::{
    AtPath, Digest, ENVELOPE_FILE, Envelope, Executable, PrivateKey, Role, SandboxMode, Time, insist,
};
use aiq_measure::Table;
use aiq_tasks::sealing;
use miette::Result;

use crate::{Replayed, Verifier};

/// A verifier whose key, corpus and toolchain are a reference's.
pub struct Authority<'a> {
    pub(crate) verifier: Verifier<'a>,
    pub(crate) reference: &'a Reference,
    pub(crate) key: PrivateKey,
}

/// A build receipt whose digest came by another way than the file.
pub struct Build(BuildReceipt);

impl Build {
    pub fn load(file: &Path, expected: Digest) -> Result<Self> {
        let bytes = std::fs::read(file).at(file)?;
        let found = Digest::of(&bytes);
        insist!(found == expected, WrongBuild, "the build receipt has the digest {found}, not {expected}");
        Ok(Self(
            json::parse(&bytes)
                .map_err(|error| miette::miette!("{} is not a build receipt: {error}", file.display()))?,
        ))
    }

    fn require(&self, executable: &Executable, whose: &str) -> Result<()> {
        let is_listed = self.0.executables.iter().any(|built| built.sha256 == executable.sha256);
        insist!(
            is_listed,
            WrongBuild,
            "the build receipt does not list {whose} executable, {}",
            executable.sha256
        );
        Ok(())
    }
}

impl<'a> Authority<'a> {
    pub fn new(verifier: Verifier<'a>, reference: &'a Reference) -> Result<Self> {
        let key = verifier.keys.existing(Role::Verifier)?;
        reference.key(key.public().id(), Role::Verifier, Standing::Active)?;
        insist!(
            verifier.sandbox.mode() != SandboxMode::None,
            Unsandboxed,
            "a pinned verifier needs the sandbox"
        );
        let seal = sealing::check(verifier.corpus)?;
        insist!(
            seal.commitment() == reference.commitment,
            WrongCorpus,
            "the corpus has another seal than the reference's"
        );
        sealing::check_toolchain(&seal, verifier.sandbox)?;
        Ok(Self { verifier, reference, key })
    }

    pub fn qualify(&self, package: &Path) -> Result<(Qualification, Envelope)> {
        let Replayed { run, digest, .. } = self.verifier.replay(package)??;
        let permit = self.reference.check_qualification(&run)?;
        let is_declared = permit.purpose.qualifier() == Some(self.key.public());
        insist!(is_declared, WrongRole, "the qualification was declared for another verifier");
        let qualification = Qualification {
            version: Version,
            run: run.id.clone(),
            package: digest,
            commitment: permit.commitment,
            method: run.plan.method,
            configs: run.plan.configs.iter().map(|config| config.id.clone()).collect(),
            qualified_at: Time::now(),
        };
        Ok((qualification.clone(), Envelope::about(ENVELOPE_FILE, digest, qualification, &self.key)))
    }

    /// `qualification` is the envelope that [`Authority::qualify`] gave.
    pub fn admit(&self, package: &Path, qualification: &[u8], build: Build) -> Result<(Admission, Envelope)> {
        let qualified =
            self.reference.open::<Qualification>(qualification, Role::Verifier, Standing::Retired)?;
        let is_same = (qualified.document.commitment, qualified.document.method)
            == (self.reference.commitment, self.reference.method);
        insist!(is_same, WrongCorpus, "the qualification is of another corpus or method");
        build.require(&Executable::current()?, "this verifier's")?;

        let Replayed { run, digest, .. } = self.verifier.replay(package)??;
        self.reference.check_plan(&run.plan, Purpose::Calibration)?;
        let permit = self.reference.check_run(&run)?;
        insist!(permit.purpose == Purpose::Calibration, WrongClass, "a qualification gives no bank");
        check_complete(&run)?;
        build.require(&permit.runner, "the runner's")?;
        let calibration = Table::of_run(&run).calibrate()?;
        let failed = calibration
            .gates
            .iter()
            .filter_map(|gate| Some(format!("{} ({})", gate.id, gate.advice.as_ref()?)));
        insist!(
            calibration.admissible,
            WrongBank,
            "the calibration fails its gates: {}",
            failed.collect::<Vec<_>>().join("; ")
        );
        let admission = Admission {
            version: Version,
            run: run.id.clone(),
            package: digest,
            commitment: permit.commitment,
            bank: calibration.bank(),
            qualification: qualified.digest,
            build: build.0,
            admitted_at: Time::now(),
        };
        Ok((admission.clone(), Envelope::about(ENVELOPE_FILE, digest, admission, &self.key)))
    }
}
