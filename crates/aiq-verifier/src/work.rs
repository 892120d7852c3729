//! Replays one package for a gateway, under a lease.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use aiq_client::Gateway;
use aiq_evidence::json::Version;
use aiq_evidence::official::{Objection, Standing};
use aiq_evidence::wire::{Claim, Receipt};
use aiq_evidence::{
    ARTIFACTS_FOLDER, AtPath, ENVELOPE_FILE, Envelope, Role, Run, RunId, Subject, Time, bundle,
};
use miette::{Result, WrapErr, bail, miette};
use serde::Serialize;

use crate::{Authority, Rejection};

#[derive(Debug, Serialize)]
pub struct Worked {
    pub run: RunId,
    pub attempt: u32,
    #[serde(flatten)]
    pub receipt: Receipt,
    /// Null if the replay matched exactly.
    pub rejection: Option<Rejection>,
}

impl Authority<'_> {
    /// `None` if no package is free. A fault of this machine or of the store releases the claim, and is no verdict.
    pub fn work(&self, gateway: &Gateway, lease_seconds: u32) -> Result<Option<Worked>> {
        let Some(claim) = &gateway.claim(lease_seconds)? else { return Ok(None) };
        let (at_work, ended) = mpsc::channel::<()>();
        let worked = thread::scope(|scope| {
            scope.spawn(move || {
                // A renewal that fails is tried again. If the lease is lost, the verdict is refused.
                while ended.recv_timeout(Duration::from_secs(lease_seconds.into()) / 4)
                    == Err(RecvTimeoutError::Timeout)
                {
                    let _ = gateway.renew(claim, lease_seconds);
                }
            });
            let _at_work = at_work;
            self.judge(gateway, claim)
        });
        if let Err(fault) = &worked {
            // Without a release, the lease runs out.
            let _ = gateway.release(claim, format!("{fault:#}"));
        }
        worked.map(Some).wrap_err_with(|| format!("the run {} has no verdict", claim.run))
    }

    fn judge(&self, gateway: &Gateway, claim: &Claim) -> Result<Worked> {
        let folder = self.verifier.sandbox.scratch_folder()?;
        self.download(gateway, claim, folder.path())?;
        let Claim { run, package, attempt, .. } = claim.clone();
        let (verdict, rejection) = match self.verifier.replay(folder.path())? {
            Ok(replayed) => (self.verifier.attest(&replayed, &self.key)?.1, None),
            Err(rejection) => {
                let Rejection { cause, reason } = rejection.clone();
                let objection = Objection {
                    version: Version,
                    run: run.clone(),
                    package,
                    attempt,
                    cause,
                    reason,
                    objected_at: Time::now(),
                };
                (Envelope::about(ENVELOPE_FILE, package, objection, &self.key), Some(rejection))
            }
        };
        Ok(Worked { run, attempt, receipt: gateway.conclude(claim, &verdict.to_bytes())?, rejection })
    }

    /// The gateway checked these bytes when it took them, so any damage is the store's and not the runner's.
    fn download(&self, gateway: &Gateway, claim: &Claim, folder: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        gateway.fetch(claim, None)?.take(Envelope::MAX_BYTES).read_to_end(&mut bytes).at(folder)?;
        let signed = self.reference.open::<Run>(&bytes, Role::Runner, Standing::Retired)?;
        if signed.digest != claim.package {
            bail!("the gateway sent another envelope than the claim names");
        }
        self.reference.check_run(&signed.document)?;
        let (artifacts, digests) = (folder.join(ARTIFACTS_FOLDER), Subject::artifacts(&signed.subjects));
        fs::write(folder.join(ENVELOPE_FILE), bytes).and_then(|()| fs::create_dir(&artifacts)).at(folder)?;
        let mut due = &digests[..];
        for &position in &claim.bundles {
            let mut file = BufReader::new(gateway.fetch(claim, Some(position))?);
            let held = bundle::check(&mut file, due)
                .map_err(|error| miette!("the store's bundle {position} is damaged: {error}"))?;
            due = &due[held..];
            let unpack = |digest: aiq_evidence::Digest, content: &mut dyn Read| {
                io::copy(content, &mut File::create(artifacts.join(digest.to_string()))?).map(drop)
            };
            file.rewind().and_then(|()| bundle::read(file, unpack)).at(&artifacts)?;
        }
        if !due.is_empty() {
            bail!("the gateway sent only some of the package's artifacts");
        }
        Ok(())
    }
}
