//! `aiq run --on`

use std::path::{Path, PathBuf};

use aiq_evidence::AtPath;
use aiq_runner::cluster::{self, Engine, Fleet};
use aiq_runner::{Planned, Project};
use clap::ValueEnum;
use miette::{Result, miette};
use serde_json::json;

use super::delivery::{Delivery, Replay};
use super::merge;
use super::run::Pace;
use crate::output::{Output, Verdict, note, printable};

#[derive(Clone, Copy, ValueEnum)]
pub enum Cluster {
    Slurm,
    Kubernetes,
}

impl Cluster {
    /// `planned` is that of the first shard.
    pub fn run(
        self,
        mut planned: Planned,
        file: &Path,
        pace: &Pace,
        replay: Replay,
        output: Output,
    ) -> Result<Verdict> {
        let (project, sandbox) = (planned.project.clone(), planned.project.sandbox(&planned.corpus)?);
        let engine = self.engine(&project)?;
        let shards = &cluster::prepare(&mut planned, &sandbox)?;
        let (file, flags, control) =
            (&std::path::absolute(file).at(file)?, &pace.flags(), &pace.control(&project)?);
        let fleet =
            Fleet { engine, state: &project.state, shards, file, flags, control, say: &|line| note(line) };
        let unfinished = fleet.follow()?;
        if unfinished.is_empty() {
            let delivery = Delivery { project: &project, corpus: &planned.corpus, replay, output };
            let names: Vec<PathBuf> = shards.iter().map(|id| id.as_str().into()).collect();
            return merge::join(&delivery, &names, &project.state.keys().trust()?, sandbox);
        }
        output.print(&json!({"package": null, "shards": shards, "unfinished": unfinished}), |_| {
            let lines: String = unfinished.iter().map(|it| format!("{}: {}\n", it.run, it.reason)).collect();
            printable(&lines) + "The same `aiq run` command takes the shards up again."
        });
        Ok(Verdict::Pending)
    }

    fn engine(self, project: &Project) -> Result<&dyn Engine> {
        let help = "add a [kubernetes] table with `image` and `claim` to aiq.toml";
        Ok(match self {
            Self::Slurm => &project.slurm,
            Self::Kubernetes => {
                project.kubernetes.as_ref().ok_or_else(|| miette!(help = help, "no cluster is set"))?
            }
        })
    }
}
