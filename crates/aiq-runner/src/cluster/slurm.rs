//! A Slurm job array.

use std::process::Command;

use aiq_tasks::toml_file::Table;
use miette::{Result, miette};

use super::{Engine, call};

/// The `[slurm]` table.
#[derive(Clone, Debug, Default)]
pub struct Slurm {
    /// For `sbatch`, such as `--partition=long`.
    options: Vec<String>,
}

impl Slurm {
    pub(crate) fn read(table: &Table) -> Self {
        table.allow(&["options"]);
        Self { options: table.one_or_more("options").unwrap_or_default() }
    }
}

impl Engine for Slurm {
    fn name(&self) -> &'static str {
        "slurm"
    }

    fn submit(&self, script: &str, count: usize) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        // Of two options, the later one holds.
        sbatch.args(["--job-name=aiq", "--output=/dev/null"]).args(&self.options);
        sbatch.args(["--parsable", "--no-requeue", &format!("--array=0-{}", count - 1)]);
        let printed = call(&mut sbatch, &format!("#!/bin/sh\nAIQ_INDEX=$SLURM_ARRAY_TASK_ID\n{script}"))?;
        let id = printed.lines().last().and_then(|line| line.split(';').next()?.parse::<u64>().ok());
        id.map(|id| id.to_string()).ok_or_else(|| miette!("sbatch gave no job's id: {printed}"))
    }

    /// Asking by id is an error once Slurm has forgotten the job.
    fn is_active(&self, job: &str) -> Result<bool> {
        let listed = call(Command::new("squeue").args(["--me", "--all", "--noheader", "--format=%F"]), "")?;
        Ok(listed.lines().any(|line| line.trim() == job))
    }

    fn cancel_command(&self, job: &str) -> String {
        format!("scancel {job}")
    }
}
