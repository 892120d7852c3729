//! What a cell of a local run holds. It includes answers, so these routes need the launch's token.

use std::path::PathBuf;
use std::sync::Arc;

use aiq_evidence::detail::CellDetail;
use aiq_evidence::official::Ground;
use aiq_evidence::{ARTIFACTS_FOLDER, Artifacts, Digest, ENVELOPE_FILE, Keys, Run, RunId, insist};
use aiq_store::{Listing, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Local;
use super::index::{PACKAGE_FOLDER, open};
use super::transcript::Lines;
use crate::gateway::apart;
use crate::public::page_size;
use crate::public::runs::listed;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OneCell {
    run: RunId,
    /// As the run's results give it.
    position: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LineRange {
    run: RunId,
    digest: Digest,
    /// The first line, counted from 0.
    from: Option<u64>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct OpenedCell {
    /// Why it has no score.
    reason: Option<String>,
    #[serde(flatten)]
    detail: CellDetail,
}

pub async fn cell(local: Arc<Local>, OneCell { run, position }: OneCell) -> Result<OpenedCell> {
    let package = package(&local, &run).await?;
    apart(move || {
        let keys = Keys::in_state(&local.project.state).trust()?.runners;
        let run = open::<Run>(&package.join(ENVELOPE_FILE), &keys).map(|(run, _)| run);
        let cell = run.as_ref().and_then(|run| run.cells.get(position));
        let cell = cell.ok_or_else(|| Ground::NotFound.because("the run has no such cell"))?;
        let detail = CellDetail::of(cell, &Artifacts::at(package.join(ARTIFACTS_FOLDER)))?;
        Ok(OpenedCell { reason: cell.reason.clone(), detail })
    })
    .await
}

pub async fn lines(local: Arc<Local>, range: LineRange) -> Result<Lines> {
    let file = Artifacts::at(package(&local, &range.run).await?.join(ARTIFACTS_FOLDER)).path(range.digest);
    insist!(file.is_file(), NotFound, "the run has no such artifact");
    local.transcripts.read(file, range.from.unwrap_or(0), page_size(range.limit)?).await
}

/// Only an id that the index lists becomes a path.
async fn package(local: &Local, run: &RunId) -> Result<PathBuf> {
    local.catch_up().await?;
    let summary = listed(&mut local.store.read().await?, Listing::Local, run).await?;
    insist!(!summary.chain.is_empty(), NotFound, "an imported run holds scores alone");
    Ok(local.project.state.join("runs").join(run.as_str()).join(PACKAGE_FOLDER))
}
