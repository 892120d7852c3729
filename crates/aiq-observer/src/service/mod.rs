//! Service files for the observer and for the publisher.

mod launchd;
mod systemd;

use std::env;
use std::path::{Path, PathBuf};

use aiq_evidence::{Class, Time};
use aiq_runner::Project;
use miette::{IntoDiagnostic, Result, ensure, miette};

use crate::Settings;
use crate::calendar::Calendar;
use crate::secrets::Provider;

/// Asking a gateway for verified runs costs nothing.
const PUBLISH_EVERY_MINUTES: u32 = 15;
/// How long cells at work may take to finish once the service is told to stop.
const DRAIN_SECONDS: u32 = 3600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    Systemd,
    Launchd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    Observer(Class),
    Publisher,
}

/// What either manager is told. Every path is absolute.
pub struct Service {
    duty: Duty,
    /// Such as `aiq-observer`.
    name: String,
    /// The account of a system-wide service.
    user: Option<String>,
    aiq: String,
    file: String,
    state: String,
    search_path: String,
    /// The folder of the `files` provider.
    secrets: Option<String>,
    /// One day's.
    wakes: Vec<Time>,
}

impl Service {
    pub fn new(
        project: &Project,
        settings: &Settings,
        duty: Duty,
        name: &str,
        user: Option<String>,
    ) -> Result<Self> {
        for word in [name].into_iter().chain(user.as_deref()) {
            let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
            ensure!(is_plain && !word.is_empty(), "{word:?} must be letters, digits, `-`, `_` and `.`");
        }
        let aiq = match &settings.release {
            Some(pin) => pin.check().map(|_| pin.aiq())?,
            None => env::current_exe().into_diagnostic()?,
        };
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let search_path = env::join_paths(folders.iter().filter(|it| it.is_absolute())).into_diagnostic()?;
        let secrets = match (&settings.provider, duty) {
            (Some(Provider::Files(folder)), Duty::Observer(_)) => Some(text(folder)?),
            _ => None,
        };
        let calendar = Calendar::of(project)?;
        Ok(Self {
            duty,
            name: format!("{name}-{}", if duty == Duty::Publisher { "publisher" } else { "observer" }),
            user,
            aiq: text(&aiq)?,
            file: text(&settings.file)?,
            state: text(project.state.folder())?,
            search_path: text(search_path.as_ref())?,
            secrets,
            wakes: calendar.day().into_iter().flat_map(|slot| calendar.wakes(slot)).collect(),
        })
    }

    /// Each file's name and text.
    pub fn files(&self, manager: Manager) -> Result<Vec<(String, String)>> {
        match manager {
            Manager::Systemd => systemd::files(self),
            Manager::Launchd => Ok(vec![launchd::file(self)]),
        }
    }

    fn arguments(&self) -> Vec<String> {
        let command = match self.duty {
            Duty::Observer(class) => format!("run --slot due --class {class} --config"),
            Duty::Publisher => "publish --config".into(),
        };
        command.split(' ').chain([self.file.as_str()]).map(Into::into).collect()
    }
}

fn text(path: &Path) -> Result<String> {
    let plain = path.to_str().filter(|text| !text.contains(char::is_control));
    plain.map(Into::into).ok_or_else(|| miette!("a service file cannot hold the path {path:?}"))
}
