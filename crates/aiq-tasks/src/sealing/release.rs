//! The folder that opens a retired corpus to everyone, and the way back from it to the corpus.

use std::path::{Path, PathBuf};

use aiq_evidence::json::{self, Version};
use aiq_evidence::{Digest, Digested, Reveal, RunId, Seal, Time, Trust};
use aiq_files::{FileResult, durable, new_folder};
use aiq_sandbox::Snapshot;
use fs_err as fs;
use miette::Result;

use super::commitment::check;
use super::documents::{create, read, read_pair};
use super::error::SealError;
use super::files::{CATALOG_FILE, REVEAL_FILE, SEAL_FILE};
use super::recipe::{Minter, RECIPE_FILE, Recipe};
use crate::{Corpus, MANIFEST};

const TASKS: &str = "tasks";
const PACKAGES: &str = "packages";
const TRUST_FILE: &str = "trust.json";

/// What a project ran on the corpus.
pub struct Runs {
    pub trust: Trust,
    pub packages: Vec<(RunId, PathBuf)>,
    pub at_gateway: Vec<RunId>,
    pub unfinished: Vec<RunId>,
    /// Where the project records the reveal, so that it knows copies of the corpus too.
    pub mark: PathBuf,
}

/// The corpus is marked as public before the release appears, so no failure leaves it open and unmarked.
pub fn reveal(corpus: &Corpus, runs: Runs, out: &Path, revealed_at: Time) -> Result<Reveal> {
    let seal = check(corpus)?;
    let source = corpus.folder();
    require_outside(corpus, out)?;

    let reveal = Reveal {
        version: Version,
        commitment: seal.commitment(),
        revealed_at,
        minted: Vec::new(),
        runs: runs.packages.iter().map(|(id, _)| id.clone()).collect(),
        runs_at_gateway: runs.at_gateway,
        unfinished_runs: runs.unfinished,
    };
    new_folder::create(out, |staging| {
        for task in corpus.tasks() {
            copy_folder(&task.real_folder, &staging.join(TASKS).join(task.id.as_str()))?;
        }
        for (id, package) in &runs.packages {
            copy_folder(package, &staging.join(PACKAGES).join(id.as_str()))?;
        }
        copy_files(source, staging, &[RECIPE_FILE, SEAL_FILE, CATALOG_FILE])?;
        create(&staging.join(TRUST_FILE), &runs.trust, 0o666)?;
        create(&staging.join(REVEAL_FILE), &reveal, 0o666)?;
        for mark in [runs.mark, source.join(REVEAL_FILE)].iter().filter(|mark| !mark.exists()) {
            fs::create_dir_all(mark.with_file_name("")).or_report()?;
            durable::write(mark, json::pretty(&reveal).as_bytes()).at(mark)?;
        }
        Ok(())
    })?;
    Ok(reveal)
}

/// The seal in a release's folder.
pub fn released_seal(release: &Path) -> Result<Digested<Seal>> {
    if !release.join(REVEAL_FILE).exists() {
        return Err(SealError::NotARelease { folder: release.into() }.into());
    }
    read_pair(release)
}

/// Mints and copies the tasks of a release into a new corpus, which appears only if it is the sealed one.
pub fn restore(release: &Path, out: &Path, commitment: Option<Digest>, minter: Minter) -> Result<Reveal> {
    let seal = released_seal(release)?;
    let reveal: Reveal = read(&release.join(REVEAL_FILE))?;
    let found = seal.commitment();
    if let Some(wanted) = commitment.into_iter().chain([reveal.commitment]).find(|wanted| *wanted != found) {
        return Err(SealError::OtherCommitment { found, wanted }.into());
    }
    let recipe = Recipe::read(release)?;
    new_folder::create(out, |staging| {
        for id in seal.tasks.iter().map(|task| &task.id) {
            if Path::new(id.as_str()).file_name().is_none_or(|name| name != id.as_str()) {
                return Err(SealError::BadTaskName { task: id.clone() }.into());
            }
            let folder = staging.join(id.as_str());
            if !reveal.minted.contains(id) {
                copy_folder(&release.join(TASKS).join(id.as_str()), &folder)?;
            } else if !recipe.mint(id, &folder, minter)? {
                return Err(SealError::CannotMint {
                    task: id.clone(),
                    suite: recipe.suite.clone(),
                    revision: seal.source_revision.clone(),
                }
                .into());
            }
        }
        let ids = serde_json::json!(seal.tasks.iter().map(|task| &task.id).collect::<Vec<_>>());
        new_folder::write(staging, [(MANIFEST, format!("version = 1\ntasks = {ids}\n").as_str())])?;
        copy_files(release, staging, &[RECIPE_FILE, SEAL_FILE, CATALOG_FILE, REVEAL_FILE])?;
        let checked = Corpus::load(staging).and_then(|corpus| check(&corpus));
        checked.map(drop).map_err(|error| {
            SealError::NotRestored { revision: seal.source_revision.clone(), source: error.into() }.into()
        })
    })?;
    Ok(reveal)
}

/// A release inside the corpus would become part of it.
fn require_outside(corpus: &Corpus, out: &Path) -> Result<()> {
    let absolute = std::path::absolute(out).at(out)?;
    let nearest = absolute.ancestors().find_map(|above| above.canonicalize().ok()).unwrap_or_default();
    if corpus.folders().iter().any(|folder| nearest.starts_with(folder)) {
        return Err(SealError::InsideCorpus { out: out.into() }.into());
    }
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).or_report()?;
    Snapshot::of(from)?.restore(to)
}

/// Copies those that exist, without their private modes.
fn copy_files(from: &Path, to: &Path, names: &[&str]) -> Result<()> {
    let present =
        names.iter().map(|name| (from.join(name), to.join(name))).filter(|(from, _)| from.is_file());
    present.into_iter().try_for_each(|(from, to)| fs::write(&to, fs::read(&from).or_report()?).or_report())
}
