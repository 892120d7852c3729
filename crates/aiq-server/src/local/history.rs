//! What `aiq score`, `aiq compare` and `aiq calibrate` say of a project's whole history.

use aiq_evidence::official::RefusalCode;
use aiq_evidence::{ConfigId, Method, RunId, Time};
use aiq_gateway::ConfigResult;
use aiq_measure::{Calibration, Comparison, ConfigReport, DEFAULT_MARGIN, Standings, bank_caution};
use aiq_project::history::{History, ListedConfig};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::runs::LocalRuns;
use super::snapshot::Snapshot;
use crate::Result;
use crate::blocking::run_blocking;
use crate::public::analysis::Answer;

#[derive(Serialize, JsonSchema)]
pub struct HistoryScores {
    /// Null while no run counts.
    extent: Option<HistoryExtent>,
    /// In order of name.
    pub configs: Vec<ConfigResult>,
    standings: Option<Standings>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct HistoryExtent {
    method: Option<Method>,
    synthetic: bool,
    /// A run that was graded again counts once.
    runs: usize,
    tasks: usize,
    /// The newest run, where the project's own come before imported ones.
    newest: RunId,
    /// When that run began.
    newest_at: Option<Time>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryPair {
    /// With `b`, a position in the `configs` of the history's scores, from 0.
    pub a: usize,
    pub b: usize,
}

pub async fn scores(local: &LocalRuns) -> Result<HistoryScores> {
    analyse(local, |snapshot| {
        let history = match &snapshot.history {
            Ok(history) => history,
            Err(notes) => {
                return Ok(HistoryScores {
                    extent: None,
                    configs: Vec::new(),
                    standings: None,
                    notes: notes.clone(),
                });
            }
        };
        let reports = history.table.leaderboard(history.bank.as_deref())?;
        let extent = HistoryExtent {
            method: history.table.origin.method,
            synthetic: history.table.origin.synthetic,
            runs: history.runs.len(),
            tasks: history.table.tasks().len(),
            newest: history.leading.clone(),
            newest_at: snapshot.find(&history.leading).map(|run| run.started_at),
        };
        Ok(HistoryScores {
            extent: Some(extent),
            standings: Some(Standings::of(&reports, history.table.recommend(DEFAULT_MARGIN))),
            configs: reports.into_iter().map(|report| described(snapshot, history, report)).collect(),
            notes: history
                .notes
                .iter()
                .cloned()
                .chain(history.bank_misfit.clone())
                .chain(history.bank.as_deref().and_then(bank_caution))
                .collect(),
        })
    })
    .await
}

pub async fn compare(local: &LocalRuns, pair: HistoryPair) -> Result<Answer<Comparison>> {
    analyse(local, move |snapshot| {
        let table = &required(snapshot)?.table;
        let named = |position: usize| {
            let absent = || {
                RefusalCode::NotFound
                    .because(format!("the history has no configuration at position {position}"))
            };
            table.configs().get(position).map(ConfigId::as_str).ok_or_else(absent)
        };
        Ok(table.compare(named(pair.a)?, named(pair.b)?).into())
    })
    .await
}

pub async fn calibrate(local: &LocalRuns) -> Result<Answer<Calibration>> {
    analyse(local, |snapshot| Ok(required(snapshot)?.calibrate().into())).await
}

async fn analyse<T: Send + 'static>(
    local: &LocalRuns,
    work: impl FnOnce(&Snapshot) -> Result<T> + Send + 'static,
) -> Result<T> {
    let snapshot = local.indexer.last().await?;
    run_blocking(move || work(&snapshot)).await
}

fn required(snapshot: &Snapshot) -> Result<&History> {
    let absent = |_| RefusalCode::NotFound.because("the project has no finished run that counts");
    Ok(snapshot.history.as_ref().map_err(absent)?)
}

/// Adds what the id means in the newest of the project's own runs in which it counts.
fn described(snapshot: &Snapshot, history: &History, report: ConfigReport) -> ConfigResult {
    let is_own = |config: &&ListedConfig| config.id == report.id && config.agent.is_some();
    let runs = history.runs.iter().rev().filter(|run| run.configs.contains(&report.id));
    let config =
        runs.filter_map(|run| snapshot.find(&run.graded_in)).find_map(|run| run.configs.iter().find(is_own));
    ConfigResult {
        agent: config.and_then(|config| config.agent.clone()),
        model: config.and_then(|config| config.model.clone()),
        effort: config.and_then(|config| config.effort.clone()),
        report,
    }
}
