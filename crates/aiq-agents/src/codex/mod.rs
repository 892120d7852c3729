//! OpenAI's Codex CLI.

mod catalog;
mod config;
mod install;
mod login;
mod rollout;
mod stream;

use std::io::{self, Write};
use std::path::PathBuf;

use aiq_evidence::{Availability, Configuration, Exit, SpeedMode};
use miette::{IntoDiagnostic, Result};
use serde_json::json;

use self::catalog::Catalog;
pub use self::config::OWNED_SETTINGS;
use self::install::Install;
use self::login::Login;
pub use self::rollout::Rollouts;
pub use self::stream::Stream;
use crate::setup::Setup;
use crate::{Agent, Launch, Places, Run, Spec, records};

const KEY_VARIABLE: &str = "CODEX_API_KEY";
/// The hook gets one call as JSON. Calls can overlap, so each process has a file of its own.
const RECORD_CALL: &str = r#"{ cat; echo; } >> "$CODEX_HOME/call-$$.jsonl""#;

pub struct Codex {
    setup: Setup,
    install: Install,
    endpoint: &'static str,
    mode: Option<SpeedMode>,
}

impl Codex {
    pub fn new(spec: &Spec) -> Result<Self> {
        let setup = Setup::new(spec, "@openai/codex")?;
        let by_key = spec.api_key_env.is_some() || Login::load().is_ok_and(|login| !login.is_subscription());
        let endpoint =
            if by_key { "https://api.openai.com/v1" } else { "https://chatgpt.com/backend-api/codex" };
        Ok(Self { install: Install::of(&setup.program)?, setup, endpoint, mode: None })
    }

    /// Makes the room's state folder a Codex home.
    fn start(&self, places: &Places, arguments: &[&str]) -> Result<Launch> {
        let mut launch = self.setup.launch(KEY_VARIABLE)?;
        launch.args([&self.install.program]);
        launch.args(arguments);
        launch.read.extend_from_slice(&self.install.read);
        launch.set("CODEX_HOME", &places.state.inside);
        let config = config::of_cell(&self.setup, places, &launch.read, self.mode);
        places.state.write("config.toml", toml::to_string(&config).into_diagnostic()?)?;
        if self.setup.spec.api_key_env.is_none() {
            let quiet = toml::to_string(&config::quiet(&self.setup)).into_diagnostic()?;
            let copy = Login::fresh(&self.install.program, &quiet)?.lend(&mut launch);
            places.state.write("auth.json", copy.to_string())?;
        }
        if let Some(instructions) = self.setup.instructions() {
            places.state.write("AGENTS.md", instructions)?;
        }
        Ok(launch)
    }

    /// The inner error says why Codex gave none.
    fn catalog(&self, places: &Places, run: &Run) -> Result<Result<Catalog, String>> {
        let output = run(&self.start(places, &["debug", "models"])?)?;
        let catalog = serde_json::from_slice(&output.stdout).ok().filter(|_| output.exit == Exit::Code(0));
        Ok(catalog.ok_or_else(|| {
            let complaint = encoding_rs::UTF_8.decode(&output.stderr).0;
            format!("`codex debug models` gave no catalog ({}): {:.600}", output.exit, complaint.trim())
        }))
    }
}

impl Agent for Codex {
    fn configuration(&self) -> Configuration {
        self.setup.configuration(self.endpoint, &self.install.executables)
    }

    fn programs(&self) -> Vec<PathBuf> {
        self.install.programs.clone()
    }

    fn ready(&self) -> Result<()> {
        if self.setup.spec.api_key_env.is_none() {
            Login::load()?;
        }
        self.setup.launch(KEY_VARIABLE).map(drop)
    }

    fn launch(&self, places: &Places) -> Result<Launch> {
        let mut launch =
            self.start(places, &["exec", "--json", "--strict-config", "--skip-git-repo-check"])?;
        let hook =
            json!({"matcher": "Bash|apply_patch", "hooks": [{"type": "command", "command": RECORD_CALL}]});
        places.state.write("hooks.json", json!({"hooks": {"PreToolUse": [hook]}}).to_string())?;
        // Nobody is there to approve that hook. The workspace is not trusted, so it can add none.
        launch.args(["--dangerously-bypass-hook-trust"]);
        launch.args([
            "--ignore-rules",
            "--disable",
            "unbounded_connection_retries",
            "-m",
            self.setup.model(),
            "-",
        ]);
        Ok(launch)
    }

    fn refusal(&self, places: &Places, run: &Run) -> Result<Option<String>> {
        let (model, effort) = (self.setup.model(), self.setup.spec.effort.as_deref());
        Ok(self.catalog(places, run)?.map_or_else(Some, |catalog| catalog.refusal(model, effort)))
    }

    fn availability(&self, mode: SpeedMode, places: &Places, run: &Run) -> Result<Availability> {
        let (model, effort) = (self.setup.model(), self.setup.spec.effort.as_deref());
        Ok(match self.catalog(places, run)? {
            Err(_) => Availability::Unavailable,
            Ok(catalog) if catalog.refusal(model, effort).is_some() => Availability::Unsupported,
            Ok(catalog) if mode == SpeedMode::Fast && !catalog.has_fast(model) => Availability::Unsupported,
            Ok(_) => Availability::Available,
        })
    }

    fn set_mode(&mut self, mode: SpeedMode) {
        self.mode = Some(mode);
    }

    fn log(&self, places: &Places, to: &mut dyn Write) -> io::Result<bool> {
        let calls = records::copy_all(&places.state.host, "call-", 0, to)?;
        Ok(records::copy_all(&places.state.host.join("sessions"), "rollout-", 3, to)? || calls)
    }

    fn litter(&self) -> &'static [&'static str] {
        &[".git", ".codex", ".agents", ".aws"]
    }
}
