//! `aiq merge`

use std::path::PathBuf;

use aiq_evidence::Trust;
use aiq_runner::{Part, Project};
use aiq_sandbox::Sandbox;
use aiq_tasks::Corpus;
use clap::Args;
use miette::{Result, WrapErr};

use super::delivery::{Delivery, Replay};
use super::{ProjectChoice, verify};
use crate::output::{Output, Verdict};

#[derive(Args)]
pub struct Merge {
    /// Each shard's package folder or tar archive, or its run in this project
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The trust file or reference of another project that signed shards; may be repeated
    #[arg(long, value_name = "FILE")]
    trust: Vec<PathBuf>,
    /// Sign the package without replaying it
    #[arg(long)]
    no_verify: bool,
    #[command(flatten)]
    project: ProjectChoice,
}

impl Merge {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let project = &Project::for_replay(&self.project.file)?;
        let (corpus, mut trust) = (&Corpus::load(&project.corpus)?, project.state.keys().trust()?);
        for file in &self.trust {
            trust.runners.extend(Trust::load(file)?.runners);
        }
        let delivery = Delivery { project, corpus, replay: Replay::unless(self.no_verify), output };
        join(&delivery, &self.shards, &trust, project.sandbox(corpus)?)
    }
}

pub fn join(delivery: &Delivery, shards: &[PathBuf], trust: &Trust, sandbox: Sandbox) -> Result<Verdict> {
    let (mut parts, mut unpacked) = (Vec::new(), Vec::new());
    for shard in shards {
        let (package, scratch) = (verify::package(delivery.project, shard)?, sandbox.scratch_folder()?);
        let opened = aiq_verifier::open(&package, trust, scratch.path())?;
        let opened = opened.map_err(miette::Report::from).wrap_err_with(|| shard.display().to_string())?;
        parts.push(Part { run: opened.run, digest: opened.digest, artifacts: opened.artifacts });
        unpacked.push(scratch);
    }
    Ok(delivery.complete(aiq_runner::merge(delivery.project, parts)?, sandbox)?.verdict())
}
