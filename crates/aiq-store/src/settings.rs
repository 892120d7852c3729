//! Where the store is. The values hold passwords, so they come from the environment and have no `Debug`.

use std::path::{Path, PathBuf};

use url::Url;

use crate::Result;
use crate::error::fail;

const DATABASE: &str = "AIQ_DATABASE_URL";
const S3_VARIABLES: [&str; 4] =
    ["AIQ_S3_ENDPOINT", "AIQ_S3_REGION", "AIQ_S3_ACCESS_KEY_ID", "AIQ_S3_SECRET_ACCESS_KEY"];
const BUCKETS: [(&str, &str); 2] =
    [("AIQ_PACKAGES_BUCKET", "aiq-packages"), ("AIQ_ARTIFACTS_BUCKET", "aiq-artifacts")];

#[derive(Clone)]
pub struct Settings {
    /// Holds whatever the other two leave to the local disk.
    pub folder: PathBuf,
    pub postgres: Option<String>,
    pub s3: Option<S3>,
}

#[derive(Clone)]
pub struct S3 {
    pub endpoint: String,
    pub region: String,
    pub access_key_id: String,
    pub secret_access_key: String,
    /// For packages, and for artifacts.
    pub buckets: [String; 2],
}

impl Settings {
    /// `state` is a project's `.aiq/`, and `lookup` reads a variable.
    pub fn read(state: &Path, lookup: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let value = |name: &str| lookup(name).map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let postgres = value(DATABASE);
        if postgres.as_ref().is_some_and(|url| !has_scheme(url, &["postgres", "postgresql"])) {
            fail!(
                "{DATABASE} must be a postgres:// address, with any special character of its password percent-encoded"
            );
        }
        let s3 = match S3_VARIABLES.map(value) {
            [Some(endpoint), Some(region), Some(access_key_id), Some(secret_access_key)] => {
                let buckets = BUCKETS.map(|(name, default)| value(name).unwrap_or(default.into()));
                let endpoint = endpoint.trim_end_matches('/').to_owned();
                Some(S3 { endpoint, region, access_key_id, secret_access_key, buckets }.checked()?)
            }
            [None, None, None, None] if BUCKETS.iter().all(|(name, _)| value(name).is_none()) => None,
            _ => {
                let unset: Vec<_> = S3_VARIABLES.into_iter().filter(|name| value(name).is_none()).collect();
                fail!("the storage settings are incomplete; set {}", unset.join(", "));
            }
        };
        Ok(Self { folder: state.join("store"), postgres, s3 })
    }

    /// The variables that production needs and that are not set.
    pub fn unset(&self) -> Vec<&'static str> {
        let database = self.postgres.is_none().then_some(DATABASE);
        database.into_iter().chain(S3_VARIABLES.into_iter().filter(|_| self.s3.is_none())).collect()
    }
}

impl S3 {
    fn checked(self) -> Result<Self> {
        if !has_scheme(&self.endpoint, &["http", "https"]) {
            fail!("AIQ_S3_ENDPOINT must begin with http:// or https://");
        }
        let is_plain =
            |name: &String| name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
        if let Some(name) = self.buckets.iter().chain([&self.region]).find(|name| !is_plain(name)) {
            fail!(
                "{name:?} cannot name a bucket or a region; use lower-case letters, digits, dots and hyphens"
            );
        }
        if self.buckets[0] == self.buckets[1] {
            fail!("packages and artifacts need a bucket each");
        }
        Ok(self)
    }
}

fn has_scheme(address: &str, schemes: &[&str]) -> bool {
    Url::parse(address).is_ok_and(|url| schemes.contains(&url.scheme()))
}
