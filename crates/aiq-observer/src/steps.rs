//! Takes each step in a child `aiq`, whose environment holds that step's secrets and no others.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use aiq_evidence::official::Ground;
use aiq_evidence::{AtPath, Class, SlotId, secret};
use aiq_runner::{CONCEAL_VARIABLE, Hold, Project};
use miette::{IntoDiagnostic, Report, Result, bail};
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::TempDir;

use crate::lock::Lock;
use crate::secrets::{CREDENTIALS_VARIABLE, Provider, Secret, Secrets, credentials_folder};
use crate::{Ending, Settings};

/// How soon a signal reaches the step at work.
const TICK: Duration = Duration::from_millis(100);

/// What the command line adds to the project's settings.
#[derive(Clone, Debug)]
pub struct Options {
    pub class: Class,
    /// The flags that choose a new run's cells.
    pub selection: Vec<String>,
    /// The flags of the steps that call models.
    pub pace: Vec<String>,
    /// Whether a run that goes to no gateway is replayed.
    pub replay: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Admit,
    Preflight,
    Run,
    Score,
    Package,
    Submit,
    /// The verifier's work for the gateway.
    Work,
    /// A replay in the project itself.
    Verify,
    ObserveSpeed,
    SubmitSpeed,
}

impl Step {
    fn command(self) -> &'static [&'static str] {
        match self {
            Self::Admit => &["runner", "admit-permissions"],
            Self::Preflight => &["runner", "preflight"],
            Self::Run => &["runner", "run"],
            Self::Score => &["runner", "score"],
            Self::Package => &["runner", "package"],
            Self::Submit => &["runner", "submit"],
            Self::Work => &["verifier", "work"],
            Self::Verify => &["verify"],
            Self::ObserveSpeed => &["runner", "observe-speed"],
            Self::SubmitSpeed => &["runner", "submit-speed"],
        }
    }

    fn secrets(self) -> &'static [Secret] {
        match self {
            Self::Preflight | Self::Run | Self::Score | Self::ObserveSpeed => &[],
            Self::Admit | Self::Submit => &[Secret::RunnerToken],
            Self::Package => &[Secret::RunnerKey],
            Self::SubmitSpeed => &[Secret::RunnerKey, Secret::RunnerToken],
            Self::Work => &[Secret::VerifierKey, Secret::VerifierToken],
            Self::Verify => &[Secret::VerifierKey],
        }
    }

    fn calls_models(self) -> bool {
        matches!(self, Self::Preflight | Self::Run | Self::ObserveSpeed)
    }
}

/// Why a slot can go no further in this wake.
#[derive(Clone, Debug)]
pub struct Halt {
    pub ending: Ending,
    pub reason: String,
    pub ground: Option<Ground>,
    pub holds: Vec<Hold>,
}

impl Halt {
    pub fn later(reason: impl ToString) -> Self {
        Self { ending: Ending::Pending, reason: reason.to_string(), ground: None, holds: Vec::new() }
    }
}

impl From<Report> for Halt {
    fn from(error: Report) -> Self {
        let help = error.help().map(|help| format!("; {help}")).unwrap_or_default();
        Self { ending: Ending::Failed, ..Self::later(format!("{error:#}{help}")) }
    }
}

impl From<aiq_client::Error> for Halt {
    fn from(error: aiq_client::Error) -> Self {
        if let aiq_client::Error::Unreachable(_) = error {
            Self::later(error)
        } else {
            Report::from(error).into()
        }
    }
}

/// All that a wake's steps need. Making it checks the release and fetches the secrets.
pub struct Steps {
    aiq: PathBuf,
    file: PathBuf,
    secrets: Option<Secrets>,
    /// The variables that hold the model providers' credentials.
    credentials: BTreeSet<String>,
    concealed: OsString,
    _source: Option<TempDir>,
}

