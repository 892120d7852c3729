//! Request bodies, each within its limit. They are read only after the token is checked.

use std::time::Duration;

use aiq_evidence::official::Ground;
use aiq_evidence::{insist, json};
use aiq_store::Result;
use axum::body::{Body, HttpBody};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use tempfile::TempPath;
use tokio::io::{AsyncWrite, AsyncWriteExt};

pub const DOCUMENT_MB: u64 = 4;
/// Room for about 30,000 cells.
pub const PACKAGE_MB: u64 = 64;
pub const BUNDLE_MB: u64 = 4096;
const SILENCE: Duration = Duration::from_secs(60);

pub async fn bytes(body: Body, megabytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    copy(body, megabytes, &mut bytes).await.map(|()| bytes)
}

pub async fn document<T: DeserializeOwned>(body: Body) -> Result<T> {
    let parsed = json::parse(&bytes(body, DOCUMENT_MB).await?);
    Ok(parsed.map_err(|error| Ground::Malformed.because(format!("the body is malformed: {error}")))?)
}

/// A file that is removed on drop.
pub async fn spooled(body: Body) -> Result<TempPath> {
    let (file, path) = tempfile::NamedTempFile::with_prefix("aiq-bundle-")?.into_parts();
    copy(body, BUNDLE_MB, tokio::fs::File::from_std(file)).await.map(|()| path)
}

async fn copy(body: Body, megabytes: u64, mut to: impl AsyncWrite + Unpin) -> Result<()> {
    let (announced, mut received) = (body.size_hint().lower(), 0);
    let mut chunks = body.into_data_stream();
    loop {
        insist!(
            announced.max(received) <= megabytes << 20,
            TooLarge,
            "the body may have at most {megabytes} MB"
        );
        let chunk = match tokio::time::timeout(SILENCE, chunks.next()).await {
            Ok(None) => return Ok(to.flush().await?),
            Ok(Some(Ok(chunk))) => chunk,
            _ => return Err(Ground::Malformed.because("the body broke off").into()),
        };
        received += chunk.len() as u64;
        to.write_all(&chunk).await?;
    }
}
