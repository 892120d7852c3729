//! The publisher signs only what it has checked against its own copy of the reference.

use aiq_evidence::json::Version;
use aiq_evidence::official::{Disclosure, Publication, Reference, Standing, Withdrawal};
use aiq_evidence::wire::{Due, Receipt};
use aiq_evidence::{
    Attestation, Digest, ENVELOPE_FILE, Envelope, PrivateKey, Role, RunId, Seal, Time, insist,
};
use miette::Result;

use crate::{Document, Gateway};

pub struct Publisher {
    gateway: Gateway,
    reference: Reference,
    key: PrivateKey,
}

impl Publisher {
    pub fn new(gateway: Gateway, reference: Reference, key: PrivateKey) -> Result<Self> {
        reference.key(key.public().id(), Role::Publisher, Standing::Active)?;
        Ok(Self { gateway, reference, key })
    }

    /// The verified runs among those named, or all of them.
    pub fn due(&self, named: &[RunId]) -> Result<Vec<Due>> {
        let mut due = self.gateway.due()?;
        for run in named {
            let is_due = due.iter().any(|it| it.run == *run);
            insist!(
                is_due,
                Unverified,
                "{run} does not await publication: it is unknown, unverified or published"
            );
        }
        due.retain(|it| named.is_empty() || named.contains(&it.run));
        Ok(due)
    }

    pub fn publish(&self, due: &Due) -> Result<Receipt> {
        let signed = self.reference.open::<Attestation>(
            &due.attestation.to_bytes(),
            Role::Verifier,
            Standing::Retired,
        )?;
        let Attestation { run, package, method, runner_key, .. } = signed.document;
        self.reference.key(runner_key.id(), Role::Runner, Standing::Retired)?;
        insist!(run == due.run, Conflict, "the attestation offered for {} is that of {run}", due.run);
        insist!(
            method == self.reference.method,
            WrongMethod,
            "{run} has another method than the publisher's reference"
        );
        let publication = Publication {
            version: Version,
            run,
            package,
            attestation: signed.digest,
            published_at: Time::now(),
        };
        self.send(Document::Publication, &Envelope::about(ENVELOPE_FILE, package, publication, &self.key))
    }

    pub fn withdraw(&self, run: RunId, reason: String) -> Result<Receipt> {
        let named = Digest::of(run.as_str());
        let withdrawal = Withdrawal { version: Version, run, reason, withdrawn_at: Time::now() };
        self.send(Document::Withdrawal, &Envelope::about("run id", named, withdrawal, &self.key))
    }

    pub fn disclose(&self, seal: Seal) -> Result<Receipt> {
        let commitment = seal.commitment();
        let disclosure = Disclosure { version: Version, seal, disclosed_at: Time::now() };
        self.send(Document::Disclosure, &Envelope::about("seal.json", commitment, disclosure, &self.key))
    }

    fn send(&self, kind: Document, envelope: &Envelope) -> Result<Receipt> {
        Ok(self.gateway.send(kind, &envelope.to_bytes())?)
    }
}
