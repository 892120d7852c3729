//! Lists a project's own runs. Their files stay in `.aiq/runs/` and never enter the record.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use aiq_evidence::wire::RunState;
use aiq_evidence::{
    ATTESTATION_FILE, Attestation, Digest, ENVELOPE_FILE, Envelope, Keys, Predicate, PublicKey, Run, Time,
};
use aiq_store::{Kind, Listing, Result};
use tokio::sync::Mutex;

use crate::Gateway;
use crate::gateway::apart;
use crate::index::put_with_results;
use crate::summary::{Extent, Link, RunSummary};

pub struct Local {
    state: PathBuf,
    /// Folders that could not be listed, each with whether it had an attestation.
    passed_over: Mutex<HashSet<(PathBuf, bool)>>,
}

impl Local {
    pub fn new(state: PathBuf) -> Self {
        Self { state, passed_over: Mutex::default() }
    }

    /// Indexes the runs that were finished or attested since the last time, and tells whether there were any.
    pub async fn catch_up(&self, gateway: &Gateway) -> Result<bool> {
        let mut passed_over = self.passed_over.lock().await;
        let known = gateway.store.read().await?.run_states(Listing::Local).await?;
        let mut has_changed = false;
        for entry in std::fs::read_dir(self.state.join("runs")).into_iter().flatten().flatten() {
            let (folder, state) = (entry.path(), known.get(&*entry.file_name().to_string_lossy()));
            let mark = (folder.clone(), folder.join(ATTESTATION_FILE).exists());
            let is_current = state.is_some_and(|&state| state == RunState::SelfVerified || !mark.1);
            if is_current || !folder.join("package").exists() || passed_over.contains(&mark) {
                continue;
            }
            let keys = Keys::in_state(&self.state);
            let found = apart(move || Ok(read(&folder, &keys))).await?;
            if found.as_ref().is_none_or(|(summary, _)| summary.self_verified != mark.1) {
                passed_over.insert(mark);
            }
            if let Some((summary, run)) = found {
                let mut session = gateway.store.change().await?;
                put_with_results(&mut session, &summary, run).await?;
                session.announce().await?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }
}

/// A run that the project's own key signed. One with a permit belongs to a gateway's record instead.
fn read(folder: &Path, keys: &Keys) -> Option<(RunSummary, Run)> {
    let trust = keys.trust().ok()?;
    let (run, package) = open::<Run>(&folder.join("package").join(ENVELOPE_FILE), &trust.runners)?;
    if run.permit.is_some() || !folder.ends_with(run.id.as_str()) {
        return None;
    }
    let attested = open::<Attestation>(&folder.join(ATTESTATION_FILE), &trust.verifiers);
    let attested = attested.filter(|(attestation, _)| attestation.package == package.0);
    let link = |kind, (digest, signer), at: Time| Link { kind, digest, signer, at };
    let replay = attested.map(|(attestation, file)| link(Kind::Attestation, file, attestation.verified_at));
    let summary = RunSummary {
        run: run.id.clone(),
        listing: Listing::Local,
        class: run.plan.class,
        state: if replay.is_some() { RunState::SelfVerified } else { RunState::Unverified },
        self_verified: replay.is_some(),
        method: run.plan.method,
        slot: run.plan.slot,
        registered_at: None,
        extent: Some(Extent::of(&run)),
        chain: [link(Kind::Package, package, run.finished_at?)].into_iter().chain(replay).collect(),
        withdrawal: None,
    };
    Some((summary, run))
}

/// The document, with its file's digest and its key's id.
fn open<P: Predicate>(file: &Path, keys: &[PublicKey]) -> Option<(P, (Digest, Digest))> {
    let bytes = Envelope::read_bytes(file).ok()?;
    let envelope = Envelope::parse(&bytes).ok()?;
    let statement = envelope.open(keys.iter().find(|key| key.id() == envelope.signer())?).ok()?;
    Some((statement.predicate, (Digest::of(bytes), envelope.signer())))
}
