//! `aiq verify`

use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, Attestation, Independence, Role, Trust, durable};
use aiq_runner::{Project, State, StoredRun};
use aiq_sandbox::{Isolation, Sandbox};
use aiq_tasks::Corpus;
use aiq_tasks::text::counted;
use aiq_verifier::{Cause, Verifier};
use clap::Args;
use miette::{Result, bail};
use serde::Serialize;

use super::ProjectChoice;
use super::task::SandboxChoice;
use crate::output::{Output, Verdict, printable};

#[derive(Args)]
pub struct Verify {
    /// A package's folder or tar archive, or one of the project's runs
    package: PathBuf,
    /// The corpus that the run used
    #[arg(long, value_name = "DIR")]
    corpus: PathBuf,
    /// The public keys to accept: a trust file or a reference [default: the project's own]
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,
    /// A new file for the signed attestation [default: in .aiq/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectChoice,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    pub verified: bool,
    /// What did not hold, for a rejected package.
    cause: Option<Cause>,
    reason: Option<String>,
    attestation: Option<Box<Attestation>>,
    attestation_file: Option<PathBuf>,
    /// Who vouches for the attestation's scores, tokens and cost.
    label: Option<&'static str>,
}

impl Verify {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let mut project = Project::for_replay(&self.project.file)?;
        let package = package(&project, &self.package)?;
        let trust = self.trust.as_deref().map(Trust::load).transpose()?;
        let corpus = Corpus::load(&self.corpus)?;
        if self.sandbox.isolation() == Isolation::None
            || !corpus.tasks().iter().any(|task| task.needs_sandbox())
        {
            project.isolation = Isolation::None;
        }
        let outcome = attest(&project, &corpus, trust, &project.sandbox(&corpus)?, &package, self.out)?;
        output.print(&outcome, |outcome| printable(&outcome.render()));
        Ok(if outcome.verified { Verdict::Done } else { Verdict::Negative })
    }
}

/// The package that a path or a run's name means.
pub fn package(project: &Project, named: &Path) -> Result<PathBuf> {
    if named.exists() {
        return Ok(State::package_at(named).unwrap_or(named.into()));
    }
    match project.state.find(&named.to_string_lossy()) {
        Ok(StoredRun { package: Some(package), artifacts, .. }) => artifacts.require_kept().map(|()| package),
        Ok(_) => bail!(
            help = "finish it with aiq run, or aiq runner's steps",
            "that run is unfinished, and so has no package"
        ),
        Err(error) => Err(error.wrap_err(format!("{} does not exist", named.display()))),
    }
}

/// Replays a package and, if it holds, stores the attestation.
pub fn attest(
    project: &Project,
    corpus: &Corpus,
    trust: Option<Trust>,
    sandbox: &Sandbox,
    package: &Path,
    out: Option<PathBuf>,
) -> Result<Outcome> {
    let keys = &project.state.keys();
    let trust = &trust.map_or_else(|| keys.trust(), Ok)?;
    let verifier = Verifier { corpus, trust, keys, sandbox, jobs: project.jobs as usize };
    match verifier.replay(package)? {
        Err(why) => Ok(Outcome { cause: Some(why.cause), reason: Some(why.reason), ..Outcome::default() }),
        Ok(replayed) => {
            let (attestation, envelope) = verifier.attest(&replayed, &keys.private(Role::Verifier)?)?;
            let (is_named, bytes) = (out.is_some(), envelope.to_bytes());
            let file = out.unwrap_or_else(|| project.state.attestation_file(package, attestation.package));
            fs::create_dir_all(file.with_file_name("")).at(&file)?;
            if is_named { durable::create(&file, &bytes, 0o666) } else { durable::write(&file, &bytes) }
                .at(&file)?;
            Ok(Outcome::attested(attestation.into(), file))
        }
    }
}

impl Outcome {
    pub fn attested(attestation: Box<Attestation>, file: PathBuf) -> Self {
        let (attestation, attestation_file, label) =
            (Some(attestation), Some(file), Some("verifier_recomputed"));
        Self { verified: true, attestation, attestation_file, label, ..Self::default() }
    }

    pub fn render(&self) -> String {
        let Some((attestation, file)) = self.attestation.as_ref().zip(self.attestation_file.as_ref()) else {
            return format!("Rejected: {}", self.reason.as_deref().unwrap_or_default());
        };
        let standing = match attestation.independence {
            Independence::SelfVerified => "Self-verified".into(),
            Independence::SeparateKeys => {
                format!("Verified, from runner key {}", attestation.runner_key.id().short())
            }
        };
        format!(
            "{standing}: {} of run {} graded again, with the same results.\n\
             Replay shows that the scores follow from the stored work, not which model did it.\nAttestation: {}",
            counted(attestation.replayed, "answer"),
            attestation.run,
            file.display()
        )
    }
}
