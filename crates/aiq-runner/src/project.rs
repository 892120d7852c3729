//! `aiq.toml`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use aiq_agents::{Rates, Spec};
use aiq_client::{Address, Gateway};
use aiq_evidence::json::MAX_INTEGER;
use aiq_evidence::official::Reference;
use aiq_evidence::{AgentKind, ConfigId, Configuration, Limits, LongContext, Price, Prices, Problems, Role};
use aiq_sandbox::{Isolation, Sandbox};
use aiq_tasks::Corpus;
use aiq_tasks::toml_file::{self, Table, suggestion};
use jiff::civil;
use miette::{Result, bail, miette};

use crate::State;

pub const CONFIG_FILE: &str = "aiq.toml";
/// The commented file that `aiq init` writes.
pub const STARTER: &str = include_str!("../data/aiq.toml");
pub const MAX_JOBS: u32 = 1024;
const VERSION: u32 = 1;
const AGENTS: [(&str, AgentKind); 4] = [
    ("codex", AgentKind::Codex),
    ("claude", AgentKind::Claude),
    ("gemini", AgentKind::Gemini),
    ("command", AgentKind::Command),
];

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
    /// The times of day, in UTC, at which slots begin.
    pub schedule: Vec<civil::Time>,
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

    /// The gateway, with this role's token.
    pub fn gateway(&self, role: Role) -> Result<Gateway> {
        let help = "set `gateway` in aiq.toml to its address";
        Gateway::as_role(
            self.gateway.as_ref().ok_or_else(|| miette!(help = help, "this needs a gateway"))?,
            role,
        )
    }

    /// A sandbox that conceals the corpus and this project's state.
    pub fn sandbox(&self, corpus: &Corpus) -> Result<Sandbox> {
        self.state.create()?;
        Sandbox::new(
            self.isolation,
            self.limits,
            &[corpus.folders(), vec![self.state.folder().into()]].concat(),
        )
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
    }

    fn read_sandbox(&mut self, root: &Table) {
        let modes = [("required", Isolation::Required), ("none", Isolation::None)];
        self.isolation = choice(root, "sandbox", &modes).unwrap_or(self.isolation);
        self.jobs = bounded(root, "jobs", MAX_JOBS.into()).map_or(self.jobs, |jobs| jobs as u32);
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
            *field = bounded(&table, key, MAX_INTEGER).unwrap_or(*field);
        }
    }
}

fn configs(root: &Table, folder: &Path) -> Vec<Spec> {
    let mut specs =
        choice(root, "matrix", &[("core", ())]).map_or(Vec::new(), |()| aiq_agents::core_matrix());
    let mut ids: HashSet<ConfigId> = specs.iter().map(|spec| spec.id.clone()).collect();
    for table in root.tables("config") {
        let id = table.require::<String>("id").map(ConfigId::new);
        match id.as_ref().map(ConfigId::as_str) {
            Some(id) if id.is_empty() || id.trim() != id || id.contains(char::is_control) => {
                table.problem("id", "`id` must be one line of text with no space at either end");
            }
            Some(id) if !ids.insert(ConfigId::new(id)) => {
                table.problem("id", format!("another configuration already has the id {id:?}"));
            }
            _ => {}
        }
        specs.extend(spec(&table, id.unwrap_or(ConfigId::new("")), folder));
    }
    if !root.has("config") && !root.has("matrix") {
        root.problem("config", "there is nothing to run; add a [[config]], or matrix = \"core\"");
    }
    specs
}

fn spec(table: &Table, id: ConfigId, folder: &Path) -> Option<Spec> {
    table.allow(&[
        "id",
        "agent",
        "model",
        "effort",
        "executable",
        "base_url",
        "api_key_env",
        "preflight",
        "command",
        "read",
        "env",
        "instructions",
        "settings",
    ]);
    if !table.has("agent") {
        table
            .problem("agent", format!("`agent` is missing{}", suggestion("", &AGENTS.map(|(name, _)| name))));
    }
    let path = |key| table.get::<String>(key).map(PathBuf::from);
    let command = table.get("command");
    let is_command_malformed = command.is_none() && table.has("command");
    let spec = Spec {
        id,
        model: table.get("model"),
        effort: table.get("effort"),
        executable: path("executable"),
        base_url: table.get("base_url"),
        api_key_env: table.get("api_key_env"),
        command: command.unwrap_or_default(),
        read: table.get("read").unwrap_or_default(),
        env: table.get("env").unwrap_or_default(),
        instructions: path("instructions"),
        settings: path("settings"),
        preflight: table.get("preflight"),
        project: folder.into(),
        kind: choice(table, "agent", &AGENTS)?,
    };
    for (key, message) in spec.mistakes() {
        if key != "command" || !is_command_malformed {
            table.problem(key, message);
        }
    }
    Some(spec)
}

fn price(table: &Table) -> Option<Price> {
    table.allow(&["date", "input", "cached_input", "cache_write_input", "output", "long_context"]);
    let long_context = table.table("long_context").and_then(|long| {
        let keys = ["above_tokens", "input_percent", "output_percent"];
        long.allow(&keys);
        let [above, input, output] = keys.map(|key| long.require::<u32>(key).map(u64::from));
        Some(LongContext { above_tokens: above?, input_percent: input?, output_percent: output? })
    });
    // A date may be typed with or without quotes.
    let date =
        table.get::<serde_json::Value>("date").map(|it| it.as_str().map_or(it.to_string(), Into::into));
    let (cached_input, cache_write_input) = (table.get("cached_input"), table.get("cache_write_input"));
    let (input, output) = (table.require("input"), table.require("output"));
    let rates = Rates { date, input: input?, cached_input, cache_write_input, output: output?, long_context };
    table.accept("input", rates.price())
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
    Some(table.get::<Vec<String>>("times")?.into_iter().filter_map(parse).collect())
}

/// One of a few words, in any letter case.
fn choice<T: Copy>(table: &Table, key: &str, choices: &[(&str, T)]) -> Option<T> {
    let word: String = table.get(key)?;
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    if chosen.is_none() {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        table.problem(key, format!("`{key}` cannot be {word:?}{}", suggestion(&word, &names)));
    }
    chosen.map(|(_, value)| *value)
}

fn bounded(table: &Table, key: &str, most: u64) -> Option<u64> {
    let number = Some(table.get::<u64>(key)?).filter(|number| (1..=most).contains(number));
    table.accept(key, number.ok_or_else(|| format!("`{key}` must be from 1 to {most}")))
}
