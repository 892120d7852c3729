//! The archive: runs, their results, attestations and speed trials.

use aiq_evidence::official::Ground;
use aiq_evidence::wire::RunState;
use aiq_evidence::{Attestation, Digest, Envelope, RunId, Speed};
use aiq_measure::{Calibration, Pace};
use aiq_store::{CellRow, Listing, ReportKind, Result, RunFilter, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Page, Paging, Stored, page_size, rankings};
use crate::results::{Conclusion, ConfigResult};
use crate::summary::{Link, RunSummary};

#[derive(Serialize, JsonSchema)]
pub struct AttestationView {
    pub digest: Digest,
    /// Of the run.
    pub state: RunState,
    pub attestation: Attestation,
    /// The same, as it was signed.
    pub envelope: Envelope,
}

#[derive(Serialize, JsonSchema)]
pub struct SpeedView {
    pub link: Link,
    pub key_revoked: bool,
    pub medians: Vec<Pace>,
    pub speed: Speed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunsQuery {
    /// Only runs in this state, such as `abandoned`.
    state: Option<RunState>,
    /// Only runs of the method in force.
    in_force: Option<bool>,
    cursor: Option<String>,
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OneRun {
    pub run: RunId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResultsQuery {
    pub run: RunId,
    pub cursor: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunScores {
    run: RunSummary,
    /// Empty until the run is published. A calibration's AIQ is on the bank that it gives.
    configs: Vec<Stored<ConfigResult>>,
    conclusion: Option<Stored<Conclusion>>,
    /// The gates and difficulties of a calibration.
    calibration: Option<Stored<Calibration>>,
}

pub async fn list(
    mut session: Session,
    listing: Listing,
    query: RunsQuery,
) -> Result<Page<Stored<RunSummary>>> {
    let size = page_size(query.limit)?;
    let method = Digest::of_json(&rankings::method(&mut session).await?);
    let method = (query.in_force == Some(true)).then_some(method);
    let filter = RunFilter {
        method,
        state: query.state,
        before: query.cursor,
        limit: size + 1,
        ..RunFilter::all(listing)
    };
    Ok(Page::of(session.runs(&filter).await?.into_iter().map(|row| (row.place, row.body)), size))
}

pub async fn one(mut session: Session, listing: Listing, query: OneRun) -> Result<RunSummary> {
    listed(&mut session, listing, &query.run).await
}

pub async fn scores(mut session: Session, listing: Listing, OneRun { run }: OneRun) -> Result<RunScores> {
    Ok(RunScores {
        run: listed(&mut session, listing, &run).await?,
        configs: session.scores(run.as_str()).await?,
        conclusion: session.report(ReportKind::Standings, run.as_str()).await?,
        calibration: session.report(ReportKind::Calibration, run.as_str()).await?,
    })
}

pub async fn results(mut session: Session, listing: Listing, query: ResultsQuery) -> Result<Page<CellRow>> {
    let size = page_size(query.limit)?;
    listed(&mut session, listing, &query.run).await?;
    let cells = session.cells(query.run.as_str(), query.cursor.map_or(-1, i64::from), size + 1).await?;
    Ok(Page::of(cells.into_iter().map(|cell| (cell.position.to_string(), cell)), size))
}

pub async fn attestations(session: Session, paging: Paging) -> Result<Page<Stored<AttestationView>>> {
    reports(session, ReportKind::Attestation, paging).await
}

pub async fn speed(session: Session, paging: Paging) -> Result<Page<Stored<SpeedView>>> {
    reports(session, ReportKind::Speed, paging).await
}

async fn reports<T>(mut session: Session, kind: ReportKind, paging: Paging) -> Result<Page<Stored<T>>> {
    let size = page_size(paging.limit)?;
    Ok(Page::of(session.reports(kind, paging.cursor, size + 1).await?, size))
}

pub async fn listed(session: &mut Session, listing: Listing, run: &RunId) -> Result<RunSummary> {
    let row = session.run(run.as_str()).await?.filter(|row| row.listing == listing);
    Ok(row.ok_or_else(|| Ground::NotFound.because("this listing has no such run"))?.body)
}
