//! The archive: runs, their results, attestations and speed trials.

use aiq_evidence::official::Ground;
use aiq_evidence::wire::RunState;
use aiq_evidence::{AgentKind, Attestation, Configuration, Digest, Envelope, RunId, Speed};
use aiq_measure::{Calibration, ConfigReport};
use aiq_store::{CellRow, Listing, ReportKind, Result, RunFilter, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Page, Paging, Stored, page_size};
use crate::summary::{Link, RunSummary};

/// One configuration's figures in one run.
#[derive(Serialize, JsonSchema)]
pub struct ConfigResult {
    #[serde(flatten)]
    report: ConfigReport,
    agent: AgentKind,
    model: Option<String>,
    effort: Option<String>,
}

impl ConfigResult {
    pub fn new(report: ConfigReport, config: &Configuration) -> Self {
        Self { report, agent: config.agent, model: config.model.clone(), effort: config.effort.clone() }
    }
}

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
    pub speed: Speed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunsQuery {
    /// Only runs in this state, such as `abandoned`.
    state: Option<RunState>,
    cursor: Option<String>,
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OneRun {
    run: RunId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResultsQuery {
    run: RunId,
    cursor: Option<u32>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunScores {
    run: RunSummary,
    /// Empty until the run is published. A calibration's AIQ is on the bank that it gives.
    configs: Vec<Stored<ConfigResult>>,
    /// The gates and difficulties of a calibration.
    calibration: Option<Stored<Calibration>>,
}

pub async fn list(
    mut session: Session,
    listing: Listing,
    query: RunsQuery,
) -> Result<Page<Stored<RunSummary>>> {
    let size = page_size(query.limit)?;
    let filter =
        RunFilter { state: query.state, before: query.cursor, limit: size + 1, ..RunFilter::all(listing) };
    Ok(Page::of(session.runs(&filter).await?.into_iter().map(|row| (row.place, row.body)), size))
}

pub async fn one(mut session: Session, listing: Listing, query: OneRun) -> Result<RunSummary> {
    listed(&mut session, listing, &query.run).await
}

pub async fn scores(mut session: Session, listing: Listing, OneRun { run }: OneRun) -> Result<RunScores> {
    Ok(RunScores {
        run: listed(&mut session, listing, &run).await?,
        configs: session.scores(run.as_str()).await?,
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

async fn listed(session: &mut Session, listing: Listing, run: &RunId) -> Result<RunSummary> {
    let row = session.run(run.as_str()).await?.filter(|row| row.listing == listing);
    Ok(row.ok_or_else(|| Ground::NotFound.because("this listing has no such run"))?.body)
}
