//! Both tracks of each slot, for `aiq status`.

use aiq_evidence::{SlotId, Time};
use aiq_runner::Project;
use miette::Result;
use serde::Serialize;

use crate::calendar::Calendar;
use crate::lock::Lock;
use crate::{Phase, Status, Track};

#[derive(Serialize)]
pub struct Overview {
    /// Oldest first.
    pub slots: Vec<SlotLine>,
    pub current_slot: SlotId,
    pub next_slot: SlotId,
    /// Whether a scheduled run holds the lock.
    pub locked: bool,
}

#[derive(Serialize)]
pub struct SlotLine {
    pub slot: SlotId,
    pub score: Option<Status>,
    pub speed: Option<Status>,
}

impl SlotLine {
    pub fn tracks(&self) -> impl Iterator<Item = &Status> {
        self.score.iter().chain(&self.speed)
    }
}

impl Overview {
    pub fn of(project: &Project) -> Result<Self> {
        let (state, calendar) = (&project.state, Calendar::of(project)?);
        let held = [Lock::is_held(state, Track::Score)?, Lock::is_held(state, Track::Speed)?];
        let read = |slot, track: Track| -> Result<Option<Status>> {
            Ok(Status::read(state, slot, track)?.map(|status| match status.state {
                Phase::Running if !held[track as usize] => {
                    Status { state: Phase::Stopped, reason: Some("its wake was killed".into()), ..status }
                }
                _ => status,
            }))
        };
        let mut slots = Vec::new();
        for slot in SlotId::stored(state.folder()) {
            let (score, speed) = (read(slot, Track::Score)?, read(slot, Track::Speed)?);
            slots.extend((score.is_some() || speed.is_some()).then_some(SlotLine { slot, score, speed }));
        }
        let current_slot = calendar.due(Time::now());
        Ok(Self { slots, current_slot, next_slot: calendar.next(current_slot), locked: held[0] })
    }
}
