//! What the project's history says once a run has joined it.

use aiq_evidence::Plan;
use aiq_measure::ConfigReport;
use aiq_project::Project;
use aiq_project::history::History;

use super::report::RunReport;
use crate::arguments::read_index;
use crate::terminal::output::{note, printable};

/// A run's own report stands if this cannot be read.
pub fn history(project: &Project) -> Option<History> {
    History::of(project, &read_index(project).ok()?).ok()?.ok()
}

/// Also prints what it leaves out.
pub fn leaderboard(history: &History) -> Option<Vec<ConfigReport>> {
    history
        .notes
        .iter()
        .chain(&history.bank_misfit)
        .for_each(|text| note(&format!("note: {}", printable(text))));
    history.table.leaderboard(history.bank.as_deref()).ok()
}

impl RunReport {
    /// Recommends from the whole history, if the run is part of one. The run of a partial plan shows its leaderboard too.
    pub fn consult_history(&mut self, project: &Project, plan: &Plan, is_fill: bool, margin: f64) {
        let is_whole_run = self.report.package.is_some() && plan.shard.is_none();
        let Some(history) = is_whole_run.then(|| history(project)).flatten() else { return };
        if is_fill || plan.focus.is_some() || plan.until_decided.is_some() {
            self.history = leaderboard(&history);
        }
        let has_joined =
            history.runs.len() > 1 && history.runs.iter().any(|run| run.origin == self.report.run);
        if has_joined && plan.until_decided.is_none() {
            self.recommendation = history.table.recommend(margin);
            self.history_runs = Some(history.runs.len());
        }
    }
}
