//! Files named by their digests, in S3 or in two local folders.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use aiq_evidence::Digest;
use futures_util::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::{GetResult, ObjectStore, ObjectStoreExt};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use crate::error::fail;
use crate::s3::Remote;
use crate::{Error, Result, Settings};

/// S3 needs at least 5 MB a part, and Supabase advises 6.
const PART_BYTES: usize = 6 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bucket {
    /// Every signed file.
    Packages,
    Artifacts,
}

impl Bucket {
    pub const ALL: [Self; 2] = [Self::Packages, Self::Artifacts];

    fn name(self) -> &'static str {
        ["packages", "artifacts"][self as usize]
    }

    pub fn object(self, digest: Digest) -> Object {
        Object { bucket: self, key: digest.to_string() }
    }
}

/// A file in a bucket, written `packages/KEY` or `artifacts/KEY`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Object {
    bucket: Bucket,
    key: String,
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.bucket.name(), self.key)
    }
}

impl FromStr for Object {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let within = |bucket: Bucket| {
            let key = text.strip_prefix(bucket.name())?.strip_prefix('/').filter(|key| !key.is_empty())?;
            Key::parse(key).ok().map(|key| Self { bucket, key: key.into() })
        };
        let named = Bucket::ALL.into_iter().find_map(within);
        named.ok_or_else(|| format!("{text:?} is not an object, such as packages/DIGEST or artifacts/DIGEST"))
    }
}

impl TryFrom<String> for Object {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Object> for String {
    fn from(object: Object) -> Self {
        object.to_string()
    }
}

#[derive(Clone)]
pub struct Buckets {
    home: Home,
}

#[derive(Clone)]
enum Home {
    Folder(PathBuf),
    S3(Arc<Remote>),
}

impl Buckets {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        let home = match &settings.s3 {
            Some(s3) => Home::S3(Arc::new(Remote::new(s3)?)),
            None => Home::Folder(settings.folder.clone()),
        };
        Ok(Self { home })
    }

    /// Makes both, unless either exists, and gives their names.
    pub(crate) async fn create(&self) -> Result<[String; 2]> {
        match &self.home {
            Home::S3(s3) => s3.create().await.map(|()| s3.settings.buckets.clone()),
            Home::Folder(folder) => {
                let folders = Bucket::ALL.map(|bucket| folder.join(bucket.name()));
                let is_used =
                    |folder: &&PathBuf| folder.read_dir().is_ok_and(|mut files| files.next().is_some());
                if let Some(folder) = folders.iter().find(is_used) {
                    fail!("the bucket {} already exists", folder.display());
                }
                folders.iter().try_for_each(std::fs::create_dir_all)?;
                Ok(folders.map(|folder| folder.display().to_string()))
            }
        }
    }

    /// Takes back [`Buckets::create`].
    pub(crate) async fn remove_new(&self) {
        if let Home::S3(s3) = &self.home {
            s3.remove(&Bucket::ALL).await;
        }
    }

    /// Fails unless both answer.
    pub async fn check(&self) -> Result<()> {
        match &self.home {
            Home::S3(s3) => s3.require_buckets().await,
            Home::Folder(_) => Bucket::ALL.into_iter().try_for_each(|bucket| self.client(bucket).map(drop)),
        }
    }

    /// Fails if either can be listed without credentials.
    pub async fn require_private(&self) -> Result<()> {
        if let Home::S3(s3) = &self.home { s3.require_private("").await } else { Ok(()) }
    }

    pub async fn put(&self, object: &Object, bytes: Vec<u8>) -> Result<()> {
        Ok(self.client(object.bucket)?.put(&object.location()?, bytes.into()).await.map(drop)?)
    }

    pub async fn put_file(&self, object: &Object, file: &Path) -> Result<()> {
        let writer = BufWriter::with_capacity(self.client(object.bucket)?, object.location()?, PART_BYTES);
        let mut writer = writer.with_max_concurrency(2);
        let mut file = tokio::io::BufReader::with_capacity(1 << 20, tokio::fs::File::open(file).await?);
        tokio::io::copy_buf(&mut file, &mut writer).await?;
        Ok(writer.shutdown().await?)
    }

    pub async fn has(&self, object: &Object) -> Result<bool> {
        match self.client(object.bucket)?.head(&object.location()?).await {
            Err(object_store::Error::NotFound { .. }) => Ok(false),
            found => Ok(found.map(|_| true)?),
        }
    }

    pub async fn get(&self, object: &Object) -> Result<GetResult> {
        Ok(self.client(object.bucket)?.get(&object.location()?).await?)
    }

    /// A signed file, if it still has its digest.
    pub async fn signed_file(&self, digest: Digest) -> Result<Vec<u8>> {
        let object = Bucket::Packages.object(digest);
        let bytes = Vec::from(self.get(&object).await?.bytes().await?);
        if Digest::of(&bytes) != digest {
            fail!("{object} was changed; restore it from a backup");
        }
        Ok(bytes)
    }

    /// Every object with its size.
    pub(crate) async fn list(&self) -> Result<Vec<(Object, u64)>> {
        let mut objects = Vec::new();
        for bucket in Bucket::ALL {
            let listed = self.client(bucket)?.list(None);
            let listed = listed.map_ok(|file| (Object { bucket, key: file.location.into() }, file.size));
            objects.extend(listed.try_collect::<Vec<_>>().await?);
        }
        Ok(objects)
    }

    pub(crate) async fn delete(&self, object: &Object) -> Result<()> {
        match self.client(object.bucket)?.delete(&object.location()?).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            deleted => Ok(deleted?),
        }
    }

    fn client(&self, bucket: Bucket) -> Result<Arc<dyn ObjectStore>> {
        Ok(match &self.home {
            Home::S3(s3) => s3.clients[bucket as usize].clone(),
            Home::Folder(folder) => {
                Arc::new(LocalFileSystem::new_with_prefix(folder.join(bucket.name()))?.with_fsync(true))
            }
        })
    }
}

impl Object {
    fn location(&self) -> Result<Key> {
        Key::parse(&self.key).map_err(|error| Error::Failed(error.to_string()))
    }
}
