//! The `[release]`, `[secrets]` and `[alerts]` tables of `aiq.toml`.

use std::path::{Path, PathBuf};

use aiq_client::Address;
use aiq_evidence::Digest;
use aiq_measure::Measure;
use aiq_tasks::toml_file::{self, Table};
use miette::{Result, ensure};

use crate::release::Pin;
use crate::secrets::{Infisical, Provider};

const MEASURES: [(&str, Measure); 3] =
    [("score", Measure::Score), ("tokens", Measure::Tokens), ("time", Measure::Time)];

#[derive(Debug)]
pub struct Settings {
    /// The file itself, as an absolute path.
    pub file: PathBuf,
    pub release: Option<Pin>,
    /// Null where the secrets come from the environment.
    pub provider: Option<Provider>,
    pub webhook: Option<Address>,
    /// Those whose strong alarms become alerts.
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy)]
enum Kind {
    Environment,
    Files,
    Infisical,
}

impl Settings {
    pub fn read(file: &Path) -> Result<Self> {
        ensure!(
            file.exists(),
            help = "aiq init writes one; --config names another",
            "{} does not exist",
            file.display()
        );
        let absolute = std::path::absolute(file).unwrap_or(file.into());
        let folder = &absolute.with_file_name("");
        Ok(toml_file::read(file, |root| {
            let alerts = root.table("alerts").inspect(|table| table.allow(&["webhook", "measures"]));
            Some(Self {
                file: absolute,
                release: root.table("release").and_then(|table| release(&table, folder)),
                provider: root.table("secrets").and_then(|table| provider(&table, folder)),
                webhook: alerts
                    .and_then(|it| it.accept("webhook", Address::exact(&it.get::<String>("webhook")?))),
                measures: alerts.and_then(|it| measures(&it)).unwrap_or(MEASURES.map(|(_, it)| it).into()),
            })
        })?)
    }
}

fn release(table: &Table, folder: &Path) -> Option<Pin> {
    table.allow(&["path", "digest"]);
    let (path, digest) = (table.require::<String>("path"), table.require::<String>("digest"));
    let digest = table.accept("digest", digest?.trim().to_lowercase().parse::<Digest>());
    Some(Pin { folder: aiq_agents::resolve(folder, path?), digest: digest? })
}

fn provider(table: &Table, folder: &Path) -> Option<Provider> {
    let text =
        |key, default: &str| table.get::<String>(key).map_or(default.into(), |it| it.trim().to_owned());
    let kinds = [("environment", Kind::Environment), ("files", Kind::Files), ("infisical", Kind::Infisical)];
    match table.chosen("provider", &table.require::<String>("provider")?, &kinds)? {
        Kind::Environment => {
            table.allow(&["provider"]);
            None
        }
        Kind::Files => {
            table.allow(&["provider", "folder"]);
            Some(Provider::Files(aiq_agents::resolve(folder, text("folder", ".aiq/secrets"))))
        }
        Kind::Infisical => {
            table.allow(&["provider", "address", "project", "environment", "path", "identity"]);
            let address = table.accept("address", text("address", "https://app.infisical.com").parse());
            let identity = text("identity", "aiq-observer");
            if identity.is_empty()
                || !identity.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
            {
                table.problem("identity", "`identity` takes letters, digits, `-`, `_` and `.`");
            }
            Some(Provider::Infisical(Box::new(Infisical {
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
