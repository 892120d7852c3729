use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use aiq_evidence::{AgentKind, AtPath, Availability, Configuration, Exit, SandboxMode, SpeedMode};
use miette::{Result, WrapErr, bail};

use crate::{Spec, claude, codex, command, gemini};

/// Runs a free command in the room.
pub type Run<'a> = dyn Fn(&Launch) -> Result<Output> + 'a;

/// One configuration, ready to be started any number of times at once.
pub trait Agent: Send + Sync {
    /// What the plan binds.
    fn configuration(&self) -> Configuration;

    /// The files of the configuration's executables, in their order.
    fn programs(&self) -> Vec<PathBuf>;

    /// Checks that the credentials are present, or says how to supply them.
    fn ready(&self) -> Result<()>;

    /// Writes the agent's settings into a fresh room and says how to start it. The prompt goes to standard input.
    fn launch(&self, places: &Places) -> Result<Launch>;

    /// Why the agent's catalog rules this model or effort out.
    fn refusal(&self, _places: &Places, _run: &Run) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether the agent's catalog offers this configuration in a mode.
    fn availability(&self, mode: SpeedMode, _places: &Places, _run: &Run) -> Result<Availability> {
        Ok(if mode == SpeedMode::Normal { Availability::Available } else { Availability::Unsupported })
    }

    /// Makes every later launch ask for an available mode, whatever the configuration's settings say.
    fn set_mode(&mut self, _mode: SpeedMode) {}

    /// Copies the agent's own record of an attempt, and tells whether there was one.
    fn log(&self, _places: &Places, _to: &mut dyn Write) -> io::Result<bool> {
        Ok(false)
    }

    /// Top-level folders that the program itself may leave in the workspace. Empty, they are not the model's work.
    fn litter(&self) -> &'static [&'static str] {
        &[]
    }

    /// A prompt that asks for one shell command, which stands alone on its last line.
    fn probe(&self, command: &str) -> String {
        format!("Run this exact shell command in the current folder, then reply \"done\".\n\n{command}\n")
    }
}

/// Finds and hashes a configuration's executables. It needs no credential.
pub fn prepare(spec: &Spec) -> Result<Box<dyn Agent>> {
    let agent = || -> Result<Box<dyn Agent>> {
        if let Some((_, mistake)) = spec.mistakes().into_iter().next() {
            bail!("{mistake}");
        }
        Ok(match spec.kind {
            AgentKind::Codex => Box::new(codex::Codex::new(spec)?),
            AgentKind::Claude => Box::new(claude::Claude::new(spec)?),
            AgentKind::Gemini => Box::new(gemini::Gemini::new(spec)?),
            AgentKind::Command => Box::new(command::Command::new(spec)?),
        })
    };
    agent().wrap_err_with(|| format!("configuration {:?} cannot be set up", spec.id.as_str()))
}

/// Why an agent may not take part in an Official run: the canary that it fails.
pub fn official_bar(kind: AgentKind, sandbox: SandboxMode) -> Option<&'static str> {
    match (kind, sandbox) {
        (AgentKind::Gemini, _) => Some("Gemini CLI's commands can read its key and reach the network"),
        (AgentKind::Codex | AgentKind::Claude, SandboxMode::Seatbelt) => Some(
            "Seatbelt profiles do not nest, so the model's commands can read the key and reach the network",
        ),
        _ => None,
    }
}

/// One folder of a room.
#[derive(Clone, Debug)]
pub struct Place {
    pub host: PathBuf,
    /// The same folder as the agent sees it.
    pub inside: PathBuf,
}

impl Place {
    /// Writes a new file that only the user can read, and returns its path inside.
    pub(crate) fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.host.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(&self.host)).at(&path)?;
        let file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(content.as_ref())).at(&path)?;
        Ok(self.inside.join(name))
    }
}

/// The room in which one attempt runs.
#[derive(Clone, Debug)]
pub struct Places {
    pub workspace: Place,
    pub home: Place,
    pub tmp: Place,
    /// The agent's settings, credentials and records.
    pub state: Place,
    pub sandbox: SandboxMode,
    /// Folders that the sandbox mounts read-only for the user's toolchains.
    pub toolchains: Vec<PathBuf>,
}

/// How to start an agent. It holds credentials, so it has no `Debug`.
#[derive(Clone, Default)]
pub struct Launch {
    pub argv: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    /// Paths that the agent must be able to read.
    pub read: Vec<PathBuf>,
    /// Text that must reach no artifact or log.
    pub secrets: Vec<String>,
}

impl Launch {
    pub(crate) fn args(&mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) {
        self.argv.extend(arguments.into_iter().map(Into::into));
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.retain(|(other, _)| other != name);
        self.env.push((name.to_owned(), value.into()));
    }
}

/// What a short command printed.
#[derive(Clone, Debug)]
pub struct Output {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}
