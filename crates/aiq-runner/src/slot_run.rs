//! The one run of a slot. It is found by its own plan, so no crash can lose the link and have the slot paid again.

use std::fs;
use std::path::PathBuf;

use aiq_evidence::{
    AtPath, Attempt, Digest, Outcome, Pause, Plan, Shard, SlotId, Status, Time, durable, insist,
};
use jiff::SignedDuration;
use miette::Result;

use crate::journal::JOURNAL_FILE;
use crate::official::{Copies, Receipts, Step};
use crate::state::EXPIRED_FILE;
use crate::{State, StoredRun};

/// A gateway takes a run from a clock that is this far behind its own.
const EARLIEST: SignedDuration = SignedDuration::from_mins(-5);

pub struct SlotRun {
    pub stored: StoredRun,
    pub folder: PathBuf,
}

impl SlotRun {
    pub fn find(state: &State, slot: SlotId) -> Result<Option<Self>> {
        let [first, last] = [EARLIEST, SlotId::BEGIN_WITHIN]
            .map(|it| (slot.start().0 + it).strftime("%Y%m%d-%H%M%S").to_string());
        for folder in state.run_folders()? {
            if folder.file_name().is_some_and(|id| *id >= *first && *id <= *last) {
                let stored = state.load(&folder)?;
                if stored.run.plan.slot == Some(slot) {
                    return Ok(Some(Self { stored, folder }));
                }
            }
        }
        Ok(None)
    }

    /// Refuses a start at which [`SlotRun::find`] would not look.
    pub(crate) fn require_timely(slot: SlotId, started_at: Time) -> Result<()> {
        let is_timely =
            (EARLIEST..SlotId::BEGIN_WITHIN).contains(&started_at.0.duration_since(slot.start().0));
        insist!(
            is_timely,
            WrongSlot,
            "a run begins in its slot's first two hours, and {started_at} is not in those of {slot}"
        );
        Ok(())
    }

    /// Refuses a plan unless it is the slot's first, or resumes the slot's run.
    pub(crate) fn require_free(state: &State, slot: SlotId, plan: &Plan) -> Result<()> {
        let Some(found) = Self::find(state, slot)? else { return Ok(()) };
        let StoredRun { run, is_running, is_expired, .. } = &found.stored;
        let parts = |plan: &Plan| (plan.whole(), plan.shard.map(Shard::count));
        if parts(&run.plan) == parts(plan) && found.has_journal() && !is_expired {
            return Ok(());
        }
        insist!(
            !is_running && !found.is_admitted()?,
            Conflict,
            "the slot {slot} already has its run, {}",
            run.id
        );
        found.discard()?;
        // Its fellow shards are no more admitted than it was.
        Self::require_free(state, slot, plan)
    }

    /// Before this, nothing was bought.
    pub fn is_admitted(&self) -> Result<bool> {
        let is_unused = self.stored.package.is_none() && self.stored.run.attempts().next().is_none();
        let receipt = self.receipts().filter(|_| is_unused).map(|it| it.read(Step::AdmitPermissions));
        Ok(receipt.transpose()?.is_none_or(|receipt| receipt.is_some()))
    }

    /// The journal goes last, once the package and its receipt are in place.
    pub fn has_journal(&self) -> bool {
        self.folder.join(JOURNAL_FILE).exists()
    }

    /// Whether a provider asked to wait for something that is still to be bought.
    pub fn is_blocked(&self) -> bool {
        let run = &self.stored.run;
        let waiting = run.cells.iter().filter(|cell| cell.status == Status::Pending).map(|it| &it.attempts);
        let is_pause = |last: &Attempt| matches!(last.outcome, Outcome::Paused { cause, .. } if cause != Pause::Credentials);
        let attempts = waiting.chain(run.preflights.iter().map(|preflight| &preflight.attempts));
        run.unbought() > 0 && attempts.filter_map(|attempts| attempts.last()).any(is_pause)
    }

    /// The digest of the package, which must be the one on its receipt.
    pub fn package(&self) -> Result<Option<Digest>> {
        let checked =
            self.receipts().zip(self.stored.digest).map(|(it, digest)| it.require(Step::Package, digest));
        checked.transpose().map(|_| self.stored.digest)
    }

    /// Removes a run that was never admitted.
    pub fn discard(self) -> Result<()> {
        fs::remove_dir_all(&self.folder).at(&self.folder)
    }

    /// Keeps the journal and the answers as evidence, and ends the run.
    pub fn expire(&self) -> Result<()> {
        durable::write(&self.folder.join(EXPIRED_FILE), b"").at(&self.folder)?;
        Copies::remove(&self.folder)
    }

    pub fn drop_artifacts(&self) -> Result<()> {
        let folder = self.stored.artifacts.folder();
        if folder.exists() { fs::remove_dir_all(folder).at(folder) } else { Ok(()) }
    }

    fn receipts(&self) -> Option<Receipts> {
        self.stored.run.permit.as_ref().map(|permit| Receipts::new(&self.folder, permit.digest()))
    }
}
