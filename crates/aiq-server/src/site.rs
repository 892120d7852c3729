//! Writes the workbench and the answers that it asks for as plain files.

use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, Digest, RunId, json};
use aiq_store::{Error, Kind, Listing, Result, Session, Settings, Store};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::local::{Local, Project};
use crate::pages;
use crate::public::analysis::{self, Pair};
use crate::public::{files, runs, trends};
use crate::status::{InstanceStatus, Status};

/// Tells a page to read files. `web/src/api/address.ts` has the other half of this, and of `file_name`.
const MARK: &str = r#"<meta name="aiq-copy" content="files"/></head>"#;
const STATUS: &str = "api/status.json";

/// The page sizes that the workbench asks for.
const ARCHIVE_PAGE: u32 = 25;
const SPEED_PAGE: u32 = 14;
const WHOLE: u32 = 2000;

#[derive(Serialize)]
pub struct Written {
    pub out: PathBuf,
    pub official_runs: usize,
    pub local_runs: usize,
}

struct Writer<'a> {
    folder: &'a Path,
    store: &'a Store,
}

/// Replaces an earlier copy only once the new one is whole. Without a project, it holds published evidence alone.
pub async fn write_site(settings: &Settings, project: Option<Project>, out: &Path) -> Result<Written> {
    let out = std::path::absolute(out)?;
    if !pages::are_built() {
        return Err(Error::Failed(pages::MISSING.into()));
    }
    let is_vacant = fs::read_dir(&out).map_or(!out.exists(), |mut entries| entries.next().is_none());
    if !is_vacant && !out.join(STATUS).exists() {
        return Err(Error::Failed(format!("{} is neither empty nor an earlier copy", out.display())));
    }
    fs::create_dir_all(&out).at(&out)?;
    let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(&out).at(&out)?;
    let folder = &draft.path().join("new");
    for file in pages::all() {
        let is_page = file.path().extension().is_some_and(|extension| extension == "html");
        let marked = file.contents_utf8().filter(|_| is_page).map(|page| page.replacen("</head>", MARK, 1));
        save(&folder.join(file.path()), marked.as_ref().map_or(file.contents(), |page| page.as_bytes()))?;
    }
    // GitHub Pages would otherwise leave out `_next`.
    save(&folder.join(".nojekyll"), b"")?;

    let store = Store::open_or_init(settings, aiq_evidence::Time::now()).await?;
    let (writer, instance) = (Writer { folder, store: &store }, InstanceStatus::of(&store).await?);
    writer.put("speed", json!({"limit": SPEED_PAGE}), runs::speed).await?;
    writer.trends("trends", trends::official).await?;
    let official_runs = writer.listing("runs", Listing::Official, &instance.newest).await?;
    writer.listing("calibration/runs", Listing::Calibration, &instance.calibration).await?;
    let (mut status, mut local_runs) = (Status { instance: Some(instance), project: None }, 0);
    if let Some(project) = project {
        let local = Local::open(project.clone(), None).await?;
        let (writer, own) =
            (Writer { folder, store: &local.store }, status.project.insert(local.status().await?));
        own.unfinished.clear();
        own.problems.clear();
        writer.trends("local/trends", |session, paging| project.clone().trends(session, paging)).await?;
        writer
            .put("local/speed", json!({"limit": SPEED_PAGE}), |_, paging| project.clone().speed(paging))
            .await?;
        local_runs = writer.listing("local/runs", Listing::Local, &own.newest).await?;
    }
    save(&folder.join(STATUS), &json::compact(&status))?;

    // Whatever else lies in the folder, such as `.git` or `CNAME`, stays.
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if out.join(&name).exists() {
            fs::rename(out.join(&name), draft.path().join(&name)).at(&out)?;
        }
        fs::rename(folder.join(&name), out.join(&name)).at(&out)?;
    }
    Ok(Written { out, official_runs, local_runs })
}

