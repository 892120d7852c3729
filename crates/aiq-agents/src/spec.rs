use std::env;
use std::path::{Path, PathBuf};

use aiq_evidence::{AgentKind, ConfigId, Configuration, secret};
use url::Url;

use crate::{claude, environment, settings};

/// Variables that give each cell its own folders.
const ROOM_VARIABLES: [&str; 7] =
    ["HOME", "TMPDIR", "PATH", "AIQ_EVENTS", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"];

/// One `[[config]]` of `aiq.toml`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    pub id: ConfigId,
    pub kind: AgentKind,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub executable: Option<PathBuf>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub command: Vec<String>,
    pub read: Vec<String>,
    pub env: Vec<String>,
    pub instructions: Option<PathBuf>,
    pub settings: Option<PathBuf>,
    pub preflight: Option<bool>,
    /// The folder to which the paths above are relative.
    pub project: PathBuf,
}

type Mistakes = Vec<(&'static str, String)>;

impl Spec {
    pub fn new(id: ConfigId, kind: AgentKind, project: impl Into<PathBuf>) -> Self {
        Self {
            id,
            kind,
            model: None,
            effort: None,
            executable: None,
            base_url: None,
            api_key_env: None,
            command: Vec::new(),
            read: Vec::new(),
            env: Vec::new(),
            instructions: None,
            settings: None,
            preflight: None,
            project: project.into(),
        }
    }

    /// Every mistake that shows without running anything, with the key at fault. That key may be absent.
    pub fn mistakes(&self) -> Vec<(&'static str, String)> {
        let mut found = self.misplaced_keys();
        for (key, value) in [("model", &self.model), ("effort", &self.effort)] {
            if let Some(value) = value
                && (value.is_empty() || value.starts_with('-') || value.contains(char::is_whitespace))
                && self.kind != AgentKind::Command
            {
                found.push((key, format!("{value:?} is not the name of any {key}")));
            }
        }
        found
            .extend(self.base_url.as_deref().and_then(address_mistake).map(|text| ("base_url", text.into())));
        let names = self.env.iter().map(|name| ("env", name));
        for (key, name) in names.chain(self.api_key_env.iter().map(|name| ("api_key_env", name))) {
            // The text is not quoted, because it may be the key itself.
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                found.push((
                    key,
                    format!("`{key}` takes the name of a variable, such as MY_KEY, not its value"),
                ));
            } else if secret::is_own(name) {
                found.push((
                    key,
                    format!("{name} cannot be passed through: no agent may hold AIQ's own secrets"),
                ));
            } else if ROOM_VARIABLES.contains(&name.as_str()) {
                found.push((key, format!("{name} cannot be passed through: each cell has its own")));
            }
        }
        found.extend(self.missing_files());
        found
    }

    /// The variables that hold this configuration's credentials now.
    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        let named =
            self.api_key_env.iter().chain(self.env.iter().filter(|name| environment::is_credential(name)));
        named.map(String::as_str).chain((self.kind == AgentKind::Claude).then_some(claude::TOKEN_VARIABLE))
    }

    fn misplaced_keys(&self) -> Mistakes {
        let mut found = Vec::new();
        let misplaced = if self.kind == AgentKind::Command {
            if self.command.first().is_none_or(String::is_empty) {
                found.push(("command", "a `command` agent needs `command = [\"PROGRAM\", …]`".to_owned()));
            }
            vec![
                ("executable", self.executable.is_some(), "name the program in `command`"),
                ("base_url", self.base_url.is_some(), "pass it in `command`"),
                ("api_key_env", self.api_key_env.is_some(), "list the variable in `env`"),
                ("instructions", self.instructions.is_some(), "pass the file in `command`"),
                ("settings", self.settings.is_some(), "pass the file in `command`"),
            ]
        } else {
            if self.model.is_none() {
                found.push(("model", format!("a `{}` agent needs a `model`", self.kind)));
            }
            vec![
                ("command", !self.command.is_empty(), "use `executable`, or `agent = \"command\"`"),
                (
                    "effort",
                    self.kind == AgentKind::Gemini && self.effort.is_some(),
                    "set thinking in `settings`",
                ),
            ]
        };
        for (key, _, advice) in misplaced.into_iter().filter(|(_, given, _)| *given) {
            found.push((key, format!("a `{}` agent has no `{key}`; {advice}", self.kind)));
        }
        found
    }

    fn missing_files(&self) -> Mistakes {
        let mut found = Vec::new();
        for path in self.read.iter().map(|path| self.path(path)).filter(|path| !path.exists()) {
            found.push(("read", format!("{} does not exist", path.display())));
        }
        for (key, path) in [("instructions", &self.instructions), ("settings", &self.settings)] {
            let Some(path) = path.as_ref().map(|path| self.path(path)) else { continue };
            if !path.is_file() {
                found.push((key, format!("{} is not a file", path.display())));
            } else if key == "settings" {
                found.extend(settings::load(self.kind, &path).err().map(|error| (key, error.to_string())));
            }
        }
        found
    }

    pub(crate) fn path(&self, written: impl AsRef<Path>) -> PathBuf {
        let path = resolve(&self.project, written);
        std::path::absolute(&path).unwrap_or(path)
    }

    /// The part of the configuration that needs no file.
    pub(crate) fn configuration(&self) -> Configuration {
        Configuration {
            id: self.id.clone(),
            agent: self.kind,
            model: self.model.clone(),
            effort: self.effort.clone(),
            endpoint: self.base_url.clone(),
            command: self.command.clone(),
            env: self.env.clone(),
            read: self.read.clone(),
            executables: Vec::new(),
            instructions: None,
            settings: None,
            preflight: self.preflight.unwrap_or(self.kind != AgentKind::Command),
        }
    }
}

/// A path as written in `aiq.toml`: relative to the project's folder, with `~` for the user's home.
pub fn resolve(project: &Path, written: impl AsRef<Path>) -> PathBuf {
    match (written.as_ref().strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => project.join(written),
    }
}

fn address_mistake(text: &str) -> Option<&'static str> {
    let Some(url) = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
        return Some("`base_url` must be an address that begins with http:// or https://");
    };
    let private = !url.username().is_empty() || url.password().is_some() || url.query().is_some();
    private
        .then_some("`base_url` is published in the package, so it takes no login or query; use `api_key_env`")
}
