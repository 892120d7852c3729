//! The speed track. It has its own lock and status, and may begin at any time in its slot.

use aiq_evidence::official::Ground;
use aiq_evidence::{AtPath, SPEED_FILE, Time, durable, json};
use aiq_runner::speed::has_trials;
use miette::Result;

use crate::lock::Lock;
use crate::steps::{Halt, Step};
use crate::{Phase, Status, Track, Wake};

const RECEIPT_FILE: &str = "speed-receipt.json";

pub fn advance_all(wake: &Wake) -> Result<()> {
    let (state, due) = (&wake.project.state, wake.slot());
    if wake.project.speed.is_none() {
        return Ok(());
    }
    let Some(lock) = Lock::take(state, Track::Speed)? else { return Ok(()) };
    Status::forget_early_misses(state, Track::Speed, |slot| wake.calendar.next(slot).start())?;
    let current = Status::read(state, due, Track::Speed)?.unwrap_or(Status::new(due, Track::Speed));
    let backlog = Status::backlog(state, Track::Speed, &wake.calendar, due)?;
    for mut status in backlog.into_iter().chain([current]).filter(|status| !status.state.is_final()) {
        if let Err(halt) = advance(wake, &lock, &mut status) {
            let phase = match halt.ground {
                Some(Ground::Conflict) => Phase::Unpublished,
                _ if status.slot.folder(state.folder()).join(SPEED_FILE).exists() => Phase::Signed,
                _ => Phase::Stopped,
            };
            status.set(state, phase, Some(halt.reason))?;
        }
    }
    Ok(())
}

fn advance(wake: &Wake, lock: &Lock, status: &mut Status) -> Result<(), Halt> {
    let (state, slot) = (&wake.project.state, status.slot);
    if wake.calendar.has_ended(slot, Time::now()) && !has_trials(state, slot) {
        return Ok(status.set(state, Phase::Missed, status.reason.clone())?);
    }
    let arguments = [format!("--slot={slot}")];
    status.set(state, Phase::Running, None)?;
    wake.take(Step::ObserveSpeed, &arguments, lock)?;
    let receipt = wake.take(Step::SubmitSpeed, &arguments, lock)?;
    let file = slot.folder(state.folder()).join(RECEIPT_FILE);
    durable::write(&file, json::pretty(&receipt).as_bytes()).at(&file)?;
    Ok(status.set(state, Phase::Published, None)?)
}
