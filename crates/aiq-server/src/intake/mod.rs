//! What each role may add to the record. Every change is one transaction, and repeating it changes nothing.

mod admission;
mod publication;
mod registration;
mod replay;
mod submission;

use aiq_evidence::official::Ground;
use aiq_evidence::wire::Receipt;
use aiq_evidence::{Digest, RunId, insist};
use aiq_store::{Kind, Result, Session};

pub use self::replay::{Holder, package_file};
use crate::summary::RunSummary;

const LONGEST_ID: usize = 100;

/// The receipt of bytes that the record already holds as one of these kinds.
async fn repeated(session: &mut Session, bytes: &[u8], kinds: &[Kind]) -> Result<Option<Receipt>> {
    let entry = session.entry(Digest::of(bytes)).await?.filter(|entry| kinds.contains(&entry.kind));
    let Some(entry) = entry else { return Ok(None) };
    let state = session.run::<RunSummary>(&entry.subject).await?.map(|row| row.state);
    Ok(Some(Receipt { digest: entry.digest, state }))
}

/// A run of the record.
async fn recorded(session: &mut Session, run: &RunId) -> Result<RunSummary> {
    check_id(run)?;
    let row = session.run::<RunSummary>(run.as_str()).await?;
    Ok(row.ok_or_else(|| Ground::NotFound.because(format!("this gateway has no run {run}")))?.body)
}

/// Refuses an id that is no plain name, or that something else in the store has.
async fn check_vacant(session: &mut Session, run: &RunId) -> Result<()> {
    check_id(run)?;
    let is_vacant = session.run::<RunSummary>(run.as_str()).await?.is_none();
    insist!(is_vacant, Conflict, "another run already has the id {run}");
    Ok(())
}

fn check_id(run: &RunId) -> Result<()> {
    let id = run.as_str();
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_sized = (1..=LONGEST_ID).contains(&id.len());
    insist!(is_plain && is_sized, Malformed, "a run's id is up to {LONGEST_ID} letters, digits and hyphens");
    Ok(())
}
