use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use aiq_files::FileResult;
use miette::IntoDiagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    AgentName, CellKey, Class, ConfigId, Digest, Digested, Fixed, Prices, Shard, SlotId, TaskId, UntilDecided,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SandboxMode {
    Bubblewrap,
    Seatbelt,
    None,
}

/// How scores were made. Evidence with different methods never shares a ranking or a trend line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Method {
    pub corpus: Digest,
    pub task_scorer: u32,
    pub aggregate_scorer: u32,
    pub measurement: u32,
}

impl Method {
    /// The newest version of the task scorer.
    pub const TASK_SCORER: u32 = 2;

    /// The method of this build.
    pub fn current(corpus: Digest) -> Self {
        Self { corpus, task_scorer: Self::TASK_SCORER, aggregate_scorer: 1, measurement: 1 }
    }
}

/// A program or a settings file, bound by its content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Executable {
    pub name: String,
    pub sha256: Digest,
}

/// An agent, a model and its settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Configuration {
    pub id: ConfigId,
    pub agent: AgentName,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The provider's address; null for a `command` agent that names no provider.
    pub endpoint: Option<String>,
    /// The program and arguments of a `command` agent.
    pub command: Vec<String>,
    /// Names of the variables passed through, without their values.
    pub env: Vec<String>,
    /// Extra read-only paths, as written in `aiq.toml`.
    pub read: Vec<String>,
    pub executables: Vec<Executable>,
    /// The digest of the configuration's own instructions file.
    pub instructions: Option<Digest>,
    /// The digest of the configuration's own agent settings.
    pub settings: Option<Digest>,
    pub preflight: bool,
    #[serde(default, skip_serializing_if = "Options::are_usual")]
    pub options: Options,
}

/// The parts of a configuration that most leave as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "ConfigurationOptions")]
pub struct Options {
    /// Where it is not the agent's own.
    pub provider: Option<String>,
    /// The agent has the real credential and the whole network.
    pub without_relay: bool,
    /// Other hosts that the relay lets it reach.
    pub network: Vec<String>,
    /// Whether the provider may search and fetch for it.
    pub web_tools: bool,
    /// Other names under which the provider serves the model.
    pub served_as: Vec<String>,
    /// The workspace's instruction files, rules and skills are not read.
    pub without_repository_files: bool,
    /// The digest of the user's file that says how the agent is started.
    pub agent_file: Option<Digest>,
    /// Each skill's name, and the digest of its folder.
    pub skills: BTreeMap<String, Digest>,
    /// Each MCP server's name and command. Their files are among the executables.
    pub mcp: BTreeMap<String, Vec<String>>,
}

impl Options {
    fn are_usual(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannedTask {
    pub id: TaskId,
    pub domain: String,
    pub digest: Digest,
}

/// Each configuration takes `count` of the plan's tasks, each chosen by the bank from the scores so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adaptive {
    pub count: u32,
    pub bank: Digest,
}

/// Everything that decides which answers are bought. A journal resumes only the plan that began it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub class: Class,
    pub method: Method,
    pub sandbox: SandboxMode,
    pub configs: Vec<Configuration>,
    /// The chosen tasks, in corpus order.
    pub tasks: Vec<PlannedTask>,
    pub repeats: u32,
    pub adaptive: Option<Adaptive>,
    pub slot: Option<SlotId>,
    /// Null unless the run takes only this part.
    pub shard: Option<Shard>,
    /// Absent unless the run takes only these cells of the matrix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_cells: Option<Vec<CellKey>>,
    /// Absent unless `only_cells` are so many for each configuration, chosen for where a change would show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until_decided: Option<UntilDecided>,
}

/// How a command asks for its cells. Which cells those are can change with the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    Repeats(u32),
    Adaptive { count: u32, repeats: u32 },
    Focus(u32),
    UntilDecided { margin: Fixed },
}

impl Digested<Plan> {
    /// The plan of which this one is a shard, or itself.
    pub fn whole(&self) -> Self {
        self.with_shard(None)
    }

    pub fn with_shard(&self, shard: Option<Shard>) -> Self {
        self.with_field(Plan { shard, ..Plan::clone(self) }, "shard", shard)
    }
}

