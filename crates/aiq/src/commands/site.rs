//! `aiq site`

use std::path::PathBuf;

use aiq_measure::counted;
use aiq_server::{Written, write_site};
use clap::Args;
use miette::Result;

use super::ProjectChoice;
use crate::output::{Output, Verdict};

#[derive(Args)]
pub struct Site {
    /// A new or empty folder, or an earlier copy, which is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leave out the project's own runs
    #[arg(long)]
    production: bool,
    #[command(flatten)]
    project: ProjectChoice,
}

impl Site {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let project = (!self.production).then(|| self.project.served()).transpose()?;
        self.project.with_store(|settings| async move {
            let written = write_site(&settings, project, &self.out).await?;
            output.print(&written, |Written { out, official_runs, local_runs }| {
                let (official, local) =
                    (counted(*official_runs, "Official run"), counted(*local_runs, "run"));
                format!(
                    "Wrote {}, with the scores of {official} and of this project's {local}.",
                    out.display()
                )
            });
            Ok(Verdict::Done)
        })
    }
}
