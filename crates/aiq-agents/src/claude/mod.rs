//! Anthropic's Claude Code.

mod stream;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::path::PathBuf;

use aiq_evidence::{AtPath, Configuration, Executable, SandboxMode};
use miette::{IntoDiagnostic, Result, miette};
use serde_json::json;

pub use self::stream::Stream;
use crate::setup::Setup;
use crate::{Agent, Launch, Output, Places, Spec, environment, executable};

const KEY_VARIABLE: &str = "ANTHROPIC_API_KEY";
/// A subscription's long-lived token. Unlike the interactive login it is never refreshed, so cells can share it.
pub const TOKEN_VARIABLE: &str = "CLAUDE_CODE_OAUTH_TOKEN";

/// Settings that would change what the plan binds, or open the sandbox.
pub const OWNED_SETTINGS: &[&str] = &[
    "model",
    "fallbackModel",
    "effortLevel",
    "apiKeyHelper",
    "sandbox",
    "env.ANTHROPIC_API_KEY",
    "env.ANTHROPIC_AUTH_TOKEN",
    "env.ANTHROPIC_BASE_URL",
    "env.CLAUDE_CODE_EFFORT_LEVEL",
    "env.CLAUDE_CODE_SHELL_PREFIX",
];

pub struct Claude {
    setup: Setup,
    executable: Executable,
}

impl Claude {
    pub fn new(spec: &Spec) -> Result<Self> {
        let setup = Setup::new(spec, "@anthropic-ai/claude-code")?;
        Ok(Self { executable: executable::bind("claude", &setup.program)?, setup })
    }

    fn credentials(&self) -> Result<Launch> {
        let mut launch = self.setup.launch(KEY_VARIABLE)?;
        if self.setup.spec.api_key_env.is_none() {
            let token = environment::value(TOKEN_VARIABLE).ok_or_else(|| {
                let help = format!(
                    "run `claude setup-token` and export the result as {TOKEN_VARIABLE}, \
                    or name a variable that holds an API key in `api_key_env`"
                );
                miette!(
                    help = help,
                    "configuration {:?} has no credential for Claude Code",
                    self.setup.spec.id.as_str()
                )
            })?;
            environment::keep_secret(&mut launch, &token);
            launch.set(TOKEN_VARIABLE, token.trim());
        }
        Ok(launch)
    }

    fn start(&self, places: &Places) -> Result<Launch> {
        let mut launch = self.credentials()?;
        launch.args([&self.setup.program]);
        launch.read.push(self.setup.program.clone());
        launch.set("CLAUDE_CONFIG_DIR", &places.state.inside);
        launch.set("CLAUDE_CODE_TMPDIR", &places.tmp.inside);
        launch.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        if let Some(base_url) = &self.setup.spec.base_url {
            launch.set("ANTHROPIC_BASE_URL", base_url);
        }
        Ok(launch)
    }
}

impl Agent for Claude {
    fn configuration(&self) -> Configuration {
        self.setup.configuration("https://api.anthropic.com", std::slice::from_ref(&self.executable))
    }

    fn programs(&self) -> Vec<PathBuf> {
        vec![self.setup.program.clone()]
    }

    fn ready(&self) -> Result<()> {
        self.credentials().map(drop)
    }

    fn launch(&self, places: &Places) -> Result<Launch> {
        let mut launch = self.start(places)?;
        launch.args(["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]);
        launch.args(["--model", self.setup.model()]);
        launch.args(self.setup.spec.effort.iter().flat_map(|effort| ["--effort", effort]));
        // The model can write to the workspace, so no settings come from there.
        launch.args(["--setting-sources", "user", "--permission-mode", "acceptEdits"]);
        launch.args([
            "--allowedTools",
            "Bash,Read",
            "--disallowedTools",
            "WebFetch,WebSearch,Read(//proc/**)",
        ]);
        launch.args([Path::new("--add-dir"), &places.tmp.inside]);
        places.state.write("settings.json", self.setup.settings(json!({}), json!({})).to_string())?;
        if let Some(instructions) = self.setup.instructions() {
            places.state.write("CLAUDE.md", instructions)?;
        }
        if places.sandbox == SandboxMode::Bubblewrap {
            confine(&mut launch, places)?;
        }
        Ok(launch)
    }

    /// Claude Code has no catalog, and it goes on with its default after an effort that it does not know.
    fn refusal(&self, places: &Places, run: &dyn Fn(&Launch) -> Result<Output>) -> Result<Option<String>> {
        let Some(effort) = &self.setup.spec.effort else { return Ok(None) };
        let mut launch = self.start(places)?;
        launch.args(["--help"]);
        let help = run(&launch)?.stdout;
        let help = encoding_rs::UTF_8.decode(&help).0;
        let listed = help.split_once("--effort <level>").and_then(|(_, rest)| rest.split(['(', ')']).nth(1));
        let Some(listed) = listed else { return Ok(Some("this Claude Code lists no efforts".to_owned())) };
        let efforts: Vec<_> = listed.split(',').map(str::trim).collect();
        let refusal = format!("Claude Code has no effort {effort:?}; it has {}", efforts.join(", "));
        Ok((!efforts.contains(&effort.as_str())).then_some(refusal))
    }
}

/// Has every command run in a second sandbox: no network, no credential in its variables, and read-only settings.
/// From its user namespace, the variables and memory of Claude Code itself cannot be read through `/proc`.
fn confine(launch: &mut Launch, places: &Places) -> Result<()> {
    let bwrap = which::which("bwrap").into_diagnostic()?;
    let bwrap = bwrap.canonicalize().at(&bwrap)?;
    let (program, state) = (bwrap.to_string_lossy(), places.state.inside.to_string_lossy());
    let argv =
        [&program, "--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "--ro-bind", &state, &state];
    let script = format!(
        "#!/bin/sh\nunset {KEY_VARIABLE} {TOKEN_VARIABLE} {}\nexec {} -- bash -c \"$1\"\n",
        environment::PROXIES.join(" "),
        shlex::try_join(argv).into_diagnostic()?,
    );
    launch.set("CLAUDE_CODE_SHELL_PREFIX", places.state.write("confine", script)?);
    launch.read.push(bwrap.clone());
    let script = places.state.host.join("confine");
    fs::set_permissions(&script, Permissions::from_mode(0o700)).at(&script)
}
