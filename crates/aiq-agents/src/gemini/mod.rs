//! Google's Gemini CLI. Its own tool sandbox can fail to start inside AIQ's, so its commands share the cell with it.

mod stream;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, Configuration, Digest, Executable};
use miette::{Result, miette};
use serde_json::json;

pub use self::stream::{Stream, status};
use crate::setup::Setup;
use crate::{Agent, Launch, Places, Spec, executable};

const KEY_VARIABLE: &str = "GEMINI_API_KEY";

/// Settings that would change what the plan binds, or start a sandbox that cannot nest.
pub const OWNED_SETTINGS: &[&str] =
    &["model.name", "security.auth", "security.toolSandboxing", "tools.sandbox"];

pub struct Gemini {
    setup: Setup,
    read: PathBuf,
    executables: Vec<Executable>,
}

impl Gemini {
    pub fn new(spec: &Spec) -> Result<Self> {
        let setup = Setup::new(spec, "@google/gemini-cli")?;
        let mut executables = vec![executable::bind("gemini", &setup.program)?];
        let mut read = setup.program.clone();
        if read.ends_with("bundle/gemini.js") {
            read.pop();
            executables.push(bundle(&read)?);
            read.pop();
        }
        Ok(Self { setup, read, executables })
    }
}

/// The program is many scripts. This binds the canonical JSON of their names and digests.
fn bundle(folder: &Path) -> Result<Executable> {
    let mut scripts = BTreeMap::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        if let Some(name) = entry.file_name().to_str().filter(|name| name.ends_with(".js")) {
            scripts.insert(name.to_owned(), executable::bind(name, &entry.path())?.sha256);
        }
    }
    Ok(Executable { name: "gemini-bundle".to_owned(), sha256: Digest::of_json(&scripts) })
}

impl Agent for Gemini {
    fn configuration(&self) -> Configuration {
        self.setup.configuration("https://generativelanguage.googleapis.com", &self.executables)
    }

    fn programs(&self) -> Vec<PathBuf> {
        vec![self.setup.program.clone()]
    }

    fn ready(&self) -> Result<()> {
        if self.setup.spec.api_key_env.is_none() {
            let help = format!(
                "export a Gemini API key as {KEY_VARIABLE}, and add `api_key_env = \"{KEY_VARIABLE}\"`"
            );
            let id = self.setup.spec.id.as_str();
            return Err(miette!(
                help = help,
                "configuration {id:?} needs an API key; AIQ cannot use a Google login"
            ));
        }
        self.setup.launch(KEY_VARIABLE).map(drop)
    }

    fn launch(&self, places: &Places) -> Result<Launch> {
        let mut launch = self.setup.launch(KEY_VARIABLE)?;
        launch.args([&self.setup.program]);
        launch.args(["--output-format", "stream-json", "--approval-mode", "yolo", "--skip-trust"]);
        launch.args(["--model", self.setup.model()]);
        launch.read.push(self.read.clone());
        launch.set("GEMINI_CLI_HOME", &places.state.inside);
        launch.set("GEMINI_CLI_NO_RELAUNCH", "1");
        if let Some(base_url) = &self.setup.spec.base_url {
            launch.set("GOOGLE_GEMINI_BASE_URL", base_url);
        }
        let defaults = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "privacy": {"usageStatisticsEnabled": false},
            "advanced": {"ignoreLocalEnv": true},
            "tools": {"exclude": ["google_web_search", "web_fetch"]},
        });
        let owned =
            json!({"security": {"auth": {"selectedType": "gemini-api-key"}, "toolSandboxing": false}});
        places.state.write(".gemini/settings.json", self.setup.settings(defaults, owned).to_string())?;
        if let Some(instructions) = self.setup.instructions() {
            places.state.write(".gemini/GEMINI.md", instructions)?;
        }
        Ok(launch)
    }
}