impl Steps {
    pub fn prepare(settings: &Settings, class: Class) -> Result<Self> {
        let (project, _) = Project::load(&settings.file)?;
        let scratch = project.state.folder().join(SlotId::FOLDER);
        let source = settings.release.as_ref().map(|pin| pin.restore(&scratch)).transpose()?;
        let secrets = require_secrets(settings, &project, class)?;
        let mut concealed = Vec::from_iter(settings.release.as_ref().map(|pin| pin.source_folder()));
        if let Some(Provider::Files(folder)) = &settings.provider {
            concealed.extend(credentials_folder().into_iter().chain([folder.clone()]));
        }
        concealed.extend(env::var_os(CONCEAL_VARIABLE).iter().flat_map(env::split_paths));
        Ok(Self {
            aiq: settings
                .release
                .as_ref()
                .map_or_else(env::current_exe, |pin| Ok(pin.aiq()))
                .into_diagnostic()?,
            file: settings.file.clone(),
            secrets,
            credentials: project.configs.iter().flat_map(|spec| spec.credentials()).map(Into::into).collect(),
            concealed: env::join_paths(concealed).into_diagnostic()?,
            _source: source,
        })
    }

    /// Gives the step's JSON. A run with lost cells has done its step too.
    pub fn take(&self, step: Step, arguments: &[impl AsRef<OsStr>], lock: &Lock) -> Result<Value, Halt> {
        let mut command = Command::new(&self.aiq);
        command.args(step.command()).args(arguments).arg("--config").arg(&self.file).arg("--json");
        let is_kept = |name: &str| {
            !secret::is_own(name)
                && name != CREDENTIALS_VARIABLE
                && (step.calls_models() || !self.credentials.contains(name))
        };
        command.env_clear().envs(env::vars_os().filter(|(name, _)| name.to_str().is_none_or(is_kept)));
        command.env(CONCEAL_VARIABLE, &self.concealed);
        if let Some(secrets) = &self.secrets {
            command.envs(step.secrets().iter().map(|secret| (secret.name(), secrets.get(*secret))));
        }
        // In a group of its own it gets each Ctrl-C once, from here.
        command.process_group(0).stdin(lock.share()?).stdout(Stdio::piped());
        let output = attend(&mut command).at(&self.aiq)?;
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let ending = match output.status.code() {
            Some(0 | 3) => return Ok(answer),
            Some(1) => Ending::Refused,
            None | Some(75 | 130) => Ending::Pending,
            Some(_) => Ending::Failed,
        };
        let holds = Vec::<Hold>::deserialize(&answer["holds"]).unwrap_or_default();
        let pointers = ["/error/message", "/error/help", "/reason", "/replays/0/rejection/reason"];
        let said = pointers.iter().filter_map(|pointer| Some(answer.pointer(pointer)?.as_str()?.to_owned()));
        let reason =
            said.chain(holds.iter().map(Hold::to_string)).reduce(|all, next| format!("{all}; {next}"));
        let reason = reason
            .unwrap_or_else(|| format!("aiq {} ended with {}", step.command().join(" "), output.status));
        Err(Halt { ending, reason, ground: Ground::deserialize(&answer["error"]["code"]).ok(), holds })
    }
}

/// A run that goes to a gateway cannot do without them.
pub fn require_secrets(settings: &Settings, project: &Project, class: Class) -> Result<Option<Secrets>> {
    let secrets = Secrets::load(settings.provider.as_ref())?;
    if secrets.is_none() && class.is_strict() && project.reference.is_some() && project.gateway.is_some() {
        bail!(
            help = "set all four, or name a provider under [secrets] in aiq.toml",
            "a scheduled {class} run needs {}",
            Secret::ALL.map(Secret::name).join(", ")
        );
    }
    Ok(secrets)
}

/// Waits for a child, and passes on SIGINT and SIGTERM as Ctrl-C: the first drains it, and the second ends it.
fn attend(command: &mut Command) -> std::io::Result<Output> {
    let asked = Arc::new(AtomicBool::new(false));
    let hooks = [SIGINT, SIGTERM].map(|signal| signal_hook::flag::register(signal, asked.clone()));
    let output = command.spawn().and_then(|child| {
        let (pid, (ended, end)) = (Pid::from_child(&child), mpsc::channel());
        thread::spawn(move || ended.send(child.wait_with_output()));
        loop {
            match end.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) if asked.swap(false, Ordering::Relaxed) => {
                    let _ = kill_process(pid, Signal::INT);
                }
                Err(RecvTimeoutError::Timeout) => {}
                ended => return ended.expect("the waiting thread sends before it ends"),
            }
        }
    });
    hooks.into_iter().flatten().for_each(|hook| _ = signal_hook::low_level::unregister(hook));
    output
}
