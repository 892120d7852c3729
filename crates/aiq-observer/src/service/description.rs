//! What a service manager is told, whichever it is.

use std::env;
use std::path::{Path, PathBuf};

use aiq_evidence::{Class, Time};
use aiq_project::{Project, SecretProvider};
use miette::{IntoDiagnostic, Result};

use crate::calendar::Calendar;
use crate::error::ServiceError;
use crate::release::FrozenRelease;

/// Asking a gateway for verified runs costs nothing.
pub const PUBLISH_EVERY_MINUTES: u32 = 15;
/// How long cells at work may take to finish once the service is told to stop.
pub const DRAIN_SECONDS: u32 = 3600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ServiceRole {
    /// With the cells of `--focus`, if any.
    Observer(Class, Option<u32>),
    Publisher,
}

/// What either manager is told. Every path is absolute.
pub struct Service {
    pub(super) role: ServiceRole,
    /// Such as `aiq-observer`.
    pub(super) name: String,
    /// The account of a system-wide service.
    pub(super) user: Option<String>,
    pub(super) aiq: String,
    pub(super) file: String,
    pub(super) state: String,
    pub(super) search_path: String,
    /// The folder of the `files` provider.
    pub(super) secrets: Option<String>,
    /// One day's.
    pub(super) wakes: Vec<Time>,
}

impl Service {
    pub fn new(project: &Project, role: ServiceRole, name: &str, user: Option<String>) -> Result<Self> {
        for word in [name].into_iter().chain(user.as_deref()) {
            let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
            if !is_plain || word.is_empty() {
                return Err(ServiceError::NameNotPlain(word.into()).into());
            }
        }
        let aiq = match FrozenRelease::pinned_by(project) {
            Some(pin) => pin.check().map(|_| pin.aiq())?,
            None => env::current_exe().into_diagnostic()?,
        };
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let search_path = env::join_paths(folders.iter().filter(|it| it.is_absolute())).into_diagnostic()?;
        let secrets = match (&project.secrets, role) {
            (Some(SecretProvider::Files(folder)), ServiceRole::Observer(..)) => Some(text(folder)?),
            _ => None,
        };
        let calendar = Calendar::of(project)?;
        Ok(Self {
            role,
            name: format!("{name}-{}", if role == ServiceRole::Publisher { "publisher" } else { "observer" }),
            user,
            aiq: text(&aiq)?,
            file: text(&std::path::absolute(&project.file).into_diagnostic()?)?,
            state: text(project.state.path())?,
            search_path: text(search_path.as_ref())?,
            secrets,
            wakes: calendar.day().into_iter().flat_map(|slot| calendar.wakes(slot)).collect(),
        })
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        let command = match self.role {
            ServiceRole::Observer(class, None) => format!("run --slot due --class {class} --config"),
            ServiceRole::Observer(class, Some(cells)) => {
                format!("run --slot due --class {class} --focus {cells} --config")
            }
            ServiceRole::Publisher => "publish --config".into(),
        };
        command.split(' ').chain([self.file.as_str()]).map(Into::into).collect()
    }
}

fn text(path: &Path) -> Result<String> {
    let plain = path.to_str().filter(|text| !text.contains(char::is_control));
    plain.map(Into::into).ok_or_else(|| ServiceError::PathNotText(path.into()).into())
}
