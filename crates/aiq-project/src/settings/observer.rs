//! The tables that scheduled slots use: `[schedule]`, `[speed]`, `[alerts]`, `[release]` and `[secrets]`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aiq_agents::Spec;
use aiq_evidence::{Address, Digest};
use aiq_files::toml_file::Table;
use aiq_measure::Measure;
use jiff::civil;

use super::select::select;
use crate::error::ProjectError;

pub const MAX_TRIALS: u32 = 100;
const MEASURES: [(&str, Measure); 4] = [
    ("score", Measure::Score),
    ("tokens", Measure::Tokens),
    ("time", Measure::Time),
    ("invalid", Measure::Invalid),
];

#[derive(Clone, Debug)]
pub struct SpeedSettings {
    /// Ids or globs; none means every configuration whose agent has speed modes.
    pub configs: Vec<String>,
    /// Of each mode.
    pub trials: u32,
}

#[derive(Clone, Debug)]
pub struct AlertSettings {
    pub webhook: Option<Address>,
    /// Those whose strong alarms become alerts.
    pub measures: Vec<Measure>,
}

/// A frozen release.
#[derive(Clone, Debug)]
pub struct ReleasePin {
    pub folder: PathBuf,
    /// Of its manifest.
    pub digest: Digest,
}

#[derive(Clone, Debug)]
pub enum SecretProvider {
    /// A folder with one private file for each secret. A service's credentials take its place.
    Files(PathBuf),
    Infisical(Box<InfisicalSettings>),
}

#[derive(Clone, Debug)]
pub struct InfisicalSettings {
    pub address: Address,
    /// The project's id.
    pub project: String,
    pub environment: String,
    /// It begins with a slash, and only the root ends with one.
    pub path: String,
    /// The name of the machine identity, and of its item in the keychain.
    pub identity: String,
}

#[derive(Clone, Copy)]
enum ProviderKind {
    Environment,
    Files,
    Infisical,
}

impl Default for SpeedSettings {
    fn default() -> Self {
        Self { configs: Vec::new(), trials: 5 }
    }
}

impl SpeedSettings {
    pub(super) fn read(table: &Table) -> Self {
        table.allow(&["configs", "trials"]);
        let trials = table.bounded("trials", MAX_TRIALS.into());
        Self {
            configs: table.one_or_more("configs").unwrap_or_default(),
            trials: trials.map_or(Self::default().trials, |trials| trials as u32),
        }
    }

    /// The configurations to time.
    pub fn specs<'a>(&self, configs: &'a [Spec]) -> Result<Vec<&'a Spec>, ProjectError> {
        let mut specs = select(configs, |spec| spec.id.as_str(), &self.configs, "configuration")?;
        specs.retain(|spec| !self.configs.is_empty() || aiq_agents::has_speed_modes(&spec.agent));
        if specs.is_empty() { Err(ProjectError::NothingToTime) } else { Ok(specs) }
    }
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self { webhook: None, measures: MEASURES.map(|(_, measure)| measure).into() }
    }
}

impl AlertSettings {
    pub(super) fn read(table: &Table) -> Self {
        table.allow(&["webhook", "measures"]);
        Self {
            webhook: table
                .get::<String>("webhook")
                .and_then(|text| table.accept("webhook", Address::exact(&text))),
            measures: measures(table).unwrap_or(Self::default().measures),
        }
    }
}

pub(super) fn schedule(table: &Table) -> Option<Vec<civil::Time>> {
    table.allow(&["times"]);
    let parse = |text: String| {
        let time = civil::Time::strptime("%H:%M", text.trim());
        table.accept(
            "times",
            time.map_err(|_| format!("{text:?} is not a 24-hour time in UTC, such as \"15:00\"")),
        )
    };
    let times = table.one_or_more("times")?;
    if times.is_empty() {
        table.problem("times", "`times` needs at least one time, such as \"15:00\"");
    }
    Some(times.into_iter().filter_map(parse).collect::<BTreeSet<_>>().into_iter().collect())
}

pub(super) fn release(table: &Table, folder: &Path) -> Option<ReleasePin> {
    table.allow(&["path", "digest"]);
    let path = table.require::<String>("path");
    let digest = table.require::<String>("digest");
    let digest = table.accept("digest", digest?.trim().to_lowercase().parse::<Digest>());
    Some(ReleasePin { folder: aiq_agents::resolve(folder, path?), digest: digest? })
}

pub(super) fn secret_provider(table: &Table, folder: &Path) -> Option<SecretProvider> {
    let text =
        |key, default: &str| table.get::<String>(key).map_or(default.into(), |it| it.trim().to_owned());
    let kinds = [
        ("environment", ProviderKind::Environment),
        ("files", ProviderKind::Files),
        ("infisical", ProviderKind::Infisical),
    ];
    match table.chosen("provider", &table.require::<String>("provider")?, &kinds)? {
        ProviderKind::Environment => {
            table.allow(&["provider"]);
            None
        }
        ProviderKind::Files => {
            table.allow(&["provider", "folder"]);
            Some(SecretProvider::Files(aiq_agents::resolve(folder, text("folder", ".aiq/secrets"))))
        }
        ProviderKind::Infisical => {
            table.allow(&["provider", "address", "project", "environment", "path", "identity"]);
            let address = table.accept("address", text("address", "https://app.infisical.com").parse());
            let identity = text("identity", "aiq-observer");
            if identity.is_empty()
                || !identity.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
            {
                table.problem("identity", "`identity` takes letters, digits, `-`, `_` and `.`");
            }
            Some(SecretProvider::Infisical(Box::new(InfisicalSettings {
                project: table.require::<String>("project")?.trim().into(),
                environment: text("environment", "prod"),
                path: format!("/{}", text("path", "").trim_matches('/')),
                address: address?,
                identity,
            })))
        }
    }
}

fn measures(table: &Table) -> Option<Vec<Measure>> {
    Some(
        table
            .one_or_more("measures")?
            .iter()
            .filter_map(|it| table.chosen("measures", it, &MEASURES))
            .collect(),
    )
}
