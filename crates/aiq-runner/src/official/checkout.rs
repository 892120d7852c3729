//! A Git checkout of AIQ's source.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use aiq_evidence::{AtPath, Revision};
use miette::{Result, bail, miette};

#[derive(Clone, Copy)]
pub struct Checkout<'a>(pub &'a Path);

impl Checkout<'_> {
    /// Its commit and tree, unless it has changes of its own.
    pub fn revision(self) -> Result<(Revision, Revision)> {
        if !self.git(["status", "--porcelain"])?.is_empty() {
            bail!(
                help = "commit or remove them, and build again",
                "{} has changes that no commit holds",
                self.0.display()
            );
        }
        let id = |name| self.git(["rev-parse", name])?.parse::<Revision>().map_err(|error| miette!(error));
        Ok((id("HEAD")?, id("HEAD^{tree}")?))
    }

    /// Git gets no secret, and no variable that names another repository.
    pub fn git(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let kept =
            ["PATH", "HOME", "XDG_CONFIG_HOME"].into_iter().filter_map(|it| Some((it, env::var_os(it)?)));
        let mut command = Command::new("git");
        command.env_clear().envs(kept).stdin(Stdio::null()).arg("-C").arg(self.0).args(arguments);
        let output = command.output().at("git")?;
        if !output.status.success() {
            bail!("{}: {}", self.0.display(), String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}
