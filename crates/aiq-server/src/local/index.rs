//! Keeps a project's index equal to its folders of runs and imported results.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use aiq_evidence::wire::RunState;
use aiq_evidence::{
    ATTESTATION_FILE, Attestation, Digest, ENVELOPE_FILE, Envelope, Keys, Predicate, PublicKey, Run, RunId,
    SlotId, Time,
};
use aiq_measure::Imported;
use aiq_store::{Kind, Listing, ReportKind, Result, RunFilter, Session};
use miette::{ensure, miette};
use serde::{Deserialize, Serialize};

use super::{Local, Project};
use crate::alarms;
use crate::gateway::apart;
use crate::results::Results;
use crate::summary::{Extent, Link, RunSummary};
use crate::timeline::Timeline;

pub const PACKAGE_FOLDER: &str = "package";
const PAUSE: Duration = Duration::from_secs(3);

enum Source {
    /// A run's folder.
    Own(PathBuf),
    Imported(PathBuf),
}

/// What became of a source when it was last read.
#[derive(Serialize, Deserialize)]
struct Seen {
    stamp: Digest,
    problem: Option<String>,
}

/// A run that is no score has no results.
type Found = miette::Result<Option<(RunSummary, Option<Results>)>>;

impl Local {
    /// Indexes ahead of readers, so that they seldom wait. A failure is left for the next of them to meet.
    pub async fn keep_up(self: Arc<Self>) {
        loop {
            drop(self.catch_up().await);
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// Reads what is new or changed, and drops what is gone.
    pub async fn catch_up(&self) -> Result<()> {
        let _turn = self.indexing.lock().await;
        let sources = sources(&self.project.state);
        let stamps: BTreeMap<_, _> =
            sources.iter().map(|(id, source)| (id.clone(), source.stamp())).collect();
        let is_current = |id: &RunId, seen: &Seen| stamps.get(id) == Some(&seen.stamp);
        let known = seen(&mut self.store.read().await?).await?;
        if known.len() == stamps.len() && known.iter().all(|(id, seen)| is_current(id, seen)) {
            return Ok(());
        }

        let mut session = self.store.change().await?;
        let mut known = seen(&mut session).await?;
        // A source that could not be listed is tried again, since its obstacle may have been another.
        for (id, _) in
            Vec::from_iter(known.extract_if(.., |id, it| !is_current(id, it) || it.problem.is_some()))
        {
            session.remove_run(&id).await?;
        }
        let listed = session.runs::<RunSummary>(&RunFilter::all(Listing::Local)).await?;
        let mut starts: BTreeSet<_> = listed.iter().map(|row| row.body.mark().1).collect();
        for (id, source) in sources {
            if known.contains_key(&id) {
                continue;
            }
            let (name, project) = (id.clone(), self.project.clone());
            let problem = match apart(move || Ok(source.read(name, &project))).await? {
                Err(error) => Some(error.to_string()),
                Ok(None) => None,
                Ok(Some((summary, _))) if !starts.insert(summary.mark().1) && summary.chain.is_empty() => {
                    Some(format!("the imported run {id} repeats a run that began at the same moment"))
                }
                Ok(Some((summary, results))) => {
                    session.put_run(&summary.row()).await?;
                    if let Some(results) = results {
                        results.put(&mut session, &summary).await?;
                    }
                    None
                }
            };
            known.insert(id.clone(), Seen { stamp: stamps[&id], problem });
        }
        let timeline = Timeline::local(&mut session, &self.project.schedule).await?;
        alarms::refresh(&mut session, &timeline).await?;
        session.put_report(ReportKind::Sources, "", &known).await?;
        session.announce().await
    }
}

pub async fn problems(session: &mut Session) -> Result<Vec<String>> {
    Ok(seen(session).await?.into_values().filter_map(|seen| seen.problem).collect())
}

async fn seen(session: &mut Session) -> Result<BTreeMap<RunId, Seen>> {
    Ok(session.report(ReportKind::Sources, "").await?.unwrap_or_default())
}

/// The project's own runs come first, and an import cannot take the name of one.
fn sources(state: &Path) -> Vec<(RunId, Source)> {
    let folders = fs::read_dir(state.join("runs")).into_iter().flatten().flatten();
    let signed = folders.filter(|entry| entry.path().join(PACKAGE_FOLDER).exists());
    let own = signed.map(|it| (RunId::new(it.file_name().to_string_lossy()), Source::Own(it.path())));
    let imported = Imported::files(state).into_iter().map(|(id, file)| (id, Source::Imported(file)));
    let mut taken = BTreeSet::new();
    own.chain(imported).filter(|(id, _)| taken.insert(id.clone())).collect()
}

impl Source {
    /// Differs once a file has changed, or AIQ has.
    fn stamp(&self) -> Digest {
        let files = match self {
            Self::Own(run) => vec![run.join(PACKAGE_FOLDER).join(ENVELOPE_FILE), run.join(ATTESTATION_FILE)],
            Self::Imported(file) => vec![file.clone()],
        };
        let marks =
            files.iter().map(|file| fs::metadata(file).and_then(|it| Ok((it.len(), it.modified()?))).ok());
        Digest::of(format!("{} {:?}", env!("CARGO_PKG_VERSION"), Vec::from_iter(marks)))
    }

    fn read(&self, id: RunId, project: &Project) -> Found {
        match self {
            Self::Own(folder) => own(folder, &Keys::in_state(&project.state)),
            Self::Imported(file) => Ok(Some(imported(&Imported::read(id, file)?, project))),
        }
    }
}

/// A run that the project's own key signed. One with a permit belongs to a gateway's record instead, and a shard
/// to the run that is merged from it.
fn own(folder: &Path, keys: &Keys) -> Found {
    let trust = keys.trust()?;
    let (run, package) = open::<Run>(&folder.join(PACKAGE_FOLDER).join(ENVELOPE_FILE), &trust.runners)
        .ok_or_else(|| miette!("{} is damaged, or this project did not sign it", folder.display()))?;
    ensure!(folder.ends_with(run.id.as_str()), "{} holds the run {}", folder.display(), run.id);
    let Some(finished_at) = run.finished_at.filter(|_| run.permit.is_none() && run.plan.shard.is_none())
    else {
        return Ok(None);
    };
    let attested = open::<Attestation>(&folder.join(ATTESTATION_FILE), &trust.verifiers);
    let attested = attested.filter(|(attestation, _)| attestation.package == package.0);
    let link = |kind, (digest, signer), at: Time| Link { kind, digest, signer, at };
    let replay = attested.map(|(attestation, file)| link(Kind::Attestation, file, attestation.verified_at));
    let summary = RunSummary {
        run: run.id.clone(),
        listing: Listing::Local,
        class: run.plan.class,
        state: match replay {
            _ if run.is_withheld() => RunState::Incomplete,
            Some(_) => RunState::SelfVerified,
            None => RunState::Unverified,
        },
        self_verified: replay.is_some(),
        method: run.plan.method,
        slot: run.plan.slot,
        registered_at: None,
        extent: Some(Extent::of(&run)),
        chain: [link(Kind::Package, package, finished_at)].into_iter().chain(replay).collect(),
        withdrawal: None,
    };
    Ok(Some((summary, (!run.is_withheld()).then(|| Results::of_run(run)))))
}

/// It fills a slot if it began exactly when that does.
fn imported(imported: &Imported, project: &Project) -> (RunSummary, Option<Results>) {
    let (report, at) = (imported.report(), imported.started_at);
    let summary = RunSummary {
        run: imported.id.clone(),
        listing: Listing::Local,
        class: report.class,
        state: RunState::Imported,
        self_verified: false,
        method: report.method,
        slot: SlotId::at(at, &project.schedule).filter(|slot| slot.start() == at),
        registered_at: None,
        extent: Some(Extent::of_imported(&report)),
        chain: Vec::new(),
        withdrawal: None,
    };
    (summary, Some(Results::of_report(report, &[])))
}

/// The document, with its file's digest and its key's id.
pub fn open<P: Predicate>(file: &Path, keys: &[PublicKey]) -> Option<(P, (Digest, Digest))> {
    let bytes = Envelope::read_bytes(file).ok()?;
    let envelope = Envelope::parse(&bytes).ok()?;
    let statement = envelope.open(keys.iter().find(|key| key.id() == envelope.signer())?).ok()?;
    Some((statement.predicate, (Digest::of(bytes), envelope.signer())))
}
