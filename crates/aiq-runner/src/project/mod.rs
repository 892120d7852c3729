//! `aiq.toml`.

mod configs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aiq_agents::Spec;
use aiq_client::{Address, Gateway};
use aiq_evidence::json::MAX_INTEGER;
use aiq_evidence::official::{Reference, Standing};
use aiq_evidence::{Class, Configuration, Limits, Prices, PrivateKey, Problems, Role};
use aiq_sandbox::{Isolation, Sandbox};
use aiq_tasks::Corpus;
use aiq_tasks::toml_file::{self, Table};
use jiff::civil;
use miette::{Result, bail, miette};

use self::configs::{configs, price};
use crate::cluster::{Kubernetes, Slurm};
use crate::{State, speed};

pub const CONFIG_FILE: &str = "aiq.toml";
/// The commented file that `aiq init` writes.
pub const STARTER: &str = include_str!("../../data/aiq.toml");
pub const MAX_JOBS: u32 = 1024;
/// Lists more folders, as `PATH` does, that no sandbox may read.
pub const CONCEAL_VARIABLE: &str = "AIQ_CONCEAL";
const VERSION: u32 = 1;

/// A project's settings, with paths resolved against the file's folder.
#[derive(Clone, Debug)]
pub struct Project {
    pub state: State,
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
    pub speed: Option<speed::Settings>,
    pub slurm: Slurm,
    pub kubernetes: Option<Kubernetes>,
}

impl Project {
    /// What a file that sets nothing would give.
    pub fn defaults(file: &Path) -> Self {
        Self {
            state: State::of_project(Some(file)),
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
            slurm: Slurm::default(),
            kubernetes: None,
        }
    }

    /// The settings and their corpus. The mistakes in both are reported together.
    pub fn load(file: &Path) -> Result<(Self, Corpus)> {
        if !file.exists() {
            bail!(help = "aiq init writes one; --config names another", "{} does not exist", file.display());
        }
        let mut corpus = None;
        let project = toml_file::read(file, |root| {
            let project = Self::interpret(file, root);
            if project.corpus.is_dir() {
                corpus = Some(Corpus::load(&project.corpus));
            } else {
                root.problem("corpus", format!("the corpus {} is not a folder", project.corpus.display()));
            }
            Some(project)
        });
        match project {
            Ok(project) => Ok((project, corpus.expect("a missing corpus is a problem")?)),
            Err(mut problems) => {
                let in_tasks =
                    corpus.and_then(Result::err).and_then(|error| error.downcast::<Problems>().ok());
                problems.0.extend(in_tasks.unwrap_or_default().0);
                Err(problems.into())
            }
        }
    }

    /// The settings that a verifier, a publisher or a server needs, from a file that may be absent and whose agents need not be present.
    pub fn for_replay(file: &Path) -> Result<Self> {
        let mut project = Self::defaults(file);
        if file.exists() {
            toml_file::read(file, |root| {
                project.read_sandbox(root);
                project.read_instance(file, root);
                Some(())
            })?;
        }
        Ok(project)
    }

    /// The configurations with their executables hashed.
    pub fn matrix(&self) -> Result<Vec<Configuration>> {
        self.configs.iter().map(|spec| Ok(aiq_agents::prepare(spec)?.configuration())).collect()
    }

    pub fn reference(&self) -> Result<Reference> {
        let help = "set `reference` in aiq.toml; aiq operator reference writes one";
        Reference::load(
            self.reference.as_ref().ok_or_else(|| miette!(help = help, "this needs a reference"))?,
        )
    }

    /// The times at which slots begin. A reference's come before the file's.
    pub fn slot_times(&self) -> Result<Vec<civil::Time>> {
        Ok(if self.reference.is_some() { self.reference()?.slots } else { self.schedule.clone() })
    }

    /// What `--slot` runs unless `--class` says otherwise.
    pub fn scheduled_class(&self) -> Class {
        if self.reference.is_some() { Class::Official } else { Class::Practice }
    }

    /// The runner's key. One that the reference must pin is never made here.
    pub(crate) fn signing_key(&self, is_pinned: bool) -> Result<PrivateKey> {
        self.state.create()?;
        if !is_pinned {
            return self.state.keys().private(Role::Runner);
        }
        let key = self.state.keys().existing(Role::Runner)?;
        self.reference()?.key(key.public().id(), Role::Runner, Standing::Active)?;
        Ok(key)
    }

    pub fn address(&self) -> Result<&Address> {
        let help = "set `gateway` in aiq.toml to its address";
        self.gateway.as_ref().ok_or_else(|| miette!(help = help, "this needs a gateway"))
    }

