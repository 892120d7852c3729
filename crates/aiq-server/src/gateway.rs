use std::sync::Arc;

use aiq_evidence::official::{Ground, Reference, Signed, Standing};
use aiq_evidence::{Digest, Predicate, Role, Time};
use aiq_store::{Bucket, Entry, Kind, Pin, Result, Session, Store};

pub type Clock = Arc<dyn Fn() -> Time + Send + Sync>;

#[derive(Clone)]
pub struct Gateway {
    pub store: Store,
    clock: Clock,
}

/// A signed file on its way into the record.
pub(crate) struct Arrival<P> {
    pub signed: Signed<P>,
    bytes: Vec<u8>,
}

impl Gateway {
    pub fn new(store: Store, clock: Clock) -> Self {
        Self { store, clock }
    }

    pub(crate) fn now(&self) -> Time {
        (self.clock)()
    }

    /// Checks that an active key of the role signed these bytes.
    pub(crate) async fn arrive<P: Predicate + Send + 'static>(
        &self,
        pin: &Pin,
        bytes: Vec<u8>,
        role: Role,
    ) -> Result<Arrival<P>> {
        let reference = pin.reference.clone();
        apart(move || Ok(Arrival { signed: reference.open(&bytes, role, Standing::Active)?, bytes })).await
    }

    /// The file is durable before its row is, so a crash leaves at most an unreferenced object.
    pub(crate) async fn record<P>(
        &self,
        session: &mut Session,
        arrival: &Arrival<P>,
        kind: Kind,
        subject: impl ToString,
        pin: i64,
    ) -> Result<Entry> {
        let (digest, signer, bytes) =
            (arrival.signed.digest, arrival.signed.signer.id(), arrival.bytes.clone());
        let (subject, received_at) = (subject.to_string(), self.now());
        let entry = Entry { digest, kind, subject, signer, bytes: bytes.len() as u64, pin, received_at };
        self.store.buckets.put(&Bucket::Packages.object(digest), bytes).await?;
        session.append(&entry).await.map(|()| entry)
    }

    /// Reads a file of the record, and checks its digest and signature again.
    pub(crate) async fn reopen<P: Predicate + Send + 'static>(
        &self,
        reference: &Reference,
        digest: Digest,
        role: Role,
    ) -> Result<Signed<P>> {
        let (bytes, reference) = (self.store.buckets.signed_file(digest).await?, reference.clone());
        apart(move || Ok(reference.open(&bytes, role, Standing::Revoked)?)).await
    }
}

/// The reference in force.
pub(crate) async fn in_force(session: &mut Session) -> Result<Pin> {
    let absent = || {
        Ground::NoReference.because("this gateway has no reference; its operator pins one with aiq db pin")
    };
    Ok(session.pinned(None).await?.ok_or_else(absent)?)
}

/// Does slow work where it holds up no other request.
pub(crate) async fn apart<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