impl Writer<'_> {
    /// Every pair of every run would take 200,000 files a year, so only `newest` has comparisons and a calibration.
    async fn listing(&self, path: &str, listing: Listing, newest: &Option<RunId>) -> Result<usize> {
        let query = json!({"limit": ARCHIVE_PAGE, "in_force": listing != Listing::Local});
        let pages = self.paged(path, query, |session, query| runs::list(session, listing, query)).await?;
        let listed = pages.iter().filter_map(|page| page["items"].as_array()).flatten();
        for link in listed.clone().filter_map(|summary| summary["chain"].as_array()).flatten() {
            self.signed_file(serde_json::from_value(link["digest"].clone())?).await?;
        }
        let ids: Vec<_> = listed.filter_map(|summary| summary["run"].as_str()).collect();
        for &run in &ids {
            let (own, one) = (format!("{path}/{run}"), || runs::OneRun { run: RunId::new(run) });
            let scores = |session, _: Value| runs::scores(session, listing, one());
            let configs = self.put(&format!("{own}/scores"), json!({}), scores).await?["configs"].take();
            let results = |session, query: Value| {
                let cursor = query["cursor"].as_str().and_then(|cursor| cursor.parse().ok());
                runs::results(
                    session,
                    listing,
                    runs::ResultsQuery { run: one().run, cursor, limit: Some(WHOLE) },
                )
            };
            self.paged(&format!("{own}/results"), json!({"limit": WHOLE}), results).await?;
            if newest.as_ref().is_none_or(|newest| newest.as_str() != run) {
                continue;
            }
            let calibrate = |session, _: Value| analysis::calibrate(session, listing, one());
            self.put(&format!("{own}/calibration"), json!({}), calibrate).await?;
            let count = configs.as_array().filter(|_| listing != Listing::Calibration).map_or(0, Vec::len);
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let compare =
                    |session, _: Value| analysis::compare(session, listing, Pair { run: one().run, a, b });
                self.put(&format!("{own}/compare/{a}/{b}"), json!({}), compare).await?;
            }
        }
        Ok(ids.len())
    }

    /// Copies it if it is public and no package, which is large.
    async fn signed_file(&self, digest: Digest) -> Result<()> {
        let mut session = self.store.read().await?;
        if session.entry(digest).await?.is_none_or(|entry| entry.kind == Kind::Package) {
            return Ok(());
        }
        match files::signed(session, files::OneFile { digest }).await {
            Err(Error::Refused(_)) => Ok(()),
            allowed => {
                let file = self.folder.join(file_name(&format!("evidence/{digest}"), &Value::Null));
                save(&file, &allowed.and(self.store.buckets.signed_file(digest).await)?)
            }
        }
    }

    async fn trends<P: DeserializeOwned, W: Future<Output = Result<trends::Trends>>>(
        &self,
        path: &str,
        read: impl Fn(Session, P) -> W,
    ) -> Result<()> {
        self.put(path, json!({"limit": 1}), &read).await?;
        self.paged(path, json!({"limit": WHOLE}), read).await.map(drop)
    }

    async fn paged<P: DeserializeOwned, R: Serialize, W: Future<Output = Result<R>>>(
        &self,
        path: &str,
        mut query: Value,
        read: impl Fn(Session, P) -> W,
    ) -> Result<Vec<Value>> {
        let mut pages = Vec::new();
        while pages.is_empty() || query["cursor"].is_string() {
            pages.push(self.put(path, query.clone(), &read).await?);
            query["cursor"] = pages[pages.len() - 1]["next"].clone();
        }
        Ok(pages)
    }

    async fn put<P: DeserializeOwned, R: Serialize, W: Future<Output = Result<R>>>(
        &self,
        path: &str,
        query: Value,
        read: impl Fn(Session, P) -> W,
    ) -> Result<Value> {
        let file = self.folder.join(file_name(path, &query));
        let bytes = json::compact(&read(self.store.read().await?, serde_json::from_value(query)?).await?);
        save(&file, &bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}

/// The path, then each key of the query in order with its value. Any byte but a letter, digit or hyphen is `_XX`.
fn file_name(path: &str, query: &Value) -> String {
    let mut pairs: Vec<_> = query.as_object().into_iter().flatten().collect();
    pairs.sort_by_key(|(key, _)| *key);
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let parts =
        path.split('/').map(String::from).chain(pairs.into_iter().flat_map(|(k, v)| [k.clone(), text(v)]));
    let byte = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' => char::from(byte).to_string(),
        _ => format!("_{byte:02x}"),
    };
    let parts: Vec<String> = parts.map(|part| part.bytes().map(byte).collect()).collect();
    format!("api/{}.json", parts.join("/"))
}

fn save(file: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(file.parent().expect("it lies in the draft")).at(file)?;
    Ok(fs::write(file, bytes).at(file)?)
}
