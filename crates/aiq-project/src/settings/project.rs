//! A project's settings, and what they give access to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aiq_agents::Spec;
use aiq_evidence::official::{KeyStanding, Reference};
use aiq_evidence::{Address, Class, ConfigId, Configuration, Digest, Digested, Limits, Prices};
use aiq_files::{Problem, Problems};
use aiq_sandbox::{Isolation, Sandbox};
use aiq_tasks::Corpus;
use jiff::civil;
use miette::Result;

use super::cluster::{KubernetesSettings, SlurmSettings};
use super::observer::{AlertSettings, ReleasePin, SecretProvider, SpeedSettings};
use crate::error::ProjectError;
use crate::runs::RunReader;
use crate::state::StateFolder;

pub const CONFIG_FILE: &str = "aiq.toml";
/// The commented file that `aiq init` writes.
pub const STARTER: &str = include_str!("../../data/aiq.toml");
pub const MAX_JOBS: u32 = 1024;
/// Lists more folders, as `PATH` does, that no sandbox may read.
pub const CONCEAL_VARIABLE: &str = "AIQ_CONCEAL";
const DAYS_A_YEAR: f64 = 365.0;

/// Paths are resolved against the file's folder.
#[derive(Clone, Debug)]
pub struct Project {
    /// It need not exist, unless something is to be run.
    pub file: PathBuf,
    pub state: StateFolder,
    pub corpus: PathBuf,
    pub jobs: u32,
    pub bank: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    pub gateway: Option<Address>,
    pub isolation: Isolation,
    pub max_cost_usd: Option<f64>,
    pub limits: Limits,
    pub prices: Prices,
    pub configs: Vec<Spec>,
    /// The times of day, in UTC, at which slots begin, in order and each once.
    pub schedule: Vec<civil::Time>,
    /// Null unless slots measure speed.
    pub speed: Option<SpeedSettings>,
    pub alerts: AlertSettings,
    pub release: Option<ReleasePin>,
    /// Null where the observer's secrets come from the environment.
    pub secrets: Option<SecretProvider>,
    pub slurm: SlurmSettings,
    pub kubernetes: Option<KubernetesSettings>,
    /// Empty unless it was opened in spite of them.
    pub(super) mistakes: Vec<Problem>,
    /// What the file names and this machine lacks. Only a run needs those, so a verifier can share the file.
    pub(super) unmet: Vec<Problem>,
}

impl Project {
    /// What a file that sets nothing would give.
    pub fn defaults(file: &Path) -> Self {
        Self {
            file: file.into(),
            state: StateFolder::beside(file),
            corpus: file.with_file_name("tasks"),
            jobs: 4,
            bank: None,
            reference: None,
            gateway: None,
            isolation: Isolation::Required,
            max_cost_usd: None,
            limits: Limits::default(),
            prices: aiq_agents::prices(),
            configs: Vec::new(),
            schedule: vec![civil::time(3, 0, 0, 0), civil::time(15, 0, 0, 0)],
            speed: None,
            alerts: AlertSettings::default(),
            release: None,
            secrets: None,
            slurm: SlurmSettings::default(),
            kubernetes: None,
            mistakes: Vec::new(),
            unmet: Vec::new(),
        }
    }

    pub fn require_file(&self) -> Result<()> {
        if self.file.exists() { Ok(()) } else { Err(ProjectError::NoSettings(self.file.clone()).into()) }
    }

    pub fn require_no_mistakes(&self) -> Result<()> {
        if self.mistakes.is_empty() { Ok(()) } else { Err(Problems(self.mistakes.clone()).into()) }
    }

    /// The corpus, if the project has all that a run needs. The mistakes in both are reported together.
    pub fn corpus_to_run(&self) -> Result<Corpus> {
        self.require_file()?;
        let mut problems = [&self.mistakes[..], &self.unmet].concat();
        if problems.is_empty() {
            return Corpus::load(&self.corpus);
        }
        problems.sort_by_key(|problem| problem.line);
        let in_tasks = Corpus::load(&self.corpus).err().and_then(|error| error.downcast::<Problems>().ok());
        problems.extend(in_tasks.unwrap_or_default().0);
        Err(Problems(problems).into())
    }

    /// The configurations with their executables hashed.
    pub fn matrix(&self) -> Result<Vec<Configuration>> {
        self.configs.iter().map(|spec| Ok(aiq_agents::prepare(spec)?.configuration())).collect()
    }

    /// What each id means now. One whose files are not here is left out.
    pub fn definitions(&self) -> HashMap<ConfigId, Digest> {
        let definition = |spec: &Spec| Some((spec.id.clone(), spec.definition().ok()?.definition()));
        self.configs.iter().filter_map(definition).collect()
    }

    pub fn reference(&self) -> Result<Digested<Reference>> {
        Reference::load(self.reference.as_ref().ok_or(ProjectError::NoReference)?)
    }

    pub fn gateway_address(&self) -> Result<&Address> {
        Ok(self.gateway.as_ref().ok_or(ProjectError::NoGateway)?)
    }

    /// The times at which slots begin. A reference's come before the file's.
    pub fn slot_times(&self) -> Result<Vec<civil::Time>> {
        Ok(if self.reference.is_some() { self.reference()?.slots.clone() } else { self.schedule.clone() })
    }

    /// A reference that is yet to be written will take the file's schedule.
    pub fn slots_per_year(&self) -> f64 {
        DAYS_A_YEAR * self.slot_times().map_or(self.schedule.len(), |times| times.len()) as f64
    }

    /// What `--slot` runs unless `--class` says otherwise.
    pub fn scheduled_class(&self) -> Class {
        if self.reference.is_some() { Class::Official } else { Class::Practice }
    }

    /// It trusts the project's own keys and those of its reference, but none that the reference revokes.
    pub fn reader(&self) -> Result<RunReader> {
        let mut trust = self.state.keys().trust()?;
        let written = self.reference.as_ref().filter(|file| file.exists());
        for identity in written.map(|_| self.reference()).transpose()?.iter().flat_map(|it| &it.keys) {
            if identity.standing == KeyStanding::Revoked {
                trust.runners.retain(|key| *key != identity.key);
                trust.verifiers.retain(|key| *key != identity.key);
            } else {
                trust.add(identity.role, identity.key);
            }
        }
        Ok(RunReader { state: self.state.clone(), trust })
    }

    /// A sandbox that conceals the corpus and this project's state.
    pub fn sandbox(&self, corpus: &Corpus) -> Result<Sandbox> {
        self.sandbox_concealing(corpus.folders())
    }

    pub fn sandbox_concealing(&self, folders: Vec<PathBuf>) -> Result<Sandbox> {
        self.state.create()?;
        self.sandbox_without_state(folders)
    }

    /// The same, for work that must leave the project's folder as it is.
    pub fn sandbox_without_state(&self, mut folders: Vec<PathBuf>) -> Result<Sandbox> {
        folders.push(self.state.path().into());
        folders.extend(std::env::var_os(CONCEAL_VARIABLE).iter().flat_map(std::env::split_paths));
        Sandbox::hiding(self.isolation, self.limits, &folders, self.state.path().parent())
    }
}
