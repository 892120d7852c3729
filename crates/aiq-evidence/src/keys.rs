use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use miette::{IntoDiagnostic, Result, bail, miette};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::{self, Version};
use crate::official::Reference;
use crate::{AtPath, Digest, durable, secret};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Runner,
    Verifier,
    Publisher,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Runner, Self::Verifier, Self::Publisher];

    /// The variable that holds the role's token for the gateway.
    pub fn token_variable(self) -> String {
        format!("AIQ_{}_TOKEN", self.to_string().to_uppercase())
    }

    /// The variable that holds the role's signing key, in place of its file.
    pub fn key_variable(self) -> String {
        format!("AIQ_{}_KEY", self.to_string().to_uppercase())
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL.into_iter().find(|role| role.to_string().eq_ignore_ascii_case(text.trim()));
        named.ok_or("a role is runner, verifier or publisher")
    }
}

/// An Ed25519 public key, as 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct PublicKey(#[schemars(with = "String")] VerifyingKey);

impl PublicKey {
    /// The SHA-256 of the key's 32 bytes.
    pub fn id(&self) -> Digest {
        Digest::of(self.0.as_bytes())
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature)
            .is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

impl TryFrom<String> for PublicKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl FromStr for PublicKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key =
            hex::decode(text.trim()).ok().and_then(|bytes| VerifyingKey::try_from(bytes.as_slice()).ok());
        key.map(Self).ok_or_else(|| "a public key is 64 hexadecimal digits of an Ed25519 key".into())
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        hex::encode(key.0.as_bytes())
    }
}

pub struct PrivateKey(SigningKey);

impl PrivateKey {
    pub fn generate() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| miette!("no randomness for a new key: {error}"))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// Reads a PKCS #8 file that only its owner can read.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&secret::read_file(path)?, path.display())
    }

    /// Reads PKCS #8 in PEM form, whose line breaks may be written `\n`. `origin` names it in an error.
    pub fn parse(text: &str, origin: impl Display) -> Result<Self> {
        SigningKey::from_pkcs8_pem(text.replace("\\n", "\n").trim())
            .map(Self)
            .map_err(|error| miette!("{origin}: not an Ed25519 private key in PKCS #8 form: {error}"))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

/// The keys that a reader accepts, by role. The file holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trust {
    pub version: Version<1>,
    pub runners: Vec<PublicKey>,
    #[serde(default)]
    pub verifiers: Vec<PublicKey>,
}

impl Trust {
    /// Reads a trust file, or the keys of a reference.
    pub fn load(path: &Path) -> Result<Self> {
        let help = "a trust file is a copy of .aiq/trust.json from the project that made the package";
        json::load(path, "a trust file", help)
            .or_else(|error| Reference::load(path).map(|it| it.trust()).or(Err(error)))
    }
}

/// A project's own keys, in its state folder.
pub struct Keys {
    state: PathBuf,
}

impl Keys {
    pub fn in_state(state: &Path) -> Self {
        Self { state: state.into() }
    }

    /// Where the public halves are written for others to trust.
    pub fn trust_file(&self) -> PathBuf {
        self.state.join("trust.json")
    }

    /// The role's key, made on first use.
    pub fn private(&self, role: Role) -> Result<PrivateKey> {
        let path = self.path(role);
        if !path.exists() && secret::variable(&role.key_variable()).is_none() {
            self.create_folder()?;
            // Without the public half this is PKCS #8 version 1, which OpenSSL reads too.
            let pair = KeypairBytes { secret_key: PrivateKey::generate()?.0.to_bytes(), public_key: None };
            let pem = pair.to_pkcs8_pem(LineEnding::LF).into_diagnostic()?;
            match durable::create(&path, pem.as_bytes(), 0o600) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => created.at(&path)?,
            }
        }
        self.existing(role)
    }

    /// The role's key, which a reference may have pinned and which is therefore never made here.
    pub fn existing(&self, role: Role) -> Result<PrivateKey> {
        let (path, name) = (self.path(role), role.key_variable());
        let (key, public) = match secret::variable(&name) {
            Some(text) => {
                let key = PrivateKey::parse(&text, name)?;
                self.create_folder()?;
                // Beside the file's own public half, so that what either key signed stays trusted.
                let public = path.with_extension(format!("{}.pub", key.public().id().short()));
                (key, public)
            }
            None if path.exists() => (PrivateKey::load(&path)?, path.with_extension("pub")),
            None => {
                bail!(
                    help = format!("aiq operator key {role} makes one"),
                    "{} does not exist",
                    path.display()
                )
            }
        };
        refresh(&public, &(String::from(key.public()) + "\n"))?;
        refresh(&self.trust_file(), &json::pretty(&self.trust()?))?;
        Ok(key)
    }

    /// The role's token for the gateway, from its variable or else from the file beside its key.
    pub fn token(&self, role: Role) -> Result<String> {
        let (name, file) = (role.token_variable(), self.path(role).with_extension("token"));
        match secret::variable(&name) {
            Some(token) => Ok(token),
            None if file.exists() => secret::read_file(&file),
            None => {
                let help = format!("the gateway's operator makes one with aiq db token create {role}");
                bail!(help = help, "{name} is not set, and {} does not exist", file.display())
            }
        }
    }

    /// The public halves of the keys that have been used. It reads no private key.
    pub fn trust(&self) -> Result<Trust> {
        let entries = fs::read_dir(self.state.join("keys")).into_iter().flatten().flatten();
        let files: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).collect();
        let public = |role: Role| -> Result<Vec<PublicKey>> {
            let is_own = |path: &&PathBuf| {
                path.file_prefix().is_some_and(|prefix| *prefix == *role.to_string())
                    && path.extension().is_some_and(|extension| extension == "pub")
            };
            let mut keys = Vec::new();
            for path in files.iter().filter(is_own) {
                let key = fs::read_to_string(path).at(path)?.parse();
                let key = key.map_err(|error| miette!("{}: {error}", path.display()))?;
                keys.extend((!keys.contains(&key)).then_some(key));
            }
            Ok(keys)
        };
        Ok(Trust { version: Version, runners: public(Role::Runner)?, verifiers: public(Role::Verifier)? })
    }

    pub fn path(&self, role: Role) -> PathBuf {
        self.state.join("keys").join(format!("{role}.key"))
    }

    fn create_folder(&self) -> Result<()> {
        let folder = self.state.join("keys");
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).at(&folder)
    }
}

fn refresh(file: &Path, text: &str) -> Result<()> {
    if fs::read(file).is_ok_and(|held| held == text.as_bytes()) {
        Ok(())
    } else {
        durable::write(file, text.as_bytes()).at(file)
    }
}
