//! Public answers, kept ready until the store changes.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use aiq_evidence::Digest;
use aiq_store::{Result, Store};
use axum::body::Bytes;
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use include_dir::File;
use tokio::sync::{Mutex, Semaphore};

use super::reply;
use crate::gateway::apart;

/// How long a change by another process can go unseen.
const FRESH: Duration = Duration::from_millis(250);
const CAPACITY_BYTES: u64 = 32 << 20;
/// Answers that are being made at once. It bounds memory, and leaves connections for changes.
const AT_ONCE: usize = 4;

pub struct Cache {
    revision: Mutex<Option<(i64, Instant)>>,
    answers: moka::future::Cache<(i64, String), Answer>,
    files: moka::future::Cache<&'static Path, Answer>,
    making: Semaphore,
}

#[derive(Clone)]
struct Answer {
    tag: String,
    plain: Bytes,
    gzip: Bytes,
}

impl Cache {
    pub fn new() -> Self {
        let weight = |(_, target): &(i64, String), it: &Answer| {
            (500 + target.len() + it.plain.len() + it.gzip.len()) as u32
        };
        let answers = moka::future::Cache::builder().max_capacity(CAPACITY_BYTES).weigher(weight);
        let answers = answers.eviction_policy(moka::policy::EvictionPolicy::lru()).build();
        Self {
            revision: Mutex::default(),
            answers,
            files: moka::future::Cache::builder().build(),
            making: Semaphore::new(AT_ONCE),
        }
    }

    /// Makes this process's own change show at once.
    pub async fn forget(&self) {
        *self.revision.lock().await = None;
    }

    /// Readers that ask for the same target together share one `make`.
    pub async fn respond(
        &self,
        store: &Store,
        target: String,
        headers: &HeaderMap,
        make: impl Future<Output = Result<Vec<u8>>>,
    ) -> Result<Response> {
        let make = async {
            let _permit = self.making.acquire().await;
            let bytes = make.await?;
            apart(|| Answer::of(bytes)).await
        };
        match self.answers.try_get_with((self.revision(store).await?, target), make).await {
            Ok(answer) => Ok(answer.response(reply::JSON, headers)),
            Err(error) => Ok(reply::refuse(&error)),
        }
    }

    /// A file of the workbench is compressed once.
    pub async fn respond_with_file(
        &self,
        file: &'static File<'_>,
        media_type: &'static str,
        headers: &HeaderMap,
    ) -> Response {
        match self.files.try_get_with(file.path(), apart(|| Answer::of(file.contents().into()))).await {
            Ok(answer) => answer.response(media_type, headers),
            Err(error) => reply::refuse(&error),
        }
    }

    async fn revision(&self, store: &Store) -> Result<i64> {
        let mut known = self.revision.lock().await;
        match *known {
            Some((revision, since)) if since.elapsed() < FRESH => Ok(revision),
            _ => Ok(known.insert((store.revision().await?, Instant::now())).0),
        }
    }
}

impl Answer {
    fn of(plain: Vec<u8>) -> Result<Self> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&plain)?;
        Ok(Self {
            tag: format!("\"{}\"", Digest::of(&plain)),
            plain: plain.into(),
            gzip: gzip.finish()?.into(),
        })
    }

    fn response(self, media_type: &'static str, request: &HeaderMap) -> Response {
        let listed = |name| {
            request
                .get_all(name)
                .into_iter()
                .filter_map(|it| it.to_str().ok())
                .flat_map(|it| it.split(','))
                .map(str::trim)
        };
        // The tag is weak, since both encodings share it.
        let common = [
            (ETAG, format!("W/{}", self.tag)),
            (CACHE_CONTROL, "no-cache".into()),
            (VARY, "accept-encoding".into()),
        ];
        if listed(IF_NONE_MATCH).any(|tag| tag == "*" || tag.trim_start_matches("W/") == self.tag) {
            return (StatusCode::NOT_MODIFIED, common).into_response();
        }
        if listed(ACCEPT_ENCODING).any(|coding| coding.eq_ignore_ascii_case("gzip")) {
            return (common, [(CONTENT_TYPE, media_type), (CONTENT_ENCODING, "gzip")], self.gzip)
                .into_response();
        }
        (common, [(CONTENT_TYPE, media_type)], self.plain).into_response()
    }
}
