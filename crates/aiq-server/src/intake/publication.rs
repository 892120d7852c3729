//! What a publisher signs: publications, withdrawals and disclosures.

use aiq_evidence::official::{Disclosure, Publication, Withdrawal};
use aiq_evidence::wire::{Due, Receipt, RunState};
use aiq_evidence::{Digest, Envelope, Role, RunId, insist};
use aiq_store::{Error, Kind, Listing, Result, RunFilter, Session};

use super::{recorded, repeated};
use crate::gateway::in_force;
use crate::index::stands;
use crate::summary::RunSummary;
use crate::{Gateway, alarms};

impl Gateway {
    /// Calibrations first, and oldest first.
    pub async fn due(&self) -> Result<Vec<Due>> {
        let (mut session, mut due) = (self.store.read().await?, Vec::new());
        for listing in [Listing::Calibration, Listing::Official] {
            let filter = RunFilter { state: Some(RunState::Verified), ..RunFilter::all(listing) };
            for row in session.runs::<RunSummary>(&filter).await?.into_iter().rev() {
                let Some(link) = row.body.link(Kind::Attestation) else { continue };
                let attestation = Envelope::parse(&self.store.buckets.signed_file(link.digest).await?);
                due.push(Due { run: row.run, attestation: attestation.map_err(Error::Failed)? });
            }
        }
        Ok(due)
    }

    pub async fn publish(&self, bytes: Vec<u8>) -> Result<Receipt> {
        let mut session = self.store.change().await?;
        if let Some(receipt) = repeated(&mut session, &bytes, &[Kind::Publication]).await? {
            return Ok(receipt);
        }
        let pin = in_force(&mut session).await?;
        let arrival = self.arrive::<Publication>(&pin, bytes, Role::Publisher).await?;
        let Publication { run, package, attestation, .. } = &arrival.signed.document;
        let summary = recorded(&mut session, run).await?;
        insist!(
            summary.link(Kind::Publication).is_none(),
            Conflict,
            "{run} has been published, and a publication is never edited"
        );
        insist!(summary.state != RunState::KeyRevoked, RevokedKey, "the key that signed {run} is revoked");
        insist!(
            summary.state == RunState::Verified,
            Unverified,
            "{run} is {}, and only an exact replay is published",
            summary.state
        );
        let holds = |kind, digest| {
            summary
                .chain
                .iter()
                .any(|it| (it.kind, it.digest) == (kind, digest) && stands(&pin.reference, it.signer))
        };
        let is_own = holds(Kind::Package, *package) && holds(Kind::Attestation, *attestation);
        insist!(is_own, Conflict, "the publication names another package or attestation than those of {run}");
        self.record(&mut session, &arrival, Kind::Publication, run, pin.number).await?;
        self.rank(session, run, arrival.signed.digest).await
    }

    pub async fn withdraw(&self, bytes: Vec<u8>) -> Result<Receipt> {
        let mut session = self.store.change().await?;
        if let Some(receipt) = repeated(&mut session, &bytes, &[Kind::Withdrawal]).await? {
            return Ok(receipt);
        }
        let pin = in_force(&mut session).await?;
        let arrival = self.arrive::<Withdrawal>(&pin, bytes, Role::Publisher).await?;
        let Withdrawal { run, reason, .. } = &arrival.signed.document;
        insist!(!reason.trim().is_empty(), Malformed, "a withdrawal needs a reason");
        let summary = recorded(&mut session, run).await?;
        let is_published = summary.link(Kind::Publication).is_some() && summary.withdrawal.is_none();
        insist!(
            is_published,
            Conflict,
            "{run} is {}, and only a published run can be withdrawn",
            summary.state
        );
        self.record(&mut session, &arrival, Kind::Withdrawal, run, pin.number).await?;
        self.rank(session, run, arrival.signed.digest).await
    }

    pub async fn disclose(&self, bytes: Vec<u8>) -> Result<Receipt> {
        let mut session = self.store.change().await?;
        if let Some(receipt) = repeated(&mut session, &bytes, &[Kind::Disclosure]).await? {
            return Ok(receipt);
        }
        let pin = in_force(&mut session).await?;
        let arrival = self.arrive::<Disclosure>(&pin, bytes, Role::Publisher).await?;
        let commitment = arrival.signed.document.seal.commitment();
        let was_pinned = session.pins().await?.iter().any(|pin| pin.reference.commitment == commitment);
        insist!(was_pinned, WrongCorpus, "no reference of this gateway has the commitment {commitment}");
        insist!(!session.is_disclosed(commitment).await?, Revealed, "this corpus has been revealed already");
        let entry = self.record(&mut session, &arrival, Kind::Disclosure, commitment, pin.number).await?;
        session.announce().await?;
        Ok(Receipt { digest: entry.digest, state: None })
    }

    /// Commits a run's new state together with its results and the alarms that follow.
    async fn rank(&self, mut session: Session, run: &RunId, digest: Digest) -> Result<Receipt> {
        let summary = self.index_run(&mut session, run).await?;
        alarms::refresh_official(&mut session, summary.method).await?;
        session.announce().await?;
        Ok(Receipt { digest, state: Some(summary.state) })
    }
}
