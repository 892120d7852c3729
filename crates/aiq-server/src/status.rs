//! What there is to show. The workbench asks this first, and again to learn of changes.

use aiq_evidence::wire::RunState;
use aiq_evidence::{Digest, Method, RunId};
use aiq_store::{Kind, Listing, Result, RunFilter, Store};
use schemars::JsonSchema;
use serde::Serialize;

use crate::local::{Local, ProjectStatus};
use crate::public::rankings;
use crate::summary::RunSummary;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ServerStatus")]
pub struct Status {
    /// Null while the store cannot be read.
    pub instance: Option<InstanceStatus>,
    /// Null in production.
    pub project: Option<ProjectStatus>,
}

#[derive(Serialize, JsonSchema)]
pub struct InstanceStatus {
    /// It differs after each change of the public answers.
    revision: i64,
    /// The one in force; null without a reference.
    method: Option<Method>,
    /// The run on the leaderboard.
    pub newest: Option<RunId>,
    /// The newest published calibration of that method, where one that gave an admitted bank comes first.
    pub calibration: Option<RunId>,
}

impl Status {
    pub async fn of(store: &Store, local: Option<&Local>) -> Result<Self> {
        let instance = InstanceStatus::of(store).await.inspect_err(crate::http::log).ok();
        let project = if let Some(local) = local { Some(local.status().await?) } else { None };
        Ok(Self { instance, project })
    }
}

impl InstanceStatus {
    pub async fn of(store: &Store) -> Result<Self> {
        let (revision, mut session) = (store.revision().await?, store.read().await?);
        let method = rankings::method(&mut session).await?;
        let (state, digest) = (Some(RunState::TrustedVerified), Some(Digest::of_json(&method)));
        let filter = RunFilter { state, method: digest, ..RunFilter::all(Listing::Calibration) };
        let (calibrations, admissions) =
            (session.runs::<RunSummary>(&filter).await?, session.entries_of(Kind::Admission).await?);
        let calibrations = calibrations.into_iter().map(|row| row.run);
        let calibration =
            calibrations.min_by_key(|run| admissions.iter().all(|it| it.subject != run.as_str()));
        let newest = rankings::newest(&mut session).await?.map(|summary| summary.run);
        Ok(Self { revision, method, newest, calibration })
    }
}
