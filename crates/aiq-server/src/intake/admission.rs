//! The one bank of a method.

use aiq_evidence::official::{Admission, Reference, Signed};
use aiq_evidence::wire::{Receipt, RunState};
use aiq_evidence::{Method, Role, Run, insist};
use aiq_measure::Table;
use aiq_store::{Kind, Listing, Result, Session};

use super::{recorded, repeated};
use crate::Gateway;
use crate::gateway::{apart, in_force};

impl Gateway {
    pub async fn admit(&self, bytes: Vec<u8>) -> Result<Receipt> {
        let mut session = self.store.change().await?;
        if let Some(receipt) = repeated(&mut session, &bytes, &[Kind::Admission]).await? {
            return Ok(receipt);
        }
        let pin = in_force(&mut session).await?;
        let arrival = self.arrive::<Admission>(&pin, bytes, Role::Verifier).await?;
        let Admission { run, package, bank, commitment, .. } = &arrival.signed.document;
        let summary = recorded(&mut session, run).await?;
        insist!(
            summary.listing == Listing::Calibration,
            WrongClass,
            "{run} is an Official run, which never refits the bank"
        );
        let is_same = summary.link(Kind::Package).is_some_and(|link| link.digest == *package);
        insist!(is_same, Conflict, "the gateway holds another package of {run}");
        insist!(
            *commitment == pin.reference.commitment,
            WrongCorpus,
            "the bank is of another corpus than the reference's"
        );
        let is_replayed = summary.state == RunState::Verified || summary.is_published_work(&pin.reference);
        insist!(
            is_replayed,
            Unverified,
            "the calibration {run} is {}; aiq verifier work replays it",
            summary.state
        );

        let calibration: Run = self.reopen(&pin.reference, *package, Role::Runner).await?.document;
        let fitted = apart(move || Ok(Table::of_run(&calibration).calibrate()?)).await?;
        insist!(
            fitted.admissible && fitted.bank() == *bank,
            WrongBank,
            "the bank does not follow from the calibration, or fails a gate"
        );
        let is_only = self
            .admissions(&mut session, &pin.reference, summary.method)
            .await?
            .iter()
            .all(|it| it.document.bank == *bank);
        insist!(is_only, Conflict, "this method already has another bank");
        let entry = self.record(&mut session, &arrival, Kind::Admission, run, pin.number).await?;
        let state = self.index_run(&mut session, run).await?.state;
        session.announce().await?;
        Ok(Receipt { digest: entry.digest, state: Some(state) })
    }

    /// Whoever signed them, revoked keys included.
    pub(crate) async fn admissions(
        &self,
        session: &mut Session,
        reference: &Reference,
        method: Method,
    ) -> Result<Vec<Signed<Admission>>> {
        let mut admissions = Vec::new();
        for entry in session.entries_of(Kind::Admission).await? {
            admissions.push(self.reopen::<Admission>(reference, entry.digest, Role::Verifier).await?);
        }
        admissions.retain(|admission| admission.document.bank.method == Some(method));
        Ok(admissions)
    }
}