impl Plan {
    pub fn config(&self, id: &ConfigId) -> Option<&Configuration> {
        self.configs.iter().find(|config| config.id == *id)
    }

    pub fn sampling(&self) -> Sampling {
        match (&self.until_decided, self.focus, self.adaptive) {
            (Some(rule), ..) => Sampling::UntilDecided { margin: rule.margin },
            (_, Some(cells), _) => Sampling::Focus(cells),
            (.., Some(Adaptive { count, .. })) => Sampling::Adaptive { count, repeats: self.repeats },
            _ => Sampling::Repeats(self.repeats),
        }
    }

    /// Whether each cell is chosen from the results before it.
    pub fn chooses_as_it_goes(&self) -> bool {
        self.adaptive.is_some() || self.until_decided.is_some()
    }

    /// Takes only these cells, and drops the configurations and tasks that have none of them.
    pub fn narrow(&mut self, cells: Vec<CellKey>) {
        let configs: HashSet<_> = cells.iter().map(|cell| &cell.config).collect();
        let tasks: HashSet<_> = cells.iter().map(|cell| &cell.task).collect();
        self.configs.retain(|config| configs.contains(&config.id));
        self.tasks.retain(|task| tasks.contains(&task.id));
        self.only_cells = None;
        if cells.len() < self.size() {
            self.only_cells = Some(cells);
        }
    }

    /// How many cells a complete run has, or may have if it goes on until decided.
    pub fn size(&self) -> usize {
        if let Some(cells) = &self.only_cells {
            return cells.len();
        }
        let tasks = self.adaptive.map_or(self.tasks.len(), |adaptive| adaptive.count as usize);
        self.rounds(tasks).len().saturating_mul(self.configs.len())
    }

    /// Every cell of the plan. Configurations are interleaved, so that a cut-off or a bad hour hits them evenly.
    pub fn cells(&self) -> impl Iterator<Item = CellKey> {
        let matrix = self.only_cells.is_none().then(|| self.matrix());
        self.only_cells.iter().flatten().cloned().chain(matrix.into_iter().flatten())
    }

    fn matrix(&self) -> impl Iterator<Item = CellKey> {
        self.rounds(self.tasks.len()).flat_map(move |round| {
            let task = &self.tasks[round % self.tasks.len()];
            let repeat = (round / self.tasks.len()) as u32 + 1;
            self.configs.iter().map(move |config| CellKey {
                config: config.id.clone(),
                task: task.id.clone(),
                repeat,
            })
        })
    }

    /// A round is one repeat of one task.
    fn rounds(&self, tasks: usize) -> impl ExactSizeIterator<Item = usize> + use<> {
        self.shard.unwrap_or(Shard::ONLY).positions(tasks.saturating_mul(self.repeats as usize))
    }
}

impl Executable {
    /// The running program.
    pub fn current() -> miette::Result<Self> {
        static DIGEST: OnceLock<Digest> = OnceLock::new();
        let sha256 = match DIGEST.get() {
            Some(digest) => *digest,
            None => {
                // On Linux this is the running program even after an upgrade replaces the file.
                let linux = cfg!(target_os = "linux").then(|| Ok("/proc/self/exe".into()));
                let path: PathBuf = linux.unwrap_or_else(std::env::current_exe).into_diagnostic()?;
                let digest = Digest::of_file(&path).at(&path)?;
                *DIGEST.get_or_init(|| digest)
            }
        };
        Ok(Self { name: concat!("aiq ", env!("CARGO_PKG_VERSION")).into(), sha256 })
    }
}

impl Configuration {
    /// What its id means. A new executable, or other access to the host, leaves a configuration the same one.
    pub fn definition(&self) -> Digest {
        let (executables, env, read, served_as) = Default::default();
        let options = Options { served_as, ..self.options.clone() };
        Digest::of_json(&Self { executables, env, read, options, preflight: false, ..self.clone() })
    }

    /// Names its executables by their content.
    pub fn executable_label(&self) -> Option<String> {
        let names = self.executables.iter().map(|file| format!("{} {}", file.name, file.sha256.short()));
        names.reduce(|all, name| format!("{all} + {name}"))
    }

    pub fn price<'a>(&self, prices: &'a Prices) -> Option<&'a crate::Price> {
        prices.get(self.model.as_ref()?)
    }
}
