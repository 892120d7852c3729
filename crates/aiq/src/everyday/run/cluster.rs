//! `aiq run --on`

use std::path::PathBuf;

use aiq_cluster::{ClusterRun, Engine, Kubernetes, Slurm};
use aiq_evidence::Shard;
use aiq_files::FileResult;
use aiq_project::Project;
use clap::ValueEnum;
use miette::Result;
use serde_json::json;

use crate::arguments::{DecisionChoice, WorkChoice};
use crate::error::UsageError;
use crate::everyday::merge;
use crate::running::delivery::{Delivery, Replay};
use crate::running::launch::Launch;
use crate::terminal::output::{ExitStatus, Output, note, printable};

#[derive(Clone, Copy, ValueEnum)]
pub enum Cluster {
    Slurm,
    Kubernetes,
}

impl Cluster {
    /// The plan is that of the first shard.
    pub fn run(
        self,
        mut launch: Launch,
        work: &WorkChoice,
        replay: Replay,
        decision: DecisionChoice,
        output: Output,
    ) -> Result<ExitStatus> {
        let project = launch.planned.project.clone();
        let sandbox = launch.sandbox()?;
        let engine = &*self.engine(&project)?;
        // The nodes sign with this key, and must not each make one.
        launch.require_key()?;
        let mut shards = Vec::new();
        for shard in Shard::all(launch.planned.plan.shard.map_or(1, Shard::count)) {
            launch.planned.plan.shard = Some(shard);
            shards.push(match aiq_cluster::running_shard(&launch.planned)? {
                Some(id) => id,
                None => launch.open(&sandbox, None)?.steps().session().folder.id.clone(),
            });
        }
        let shards = &shards;
        let file = &std::path::absolute(&project.file).at(&project.file)?;
        let flags = &work.limits().flags();
        let options = &work.options(&project)?;
        let run = ClusterRun {
            engine,
            state: &project.state,
            shards,
            file,
            flags,
            options,
            say: &|line| note(line),
        };
        let unfinished = run.follow()?;
        if unfinished.is_empty() {
            let delivery = Delivery {
                project: &project,
                corpus: &launch.planned.corpus,
                sandbox: &sandbox,
                replay,
                margin: decision.margin,
            };
            let names: Vec<PathBuf> = shards.iter().map(|id| id.as_str().into()).collect();
            let report = merge::join(&delivery, &names, &project.state.keys().trust()?, output)?;
            return Ok(decision.exit_status(report.exit_status(), Some(&report.recommendation)));
        }
        output.print(&json!({"package": null, "shards": shards, "unfinished": unfinished}), |_| {
            let lines: String = unfinished.iter().map(|it| format!("{}: {}\n", it.run, it.reason)).collect();
            printable(&lines) + "The same `aiq run` command takes the shards up again."
        });
        Ok(ExitStatus::Pending)
    }

    fn engine<'a>(self, project: &'a Project) -> Result<Box<dyn Engine + 'a>> {
        Ok(match self {
            Self::Slurm => Box::new(Slurm(&project.slurm)),
            Self::Kubernetes => {
                Box::new(Kubernetes(project.kubernetes.as_ref().ok_or(UsageError::NoKubernetes)?))
            }
        })
    }
}
