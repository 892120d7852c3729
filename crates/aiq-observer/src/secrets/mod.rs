//! The observer's four secrets, which come all from the environment or all from one provider.

mod infisical;
mod keychain;
mod provision;

use std::env;
use std::path::PathBuf;

use aiq_evidence::{PrivateKey, Role, secret};
use miette::{Result, bail};

pub use self::infisical::Infisical;
pub use self::provision::{Provisioned, provision};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secret {
    RunnerKey,
    RunnerToken,
    VerifierKey,
    VerifierToken,
}

impl Secret {
    pub const ALL: [Self; 4] = [Self::RunnerKey, Self::RunnerToken, Self::VerifierKey, Self::VerifierToken];

    /// Of its variable, its file, and its entry in Infisical.
    pub fn name(self) -> String {
        if self.is_key() { self.role().key_variable() } else { self.role().token_variable() }
    }

    pub fn role(self) -> Role {
        if matches!(self, Self::RunnerKey | Self::RunnerToken) { Role::Runner } else { Role::Verifier }
    }

    pub fn is_key(self) -> bool {
        matches!(self, Self::RunnerKey | Self::VerifierKey)
    }
}

#[derive(Debug)]
pub enum Provider {
    /// A folder with one private file for each. A service's credentials take its place.
    Files(PathBuf),
    Infisical(Box<Infisical>),
}

/// It has no `Debug`.
pub struct Secrets([String; 4]);

impl Secrets {
    /// `None` if there is no provider and no variable, so that the project's own keys sign.
    pub fn load(provider: Option<&Provider>) -> Result<Option<Self>> {
        let variables = Secret::ALL.map(|it| secret::variable(&it.name()));
        let first_set = Secret::ALL.into_iter().find(|it| variables[*it as usize].is_some());
        match (provider, first_set) {
            (None, None) => Ok(None),
            (None, Some(_)) => Self::whole(variables, "the environment").map(Some),
            (Some(_), Some(set)) => bail!(
                help = "unset it, or remove [secrets] from aiq.toml",
                "{} is set, and the four secrets must all come from the provider",
                set.name()
            ),
            (Some(Provider::Files(folder)), None) => {
                let folder = credentials_folder().unwrap_or(folder.clone());
                let mut found = <[Option<String>; 4]>::default();
                for it in Secret::ALL {
                    let file = folder.join(it.name());
                    found[it as usize] = file.exists().then(|| secret::read_file(&file)).transpose()?;
                }
                Self::whole(found, &folder.display().to_string()).map(Some)
            }
            (Some(Provider::Infisical(infisical)), None) => infisical.fetch(&infisical.login()?).map(Some),
        }
    }

    pub fn get(&self, secret: Secret) -> &str {
        &self.0[secret as usize]
    }

    /// Refuses a partial set, and a key that could sign nothing once the cells are bought.
    fn whole(found: [Option<String>; 4], origin: &str) -> Result<Self> {
        let secrets = Self(found.map(|it| it.unwrap_or_default().trim().to_owned()));
        let absent: Vec<_> =
            Secret::ALL.into_iter().filter(|it| secrets.get(*it).is_empty()).map(Secret::name).collect();
        if !absent.is_empty() {
            bail!(help = "the four secrets come together", "{origin} lacks {}", absent.join(", "));
        }
        for key in Secret::ALL.into_iter().filter(|it| it.is_key()) {
            PrivateKey::parse(secrets.get(key), key.name())?;
        }
        Ok(secrets)
    }
}

/// Where systemd puts a service's credentials.
pub(crate) const CREDENTIALS_VARIABLE: &str = "CREDENTIALS_DIRECTORY";

pub(crate) fn credentials_folder() -> Option<PathBuf> {
    env::var_os(CREDENTIALS_VARIABLE).map(PathBuf::from)
}
