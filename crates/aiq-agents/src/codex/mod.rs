//! OpenAI's Codex CLI.

mod catalog;
mod config;
mod install;
mod rollout;
mod stream;

use std::io::{self, Write};

use aiq_evidence::{Configuration, Exit};
use miette::{IntoDiagnostic, Result, bail};

use self::catalog::Catalog;
pub use self::config::OWNED_SETTINGS;
use self::install::Install;
pub use self::rollout::Rollouts;
pub use self::stream::Stream;
use crate::setup::Setup;
use crate::{Agent, Launch, Output, Places, Spec, records};

const KEY_VARIABLE: &str = "CODEX_API_KEY";

pub struct Codex {
    setup: Setup,
    install: Install,
}

impl Codex {
    pub fn new(spec: &Spec) -> Result<Self> {
        let setup = Setup::new(spec, "@openai/codex")?;
        Ok(Self { install: Install::of(&setup.program)?, setup })
    }

    /// Makes the room's state folder a Codex home.
    fn start(&self, places: &Places, arguments: &[&str]) -> Result<Launch> {
        let mut launch = self.setup.launch(KEY_VARIABLE)?;
        launch.args([&self.install.program]);
        launch.args(arguments);
        launch.read.extend_from_slice(&self.install.read);
        launch.set("CODEX_HOME", &places.state.inside);
        let config = config::of_cell(&self.setup, places, &launch.read);
        places.state.write("config.toml", toml::to_string(&config).into_diagnostic()?)?;
        if let Some(instructions) = self.setup.instructions() {
            places.state.write("AGENTS.md", instructions)?;
        }
        Ok(launch)
    }
}

impl Agent for Codex {
    fn configuration(&self) -> Configuration {
        self.setup.configuration("https://api.openai.com/v1", &self.install.executables)
    }

    fn ready(&self) -> Result<()> {
        if self.setup.spec.api_key_env.is_none() {
            bail!("set `api_key_env`");
        }
        self.setup.launch(KEY_VARIABLE).map(drop)
    }

    fn launch(&self, places: &Places) -> Result<Launch> {
        let mut launch =
            self.start(places, &["exec", "--json", "--strict-config", "--skip-git-repo-check"])?;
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

    fn refusal(&self, places: &Places, run: &dyn Fn(&Launch) -> Result<Output>) -> Result<Option<String>> {
        let output = run(&self.start(places, &["debug", "models"])?)?;
        Ok(match serde_json::from_slice::<Catalog>(&output.stdout) {
            Ok(catalog) if output.exit == Exit::Code(0) => {
                catalog.refusal(self.setup.model(), self.setup.spec.effort.as_deref())
            }
            _ => {
                let complaint = encoding_rs::UTF_8.decode(&output.stderr).0;
                Some(format!(
                    "`codex debug models` gave no catalog ({}): {:.600}",
                    output.exit,
                    complaint.trim()
                ))
            }
        })
    }

    fn log(&self, places: &Places, to: &mut dyn Write) -> io::Result<bool> {
        records::copy_all(&places.state.host.join("sessions"), 3, to)
    }

    fn litter(&self) -> &'static [&'static str] {
        &[".git", ".codex", ".agents", ".aws"]
    }
}
