//! A project's own runs. Their files stay in `.aiq/`, and they have an index of their own, apart from any record.

pub mod cells;
mod index;
mod progress;
mod speed;
mod transcript;

use std::path::PathBuf;
use std::sync::Arc;

use aiq_evidence::{Run, RunId, Time};
use aiq_store::{Result, SCHEMA_VERSION, Session, Settings, Store};
use jiff::civil;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::Mutex;

use self::progress::Progress;
use self::transcript::Transcripts;
use crate::gateway::apart;
use crate::public::Paging;
use crate::public::trends::{self, Trends};
use crate::timeline::{self, Timeline};

/// Gives each run that has no package yet, with whether a runner is at work on it.
pub type Unfinished = Arc<dyn Fn() -> Vec<(Run, bool)> + Send + Sync>;

#[derive(Clone)]
pub struct Project {
    /// Its `.aiq/`.
    pub state: PathBuf,
    /// The times of day, in UTC, at which its slots begin.
    pub schedule: Vec<civil::Time>,
    pub unfinished: Unfinished,
}

pub struct Local {
    project: Project,
    pub store: Store,
    /// Opens cells to whoever holds it. Null where others can reach the server.
    pub token: Option<String>,
    indexing: Mutex<()>,
    transcripts: Transcripts,
}

#[derive(Serialize, JsonSchema)]
pub struct ProjectStatus {
    /// It differs after each change of the project's finished runs.
    revision: i64,
    /// The newest finished run, where the project's own come before imported ones, and real agents before simulated.
    pub newest: Option<RunId>,
    pub unfinished: Vec<Progress>,
    /// Why some files are not listed.
    pub problems: Vec<String>,
    /// Whether this server opens cells to a reader who has its token.
    opens_cells: bool,
}

impl Local {
    pub async fn open(project: Project, token: Option<String>) -> Result<Self> {
        let folder = project.state.join(format!("index-{SCHEMA_VERSION}"));
        let store = Store::open_or_init(&Settings { folder, postgres: None, s3: None }, Time::now()).await?;
        Ok(Self { project, store, token, indexing: Mutex::default(), transcripts: Transcripts::new() })
    }

    pub async fn status(&self) -> Result<ProjectStatus> {
        let unfinished = self.project.unfinished.clone();
        let unfinished = apart(move || Ok(unfinished().iter().map(Progress::of).collect())).await?;
        self.catch_up().await?;
        let (revision, mut session) = (self.store.revision().await?, self.store.read().await?);
        Ok(ProjectStatus {
            revision,
            newest: timeline::leading(&mut session).await?.map(|summary| summary.run),
            unfinished,
            problems: index::problems(&mut session).await?,
            opens_cells: self.token.is_some(),
        })
    }
}

impl Project {
    pub(crate) async fn trends(self, mut session: Session, paging: Paging) -> Result<Trends> {
        let timeline = Timeline::local(&mut session, &self.schedule).await?;
        trends::of(session, &timeline, paging).await
    }
}
