//! From a signed package to a published one. None of it calls a model, so it may happen at any later time.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use aiq_client::Gateway;
use aiq_evidence::official::{Ground, Publication, Standing};
use aiq_evidence::wire::{Listed, RunState, Submission};
use aiq_evidence::{ATTESTATION_FILE, AtPath, Attestation, Digest, Role, Run, Status, Time, durable, json};
use aiq_runner::SlotRun;
use miette::{Report, Result, ensure, miette};

use super::Turn;
use crate::steps::{Halt, Step};
use crate::{Ending, Phase};

const SUBMISSION_FILE: &str = "submission.json";
const PUBLICATION_FILE: &str = "publication.json";
const FAILURES_FILE: &str = "verifier-failures.jsonl";
const NOTHING: [&str; 0] = [];

impl Turn<'_> {
    pub(super) fn deliver(&mut self, run: &SlotRun) -> Result<Ending, Halt> {
        if matches!(self.status.state, Phase::Running | Phase::Stopped | Phase::Blocked) {
            self.set(Phase::Signed, None)?;
        }
        let package = run.package()?.expect("a run without a journal has a package");
        if run.stored.run.permit.is_some() && self.wake.project.gateway.is_some() {
            return self.hand_on(run, package);
        }
        if run.stored.run.is_withheld() {
            return self.withhold(&run.stored.run);
        }
        if self.wake.options.replay && run.stored.attestation.is_none() {
            let folder = run.stored.package.clone().unwrap_or_default();
            let arguments = [folder, "--corpus".into(), self.wake.project.corpus.clone()];
            match self.verify(Step::Verify, &arguments, package) {
                Err(halt) if halt.ending == Ending::Refused => return self.reject(halt.reason),
                verified => verified?,
            }
        }
        Ok(self.set(Phase::Published, None).map(|()| Ending::Done)?)
    }

    fn hand_on(&mut self, run: &SlotRun, package: Digest) -> Result<Ending, Halt> {
        let (signed, gateway) = (&run.stored.run, Gateway::public(self.wake.project.address()?)?);
        let look = || -> Result<Option<Listed>, Halt> {
            let listed = gateway.listed(&signed.id, signed.plan.class)?;
            Ok(listed.filter(|listed| listed.file("package") == Some(package)))
        };
        let receipt = json::load::<Submission>(&self.file(SUBMISSION_FILE), "a receipt", "").ok();
        let is_whole =
            receipt.is_some_and(|it| (it.package, &it.run, it.held) == (package, &signed.id, it.artifacts));
        let mut listed = look()?;
        if !listed.as_ref().is_some_and(|it| is_whole || it.file("attestation").is_some()) {
            match self.wake.take(Step::Submit, &[signed.id.as_str()], self.lock) {
                Err(Halt { ground: Some(Ground::Incomplete), .. }) => return self.withhold(signed),
                submitted => self.keep(SUBMISSION_FILE, json::pretty(&submitted?).as_bytes())?,
            }
            self.set(Phase::Submitted, None)?;
            listed = look()?;
        }
        let mut failure = None;
        if listed.as_ref().is_some_and(|it| matches!(it.state, RunState::Unverified | RunState::Disputed)) {
            failure = self.verify(Step::Work, &NOTHING, package).err();
            listed = look()?;
        }
        let listed =
            listed.ok_or_else(|| Report::msg("the gateway does not list the package that it took"))?;
        match listed.state {
            RunState::Verified => self.set(Phase::Verified, Some("it awaits aiq publish".into()))?,
            RunState::TrustedVerified => {
                self.collect(run, package, &listed, &gateway)?;
                run.drop_artifacts()?;
                self.set(Phase::Published, None)?;
            }
            RunState::Unverified | RunState::Disputed => {
                self.status.state = Phase::Submitted;
                return Err(failure.unwrap_or(Halt::later("another verifier holds its claim")));
            }
            state => return self.reject(format!("the gateway lists it as {state}")),
        }
        Ok(Ending::Done)
    }

    /// Keeps the attestation and the publication, if their keys are pinned and they name this very package.
    fn collect(
        &self,
        run: &SlotRun,
        package: Digest,
        listed: &Listed,
        gateway: &Gateway,
    ) -> Result<(), Halt> {
        let fetch = |kind| -> Result<Vec<u8>, Halt> {
            Ok(gateway.evidence(listed.file(kind).ok_or_else(|| miette!("the gateway lists no {kind}"))?)?)
        };
        let (attestation, publication) = (fetch("attestation")?, fetch("publication")?);
        let check = || -> Result<()> {
            let (reference, lowest) = (self.wake.project.reference()?, Standing::Retired);
            let attested = reference.open::<Attestation>(&attestation, Role::Verifier, lowest)?.document;
            let published = reference.open::<Publication>(&publication, Role::Publisher, lowest)?.document;
            ensure!(
                [attested.package, published.package] == [package; 2],
                "the gateway published another package"
            );
            let file = run.folder.join(ATTESTATION_FILE);
            durable::write(&file, &attestation).at(&file)?;
            self.keep(PUBLICATION_FILE, &publication)
        };
        Ok(check()?)
    }

    /// Each attempt that fails is added to the slot's log.
    fn verify(
        &self,
        step: Step,
        arguments: &[impl AsRef<std::ffi::OsStr>],
        package: Digest,
    ) -> Result<(), Halt> {
        let Err(halt) = self.wake.take(step, arguments, self.lock) else { return Ok(()) };
        let entry =
            serde_json::json!({"version": 1, "at": Time::now(), "package": package, "reason": halt.reason});
        let file = self.file(FAILURES_FILE);
        let mut log = OpenOptions::new().append(true).create(true).open(&file).at(&file)?;
        log.write_all(format!("{entry}\n").as_bytes()).and_then(|()| log.sync_all()).at(&file)?;
        Err(halt)
    }

    fn withhold(&mut self, run: &Run) -> Result<Ending, Halt> {
        let lost: Vec<_> = run.cells.iter().filter(|cell| cell.status != Status::Scored).collect();
        // The cells that a halt left unbought are not the cause.
        let first = lost.iter().min_by_key(|cell| cell.status == Status::Missing);
        let cause =
            first.map(|cell| format!("; {}: {}", cell.key, cell.reason.as_deref().unwrap_or_default()));
        let reason = format!(
            "no score for {} of its {} cells{}",
            lost.len(),
            run.cells.len(),
            cause.unwrap_or_default()
        );
        Ok(self.set(Phase::Unpublished, Some(reason)).map(|()| Ending::Withheld)?)
    }

    fn reject(&mut self, reason: String) -> Result<Ending, Halt> {
        Ok(self.set(Phase::Unpublished, Some(reason)).map(|()| Ending::Refused)?)
    }

    fn keep(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let file = self.file(name);
        fs::create_dir_all(file.with_file_name("")).and_then(|()| durable::write(&file, bytes)).at(&file)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.status.slot.folder(self.wake.project.state.folder()).join(name)
    }
}
