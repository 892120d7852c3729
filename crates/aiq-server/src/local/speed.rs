//! A project's own speed trials, read from its slots' folders.

use aiq_evidence::{Keys, SPEED_FILE, SlotId, Speed};
use aiq_measure::Pace;
use aiq_store::{Kind, Result};

use super::{Project, index};
use crate::gateway::apart;
use crate::public::{Page, Paging, SpeedView};
use crate::summary::Link;

impl Project {
    /// Newest first. A file that the project's runner did not sign is left out.
    pub(crate) async fn speed(self, paging: Paging) -> Result<Page<SpeedView>> {
        apart(move || {
            let runners = Keys::in_state(&self.state).trust()?.runners;
            let view = |slot: SlotId| {
                let file = slot.folder(&self.state).join(SPEED_FILE);
                let (speed, (digest, signer)) = index::open::<Speed>(&file, &runners)?;
                let link = Link { kind: Kind::Speed, digest, signer, at: speed.observed_at };
                let medians = speed.modes.iter().map(Pace::of).collect();
                (speed.slot == slot)
                    .then(|| (slot.to_string(), SpeedView { link, key_revoked: false, medians, speed }))
            };
            Page::newest_first(SlotId::stored(&self.state).into_iter().rev().filter_map(view), paging)
        })
        .await
    }
}
