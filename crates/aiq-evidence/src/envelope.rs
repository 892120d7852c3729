//! DSSE, as specified at <https://github.com/secure-systems-lab/dsse>.

use std::fs;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Predicate, PrivateKey, PublicKey, Statement, Subject, json};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

/// A statement with exactly one Ed25519 signature.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Envelope {
    payload: String,
    payload_type: String,
    signatures: [Signature; 1],
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Signature {
    keyid: Digest,
    sig: String,
}

impl Envelope {
    /// The largest envelope that is read: room for several hundred thousand cells.
    pub const MAX_BYTES: u64 = 1 << 30;

    pub fn sign<P: Predicate>(statement: &Statement<P>, key: &PrivateKey) -> Self {
        let payload = json::compact(statement);
        let sig = STANDARD.encode(key.sign(&pre_authentication_encoding(&payload)));
        Self {
            payload: STANDARD.encode(payload),
            payload_type: PAYLOAD_TYPE.into(),
            signatures: [Signature { keyid: key.public().id(), sig }],
        }
    }

    /// Signs a document about one other, which its digest names.
    pub fn about<P: Predicate>(name: &str, digest: Digest, document: P, key: &PrivateKey) -> Self {
        Self::sign(&Statement::new(vec![Subject::new(name, digest)], document), key)
    }

    /// The bytes of an envelope's file, unless it is special or too large to be one.
    pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
        let named = |error: std::io::Error| format!("{}: {error}", path.display());
        let metadata = fs::metadata(path).map_err(named)?;
        if !metadata.is_file() || metadata.len() > Self::MAX_BYTES {
            return Err(format!(
                "{} is not a plain file of at most {} MB",
                path.display(),
                Self::MAX_BYTES >> 20
            ));
        }
        fs::read(path).map_err(named)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        json::parse(bytes).map_err(|error| format!("the envelope is malformed: {error}"))
    }

    /// The envelope's one stored form, so that its digest identifies it.
    pub fn to_bytes(&self) -> Vec<u8> {
        json::compact(self)
    }

    /// The id of the key that claims to have signed.
    pub fn signer(&self) -> Digest {
        self.signatures[0].keyid
    }

    /// The statement, if `key` signed it.
    pub fn open<P: Predicate>(&self, key: &PublicKey) -> Result<Statement<P>, String> {
        let payload = self.payload()?;
        let signature = STANDARD.decode(&self.signatures[0].sig).unwrap_or_default();
        if !key.signed(&pre_authentication_encoding(&payload), &signature) {
            return Err("the signature does not match: the envelope was changed after signing".into());
        }
        Statement::parse(&payload)
    }

    /// The statement, whoever signed it. For showing a package, never for trusting one.
    pub fn peek<P: Predicate>(&self) -> Result<Statement<P>, String> {
        Statement::parse(&self.payload()?)
    }

    fn payload(&self) -> Result<Vec<u8>, String> {
        if self.payload_type != PAYLOAD_TYPE {
            return Err(format!(
                "the envelope's payload type is {:?}, not {PAYLOAD_TYPE:?}",
                self.payload_type
            ));
        }
        STANDARD
            .decode(&self.payload)
            .map_err(|error| format!("the envelope's payload is not base64: {error}"))
    }
}

fn pre_authentication_encoding(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len()).as_bytes(), payload].concat()
}
