use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

use miette::IntoDiagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AtPath, CellKey, ConfigId, Digest, Prices, Shard, SlotId, TaskId};

/// Displays a unit variant under its JSON name.
macro_rules! display_as_json {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_json!(
    Class,
    SandboxMode,
    AgentKind,
    crate::Status,
    crate::Role,
    crate::SpeedMode,
    crate::Availability,
    crate::wire::RunState
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Simulated agents. It has a quality score and never an AIQ.
    Synthetic,
    Practice,
    /// A complete matrix from which a bank may be admitted.
    Calibration,
    Official,
}

impl Class {
    /// Whether the run is meant for publication: no cell is bought twice and transcripts lose their command text.
    pub fn is_strict(self) -> bool {
        matches!(self, Self::Calibration | Self::Official)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SandboxMode {
    Bubblewrap,
    Seatbelt,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentKind {
    Codex,
    Claude,
    Gemini,
    Command,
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
    /// The method of this build.
    pub fn current(corpus: Digest) -> Self {
        Self { corpus, task_scorer: 1, aggregate_scorer: 1, measurement: 1 }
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
    pub agent: AgentKind,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The provider's address; null for a `command` agent.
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
}

impl Plan {
    pub fn digest(&self) -> Digest {
        Digest::of_json(self)
    }

    pub fn config(&self, id: &ConfigId) -> Option<&Configuration> {
        self.configs.iter().find(|config| config.id == *id)
    }

    /// The plan of which this one is a shard, or itself.
    pub fn whole(&self) -> Self {
        Self { shard: None, ..self.clone() }
    }

    /// How many cells a complete run has.
    pub fn size(&self) -> usize {
        let tasks = self.adaptive.map_or(self.tasks.len(), |adaptive| adaptive.count as usize);
        self.rounds(tasks).len().saturating_mul(self.configs.len())
    }

    /// Every cell of the matrix. Configurations are interleaved, so that a cut-off or a bad hour hits them evenly.
    pub fn cells(&self) -> impl Iterator<Item = CellKey> {
        self.rounds(self.tasks.len()).flat_map(move |round| {
            let (task, repeat) =
                (&self.tasks[round % self.tasks.len()], (round / self.tasks.len()) as u32 + 1);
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
    pub fn price<'a>(&self, prices: &'a Prices) -> Option<&'a crate::Price> {
        prices.get(self.model.as_ref()?)
    }
}
