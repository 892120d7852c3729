//! `aiq publish`

use std::path::PathBuf;

use aiq_client::Publisher;
use aiq_evidence::{Role, RunId};
use aiq_runner::Project;
use aiq_tasks::sealing;
use aiq_tasks::text::counted;
use clap::Args;
use miette::Result;
use serde_json::json;

use super::ProjectChoice;
use crate::output::{Output, Verdict, note, printable};

#[derive(Args)]
pub struct Publish {
    /// The runs to publish [default: every verified one]
    #[arg(value_name = "RUN", conflicts_with_all = ["withdraw", "reveal"])]
    runs: Vec<String>,
    /// Take a published run out of the rankings, in the open
    #[arg(long, value_name = "RUN", requires = "reason", conflicts_with = "reveal")]
    withdraw: Option<String>,
    /// Why it is withdrawn; this is public
    #[arg(long, value_name = "TEXT", requires = "withdraw")]
    reason: Option<String>,
    /// Open the packages of a corpus, from the folder that `aiq corpus reveal` wrote
    #[arg(long, value_name = "RELEASE")]
    reveal: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectChoice,
}

impl Publish {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let project = Project::for_replay(&self.project.file)?;
        let key = project.state.keys().existing(Role::Publisher)?;
        let publisher = Publisher::new(project.gateway(Role::Publisher)?, project.reference()?, key)?;
        if let Some((run, reason)) = self.withdraw.zip(self.reason) {
            let receipt = publisher.withdraw(RunId::new(&run), reason)?;
            output.print(&receipt, |_| {
                printable(&format!("Withdrew run {run}. It stays in view, with the reason."))
            });
        } else if let Some(release) = self.reveal {
            let receipt = publisher.disclose(sealing::released_seal(&release)?)?;
            output.print(&receipt, |_| {
                "The corpus's packages are public, and it takes no more Official runs.".into()
            });
        } else {
            let mut published = Vec::new();
            for due in publisher.due(&self.runs.into_iter().map(RunId::new).collect::<Vec<_>>())? {
                let receipt = publisher.publish(&due)?;
                note(&printable(&format!("Published run {}", due.run)));
                published.push(json!({"run": due.run, "digest": receipt.digest, "state": receipt.state}));
            }
            output.print(&json!({"published": published}), |_| {
                format!("Published {}.", counted(published.len() as u64, "run"))
            });
        }
        Ok(Verdict::Done)
    }
}
