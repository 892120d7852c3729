use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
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
use crate::{AtPath, Digest, durable};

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
        let shown = path.display();
        if fs::metadata(path).at(path)?.permissions().mode() & 0o077 != 0 {
            bail!(
                help = format!("run: chmod 600 '{shown}'"),
                "{shown}: other users can read this private key"
            );
        }
        let key = SigningKey::from_pkcs8_pem(&fs::read_to_string(path).at(path)?);
        key.map(Self).map_err(|error| miette!("{shown}: not an Ed25519 private key in PKCS #8 form: {error}"))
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
        if !path.exists() {
            let folder = self.state.join("keys");
            DirBuilder::new().recursive(true).mode(0o700).create(&folder).at(&folder)?;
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
        let path = self.path(role);
        if !path.exists() {
            bail!(help = format!("aiq operator key {role} makes one"), "{} does not exist", path.display());
        }
        let key = PrivateKey::load(&path)?;
        refresh(&path.with_extension("pub"), &(String::from(key.public()) + "\n"))?;
        refresh(&self.trust_file(), &json::pretty(&self.trust()?))?;
        Ok(key)
    }

    /// The public halves of the keys that have been used. It reads no private key.
    pub fn trust(&self) -> Result<Trust> {
        let public = |role| -> Result<Vec<PublicKey>> {
            let path = Some(self.path(role).with_extension("pub")).filter(|path| path.exists());
            let read = |path: &PathBuf| {
                fs::read_to_string(path)
                    .at(path)?
                    .parse()
                    .map_err(|error| miette!("{}: {error}", path.display()))
            };
            path.iter().map(read).collect()
        };
        Ok(Trust { version: Version, runners: public(Role::Runner)?, verifiers: public(Role::Verifier)? })
    }

    pub fn path(&self, role: Role) -> PathBuf {
        self.state.join("keys").join(format!("{role}.key"))
    }
}

fn refresh(file: &Path, text: &str) -> Result<()> {
    if fs::read(file).is_ok_and(|held| held == text.as_bytes()) {
        Ok(())
    } else {
        durable::write(file, text.as_bytes()).at(file)
    }
}
