//! From an empty slot to a signed package. Every rule about when a model may be called is here.

use aiq_evidence::Time;
use aiq_runner::SlotRun;
use jiff::SignedDuration;
use miette::miette;

use super::Turn;
use crate::steps::{Halt, Step};
use crate::{Ending, Phase};

/// How long after its start a run is still tried whose steps fail outright, as after a change of its plan.
const PATIENCE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Turn<'_> {
    /// The signed run, or `None` if the slot will never have one.
    pub(super) fn purchase(&mut self) -> Result<Option<SlotRun>, Halt> {
        let found = self.find()?;
        if found.as_ref().is_some_and(|run| run.stored.is_running) {
            return Err(Halt::later("another aiq process is at work on its run"));
        }
        if found.as_ref().is_some_and(|run| run.stored.run.plan.shard.is_some()) {
            return Err(Halt::later("its run was begun in shards, which aiq merge joins"));
        }
        let run = match found {
            Some(run) if run.is_admitted()? => run,
            None if self.status.run.is_some() => return self.end(Phase::Expired, "its run was removed"),
            unadmitted if Time::now() >= self.wake.calendar.last_call(self.status.slot) => {
                unadmitted.map(SlotRun::discard).transpose()?;
                let reason =
                    self.status.reason.clone().unwrap_or("no run began in its first two hours".into());
                return self.end(Phase::Missed, &reason);
            }
            _ => self.admit()?,
        };
        self.status.run = Some(run.stored.run.id.clone());
        if !run.has_journal() {
            return Ok(Some(run));
        }
        self.status.was_blocked |= run.is_blocked();
        let unbought = run.stored.run.unbought();
        if run.stored.is_expired || unbought > 0 && !self.status.was_blocked && self.has_ended() {
            run.expire()?;
            return self
                .end(Phase::Expired, &format!("its slot ended with {unbought} of its cells unbought"));
        }
        if unbought > 0 {
            self.may_buy(run.stored.run.started_at)?;
        }
        match self.sign(&run) {
            Err(halt)
                if halt.ending != Ending::Pending
                    && Time::now().0 > self.status.slot.start().0 + PATIENCE =>
            {
                let is_signed = self.find()?.is_some_and(|run| run.stored.package.is_some());
                if is_signed {
                    return Err(halt);
                }
                run.expire()?;
                self.end(Phase::Expired, &halt.reason)
            }
            signed => signed.and_then(|()| self.require_run()).map(Some),
        }
    }

    fn admit(&mut self) -> Result<SlotRun, Halt> {
        self.may_buy(self.status.slot.start())?;
        self.set(Phase::Running, None)?;
        let options = &self.wake.options;
        let own = [format!("--slot={}", self.status.slot), format!("--class={}", options.class)];
        let jobs = options.pace.iter().filter(|flag| flag.starts_with("--jobs="));
        let arguments: Vec<_> = own.iter().chain(&options.selection).chain(jobs).collect();
        self.wake.take(Step::Admit, &arguments, self.lock)?;
        self.require_run()
    }

    fn may_buy(&self, not_before: Time) -> Result<(), Halt> {
        match self.blocker {
            Some(older) => Err(Halt::later(format!("it waited for the slot {older}, which was blocked"))),
            // A gateway refuses a cell that seems older than its run.
            None if Time::now() < not_before => {
                Err(Halt::later(format!("the clock is set before {not_before}")))
            }
            None => Ok(()),
        }
    }

    fn sign(&mut self, run: &SlotRun) -> Result<(), Halt> {
        self.set(Phase::Running, None)?;
        let (wake, id) = (self.wake, [run.stored.run.id.to_string()]);
        if run.stored.package.is_none() {
            let paid = [&id[..], &wake.options.pace].concat();
            if run.stored.run.permit.is_some() {
                wake.take(Step::Preflight, &paid, self.lock)?;
                wake.take(Step::Run, &paid, self.lock)?;
                wake.take(Step::Score, &id, self.lock)?;
            } else {
                wake.take(Step::Run, &paid, self.lock)?;
            }
        }
        // The step fails for a run with no usable cell, and has signed it all the same.
        let packaged = wake.take(Step::Package, &id, self.lock);
        if run.has_journal() { packaged.map(drop) } else { Ok(()) }
    }

    fn require_run(&self) -> Result<SlotRun, Halt> {
        Ok(self.find()?.ok_or_else(|| miette!("the slot's run is gone, or the clock jumped as it began"))?)
    }

    fn end(&mut self, phase: Phase, reason: &str) -> Result<Option<SlotRun>, Halt> {
        Ok(self.set(phase, Some(reason.into())).map(|()| None)?)
    }
}