    /// The gateway, with this role's token and no other.
    pub fn gateway(&self, role: Role) -> Result<Gateway> {
        Gateway::new(self.address()?, &self.state.keys().token(role)?)
    }

    /// A sandbox that conceals the corpus and this project's state.
    pub fn sandbox(&self, corpus: &Corpus) -> Result<Sandbox> {
        self.state.create()?;
        let mut concealed = corpus.folders();
        concealed.push(self.state.folder().into());
        concealed.extend(std::env::var_os(CONCEAL_VARIABLE).iter().flat_map(std::env::split_paths));
        Sandbox::new(self.isolation, self.limits, &concealed)
    }

    fn interpret(file: &Path, root: &Table) -> Self {
        root.allow(&[
            "version",
            "corpus",
            "jobs",
            "bank",
            "reference",
            "gateway",
            "matrix",
            "sandbox",
            "max_cost_usd",
            "config",
            "limits",
            "prices",
            "schedule",
            "speed",
            "slurm",
            "kubernetes",
            // The observer reads these three.
            "alerts",
            "release",
            "secrets",
        ]);
        root.version(VERSION);
        let folder = file.parent().unwrap_or(Path::new(""));
        let path = |key| root.get::<String>(key).map(|written| aiq_agents::resolve(folder, written));
        let mut project = Self::defaults(file);
        project.read_sandbox(root);
        project.read_instance(file, root);
        project.bank = path("bank");
        if let Some(bank) = project.bank.as_ref().filter(|bank| !bank.is_file()) {
            root.problem(
                "bank",
                format!("the bank {} is not a file; aiq calibrate --out writes one", bank.display()),
            );
        }
        project.max_cost_usd = root.get("max_cost_usd");
        if project.max_cost_usd.is_some_and(|cap| cap < 0.0) {
            root.problem("max_cost_usd", "`max_cost_usd` cannot be negative");
        }
        for (model, table) in root.named_tables("prices") {
            project.prices.extend(price(&table).map(|price| (model.to_owned(), price)));
        }
        project.configs = configs(root, folder);
        project.slurm = root.table("slurm").as_ref().map(Slurm::read).unwrap_or_default();
        project.kubernetes = root.table("kubernetes").and_then(|table| Kubernetes::read(&table, folder));
        if let Some((settings, table)) = project.speed.as_ref().zip(root.table("speed")) {
            table.accept("configs", settings.specs(&project));
        }
        project
    }

    fn read_instance(&mut self, file: &Path, root: &Table) {
        let folder = file.parent().unwrap_or(Path::new(""));
        let path = |key| root.get::<String>(key).map(|written| aiq_agents::resolve(folder, written));
        self.corpus = path("corpus").unwrap_or(self.corpus.clone());
        self.reference = path("reference");
        self.gateway =
            root.get::<String>("gateway").and_then(|text| root.accept("gateway", text.parse::<Address>()));
        self.schedule =
            root.table("schedule").and_then(|table| schedule(&table)).unwrap_or(self.schedule.clone());
        self.speed = root.table("speed").map(|table| speed::Settings::read(&table));
    }

    fn read_sandbox(&mut self, root: &Table) {
        let modes = [("required", Isolation::Required), ("none", Isolation::None)];
        self.isolation = root.choice("sandbox", &modes).unwrap_or(self.isolation);
        self.jobs = root.bounded("jobs", MAX_JOBS.into()).map_or(self.jobs, |jobs| jobs as u32);
        let Some(table) = root.table("limits") else { return };
        let limits = &mut self.limits;
        let fields = [
            ("silence_seconds", &mut limits.silence_seconds),
            ("output_mb", &mut limits.output_mb),
            ("memory_mb", &mut limits.memory_mb),
            ("processes", &mut limits.processes),
            ("workspace_mb", &mut limits.workspace_mb),
            ("workspace_files", &mut limits.workspace_files),
        ];
        table.allow(&fields.each_ref().map(|(key, _)| *key));
        for (key, field) in fields {
            *field = table.bounded(key, MAX_INTEGER).unwrap_or(*field);
        }
    }
}

fn schedule(table: &Table) -> Option<Vec<civil::Time>> {
    table.allow(&["times"]);
    let parse = |text: String| {
        let time = civil::Time::strptime("%H:%M", text.trim());
        table.accept(
            "times",
            time.map_err(|_| format!("{text:?} is not a 24-hour time in UTC, such as \"15:00\"")),
        )
    };
    let times = table.one_or_more("times")?;
    if times.is_empty() {
        table.problem("times", "`times` needs at least one time, such as \"15:00\"");
    }
    Some(times.into_iter().filter_map(parse).collect::<BTreeSet<_>>().into_iter().collect())
}
