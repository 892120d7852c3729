//! Commits to a corpus, checks it against that commitment, and releases it when it retires.

mod recipe;
mod release;
mod reviews;
mod toolchain;

use std::fs;
use std::path::Path;

use aiq_evidence::json::{self, Version};
use aiq_evidence::{AtPath, Catalog, Digest, Method, Revision, Seal, SealedTask, Time, durable};
use miette::{IntoDiagnostic, Result, bail, miette};
use serde::de::DeserializeOwned;

pub use self::recipe::{Minter, Order};
pub use self::release::{Runs, released_seal, restore, reveal};
pub use self::toolchain::check_toolchain;
use crate::{Corpus, Task, text};

pub const SEAL_FILE: &str = "seal.json";
pub const CATALOG_FILE: &str = "catalog.json";
/// Marks a corpus as public.
pub const REVEAL_FILE: &str = "reveal.json";

/// A seal that is complete and not yet written.
pub struct Draft<'a> {
    corpus: &'a Corpus,
    seal: Seal,
}

impl<'a> Draft<'a> {
    /// Mistakes in the reviews come back together as [`aiq_evidence::Problems`].
    pub fn new(corpus: &'a Corpus, reviews: &Path, source_revision: Revision) -> Result<Self> {
        require_private(corpus)?;
        for name in [SEAL_FILE, CATALOG_FILE] {
            let file = corpus.folder().join(name);
            if fs::symlink_metadata(&file).is_ok() {
                let help = format!("to seal changed tasks, copy them without {SEAL_FILE} and {CATALOG_FILE}");
                bail!(help = help, "{} already exists, and a corpus is sealed only once", file.display());
            }
        }
        let reviews = reviews::read(reviews, corpus, &source_revision)?;
        let sealed = |(task, review): (&Task, _)| SealedTask {
            id: task.id.clone(),
            domain: task.domain.clone(),
            level: task.level,
            digest: task.digest,
            evaluator: task.evaluator,
            review,
        };
        let mut entropy = [0; 32];
        getrandom::fill(&mut entropy).into_diagnostic()?;
        let seal = Seal {
            version: Version,
            sealed_at: Time::now(),
            salt: Digest::of(entropy),
            corpus: corpus.digest(),
            task_scorer: Method::current(corpus.digest()).task_scorer,
            source_revision,
            toolchain: toolchain::identify()?,
            tasks: corpus.tasks().iter().zip(reviews).map(sealed).collect(),
        };
        Ok(Self { corpus, seal })
    }

    /// Writes the seal and its catalog into the corpus's folder.
    pub fn commit(self) -> Result<Catalog> {
        let (folder, catalog) = (self.corpus.folder(), self.seal.catalog());
        create(&folder.join(SEAL_FILE), &self.seal, 0o600)?;
        create(&folder.join(CATALOG_FILE), &catalog, 0o666)?;
        Ok(catalog)
    }
}

/// The seal of a corpus that is still exactly as it was sealed, and whose catalog is that seal's.
pub fn check(corpus: &Corpus) -> Result<Seal> {
    let folder = corpus.folder();
    if !is_sealed(corpus) {
        bail!(help = "aiq corpus seal commits to it", "the corpus {} is not sealed", folder.display());
    }
    let seal = read_pair(folder)?;
    if let Some(change) = change(corpus, &seal) {
        let help = "undo the change, or seal a copy as a new corpus";
        bail!(help = help, "the corpus has changed since it was sealed: {change}");
    }
    Ok(seal)
}

pub fn is_sealed(corpus: &Corpus) -> bool {
    corpus.folder().join(SEAL_FILE).exists()
}

/// Refuses a corpus that has been revealed.
pub fn require_private(corpus: &Corpus) -> Result<()> {
    require_unmarked(&corpus.folder().join(REVEAL_FILE))
}

/// Refuses if this record of a reveal exists.
pub fn require_unmarked(mark: &Path) -> Result<()> {
    if mark.exists() {
        let help = "mint and seal a new corpus; practice runs can still use this one";
        bail!(help = help, "the corpus was revealed, so its answers are public (see {})", mark.display());
    }
    Ok(())
}

fn read_pair(folder: &Path) -> Result<Seal> {
    let seal: Seal = read(&folder.join(SEAL_FILE))?;
    if read::<Catalog>(&folder.join(CATALOG_FILE))? != seal.catalog() {
        let help = "one of them was edited or replaced; bring back the original";
        bail!(help = help, "{SEAL_FILE} and {CATALOG_FILE} in {} do not belong together", folder.display());
    }
    Ok(seal)
}

fn change(corpus: &Corpus, seal: &Seal) -> Option<String> {
    let altered = seal.tasks.iter().find_map(|sealed| {
        let what = match corpus.task(&sealed.id) {
            None => "was removed",
            Some(task) if task.evaluator != sealed.evaluator => "has another evaluator",
            Some(task) if task.digest != sealed.digest => "has another prompt or workspace",
            Some(task) if (&task.domain, task.level) != (&sealed.domain, sealed.level) => {
                "is described wrongly"
            }
            Some(_) => return None,
        };
        Some(format!("the task {} {what}", sealed.id))
    });
    let added = corpus.tasks().iter().find(|task| seal.tasks.iter().all(|sealed| sealed.id != task.id));
    let is_in_order = corpus.tasks().iter().map(|task| &task.id).eq(seal.tasks.iter().map(|task| &task.id));
    let scorer = Method::current(corpus.digest()).task_scorer;
    altered
        .or(added.map(|task| format!("the task {} was added", task.id)))
        .or((!is_in_order).then(|| "the tasks are in another order".into()))
        .or((seal.corpus != corpus.digest()).then(|| "it has another digest".into()))
        .or((seal.task_scorer != scorer).then(|| {
            format!("it was sealed for task scorer {}, and this aiq has {scorer}", seal.task_scorer)
        }))
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let text = text::read(file).map_err(aiq_evidence::Problems::from)?;
    json::parse(text.as_bytes()).map_err(|error| miette!("{}: {error}", file.display()))
}

fn create(file: &Path, document: &impl serde::Serialize, mode: u32) -> Result<()> {
    durable::create(file, json::pretty(document).as_bytes(), mode).at(file)
}
