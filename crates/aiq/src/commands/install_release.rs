//! `aiq install-release`

use std::path::PathBuf;

use aiq_observer::release;
use clap::Args;
use miette::{Result, miette};
use serde_json::json;

use crate::output::{Output, Verdict, printable};

const RELEASES: &str = ".local/share/aiq/releases";

#[derive(Args)]
pub struct InstallRelease {
    /// The clean checkout from which the executables were built
    #[arg(long, value_name = "DIR", default_value = ".")]
    source: PathBuf,
    /// The folder that holds aiq, and perhaps aiq-runner and aiq-verifier [default: this aiq's]
    #[arg(long, value_name = "DIR")]
    executables: Option<PathBuf>,
    /// The folder of releases [default: ~/.local/share/aiq/releases]
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl InstallRelease {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let releases = self.into.or_else(|| Some(std::env::home_dir()?.join(RELEASES)));
        let releases =
            releases.ok_or_else(|| miette!("there is no home folder; name a folder with --into"))?;
        let pin = release::install(&self.source, self.executables.as_deref(), &releases)?;
        let (path, digest) = (json!(pin.folder.to_string_lossy()), pin.digest);
        output.print(&json!({"path": path, "digest": digest}), |_| {
            printable(&format!("# Add this to aiq.toml.\n[release]\npath = {path}\ndigest = \"{digest}\""))
        });
        Ok(Verdict::Done)
    }
}
