//! The score track: each slot's run, from admission to publication.
//!
//! A turn reads what is on disk and takes the steps that are missing, so a wake can be killed at any point.

mod delivery;
mod purchase;

use aiq_evidence::{SlotId, Time};
use aiq_runner::{Hold, SlotRun};
use miette::Result;

use crate::lock::Lock;
use crate::steps::Halt;
use crate::{Ending, Phase, Status, Track, Wake};

/// One wake's work on one slot.
struct Turn<'a> {
    wake: &'a Wake<'a>,
    lock: &'a Lock,
    status: Status,
    /// An older slot that is still blocked, so that this one buys nothing.
    blocker: Option<SlotId>,
}

/// Takes the unfinished slots oldest first, and says how the newest ended.
pub fn advance_all(wake: &Wake, lock: &Lock) -> Result<(SlotId, Ending)> {
    let (state, mut blocker, mut done) = (&wake.project.state, None, None);
    Status::forget_early_misses(state, Track::Score, |slot| wake.calendar.last_call(slot))?;
    // Work can take hours, so the clock is read again after each turn.
    loop {
        let due = wake.slot();
        let is_ahead = |slot| done.is_none_or(|(done, _)| slot > done);
        let mut backlog = Status::backlog(state, Track::Score, &wake.calendar, due)?;
        backlog.retain(|status| is_ahead(status.slot));
        if backlog.is_empty() && is_ahead(due) {
            backlog.push(Status::read(state, due, Track::Score)?.unwrap_or(Status::new(due, Track::Score)));
        }
        if backlog.is_empty() {
            return Ok(done.expect("the due slot had its turn"));
        }
        for status in backlog {
            let mut turn = Turn { wake, lock, status, blocker };
            done = Some((turn.status.slot, turn.take()?));
            blocker = blocker.or(Some(turn.status.slot).filter(|_| turn.status.state == Phase::Blocked));
        }
    }
}

impl Turn<'_> {
    fn take(&mut self) -> Result<Ending> {
        if self.status.state.is_final() {
            return Ok(Ending::Done);
        }
        let before = (self.status.state, self.status.reason.clone());
        let ending = match self.advance() {
            Ok(ending) => ending,
            Err(halt) => self.halt(halt)?,
        };
        if (self.status.state, self.status.reason.clone()) != before && self.status.slot != self.wake.slot() {
            (self.wake.say)(&self.status.to_string());
        }
        Ok(ending)
    }

    fn advance(&mut self) -> Result<Ending, Halt> {
        match self.purchase()? {
            Some(run) => self.deliver(&run),
            None => Ok(Ending::Done),
        }
    }

    fn halt(&mut self, halt: Halt) -> Result<Ending> {
        let is_blocked =
            halt.holds.iter().any(|hold| matches!(hold, Hold::Paused { .. } | Hold::NoCredit { .. }));
        self.status.was_blocked |= is_blocked;
        self.status.until = Hold::retry_at(&halt.holds);
        let phase = match self.status.state {
            _ if is_blocked => Phase::Blocked,
            Phase::Running | Phase::Blocked => Phase::Stopped,
            reached => reached,
        };
        self.set(phase, Some(halt.reason)).map(|()| halt.ending)
    }

    fn set(&mut self, phase: Phase, reason: Option<String>) -> Result<()> {
        self.status.set(&self.wake.project.state, phase, reason)
    }

    fn find(&self) -> Result<Option<SlotRun>> {
        SlotRun::find(&self.wake.project.state, self.status.slot)
    }

    fn has_ended(&self) -> bool {
        self.wake.calendar.has_ended(self.status.slot, Time::now())
    }
}
