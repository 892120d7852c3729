//! Describes a project and a build, for others to hold runs to.

use std::path::{Path, PathBuf};
use std::process::Command;

use aiq_evidence::json::Version;
use aiq_evidence::official::{BuildReceipt, Custody, ListedTask, Reference};
use aiq_evidence::{AtPath, ConfigId, Digest, Executable, Method, Revision};
use aiq_tasks::Corpus;
use miette::{Result, bail, miette};

use crate::Project;

/// The project's sealed corpus, matrix and schedule, with no keys yet. No `qualification` means the default one.
pub fn reference(project: &Project, corpus: &Corpus, qualification: Vec<ConfigId>) -> Result<Reference> {
    let seal = project.state.official_seal(corpus)?;
    let listed = |task: &aiq_tasks::Task| ListedTask { id: task.id.clone(), domain: task.domain.clone() };
    let mut slots = project.schedule.clone();
    slots.sort();
    slots.dedup();
    Ok(Reference {
        version: Version,
        commitment: seal.commitment(),
        method: Method::current(corpus.digest()),
        tasks: corpus.tasks().iter().map(listed).collect(),
        matrix: project.matrix()?,
        qualification: if qualification.is_empty() {
            aiq_agents::core_qualification()
        } else {
            qualification
        },
        slots,
        custody: Custody::OneOperator,
        keys: Vec::new(),
    })
}

/// Of a clean checkout, this `aiq`, and any other executables built from it.
pub fn build_receipt(source: &Path, others: &[PathBuf]) -> Result<BuildReceipt> {
    let git = |arguments: &[&str]| -> Result<String> {
        let output = Command::new("git").arg("-C").arg(source).args(arguments).output().at("git")?;
        if !output.status.success() {
            bail!("{}: {}", source.display(), String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    };
    if !git(&["status", "--porcelain"])?.is_empty() {
        bail!(
            help = "commit or remove them, and build again",
            "{} has changes that no commit holds",
            source.display()
        );
    }
    let id = |name| git(&["rev-parse", name])?.parse::<Revision>().map_err(|error| miette!(error));
    let other = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Executable { name, sha256: Digest::of_file(path).at(path)? })
    };
    let executables =
        [Executable::current()].into_iter().chain(others.iter().map(other)).collect::<Result<_>>()?;
    Ok(BuildReceipt {
        version: Version,
        source_commit: id("HEAD")?,
        source_tree: id("HEAD^{tree}")?,
        executables,
    })
}
