//! One start of the observer.

use std::ffi::OsStr;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::{fs, thread};

use aiq_evidence::{AtPath, SlotId, Time, durable};
use aiq_runner::Project;
use miette::{IntoDiagnostic, Result, ensure};
use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::alerts::{self, Alert};
use crate::calendar::Calendar;
use crate::lock::Lock;
use crate::release::Pin;
use crate::steps::{Halt, Step, Steps};
use crate::{Options, Settings, Status, Track, score, speed};

/// Names the last of the timer's wakes that was taken.
const TIMER_FILE: &str = "last-timed-wake";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Due,
    /// The due slot, if one of its two wake times has come since the last such wake. A timer that knows only local
    /// time can therefore fire as often as it likes.
    Timed,
    Named(SlotId),
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("due") {
            return Ok(Self::Due);
        }
        text.parse().map(Self::Named).map_err(|error| format!("{error}, or `due`"))
    }
}

/// What a wake made of a slot's score track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Nothing is left for the observer to do.
    Done,
    Refused,
    Failed,
    /// The run has just finished with lost cells.
    Withheld,
    Pending,
}

pub struct Woke {
    pub slot: SlotId,
    /// Whether another scheduled run held the lock, so that this one started nothing.
    pub was_locked: bool,
    pub ending: Ending,
    pub score: Option<Status>,
    pub speed: Option<Status>,
    /// Those that this wake raised.
    pub alerts: Vec<Alert>,
}

pub struct Wake<'a> {
    pub(crate) project: Project,
    pub(crate) settings: Settings,
    pub(crate) calendar: Calendar,
    pub(crate) options: Options,
    pub(crate) say: &'a (dyn Fn(&str) + Sync),
    target: Target,
    steps: OnceLock<Result<Steps, Halt>>,
    is_stopping: Arc<AtomicBool>,
}

impl<'a> Wake<'a> {
    /// `project` may lack its configurations, so that a mistake in one still leads to an alert.
    pub fn new(
        project: Project,
        settings: Settings,
        target: Target,
        options: Options,
        say: &'a (dyn Fn(&str) + Sync),
    ) -> Result<Self> {
        let calendar = Calendar::of(&project)?;
        if let Target::Named(slot) = target {
            let (help, due) = ("aiq status shows the schedule", calendar.due(Time::now()));
            let is_known = calendar.due(slot.start()) == slot || slot.folder(project.state.folder()).exists();
            ensure!(is_known, help = help, "no slot begins at {}", slot.start());
            ensure!(slot <= due, help = help, "the slot {slot} has not begun; the current one is {due}");
        }
        Ok(Self {
            project,
            settings,
            calendar,
            options,
            say,
            target,
            steps: OnceLock::new(),
            is_stopping: Arc::default(),
        })
    }

    /// The newest slot that this wake may work on, as of now.
    pub fn slot(&self) -> SlotId {
        if let Target::Named(slot) = self.target { slot } else { self.calendar.due(Time::now()) }
    }

    pub fn run(self) -> Result<Woke> {
        let state = &self.project.state;
        state.create()?;
        let lock = Lock::take(state, Track::Score)?;
        let (was_locked, mut slot, mut ending, mut raised) =
            (lock.is_none(), self.slot(), Ending::Done, Vec::new());
        if let Some(lock) = lock
            && self.is_awaited()?
        {
            for signal in [SIGINT, SIGTERM] {
                signal_hook::flag::register(signal, self.is_stopping.clone()).into_diagnostic()?;
            }
            Pin::sweep(&state.folder().join(SlotId::FOLDER));
            (slot, ending, raised) = thread::scope(|scope| {
                scope.spawn(|| self.apart("speed", speed::advance_all(&self)));
                let scored = score::advance_all(&self, &lock);
                let raised = self.apart("alerts", alerts::update(&self)).unwrap_or_default();
                drop(lock);
                scored.map(|(slot, ending)| (slot, ending, raised))
            })?;
            self.apart("alerts", alerts::write_files(&self));
        }
        let score = Status::read(state, slot, Track::Score)?;
        let speed = Status::read(state, slot, Track::Speed).ok().flatten();
        Ok(Woke { slot, was_locked, ending, score, speed, alerts: raised })
    }

    pub(crate) fn take(
        &self,
        step: Step,
        arguments: &[impl AsRef<OsStr>],
        lock: &Lock,
    ) -> Result<Value, Halt> {
        let prepare = || Steps::prepare(&self.settings, self.options.class).map_err(Halt::from);
        let steps = self.steps.get_or_init(prepare).as_ref().map_err(Halt::clone)?;
        if self.is_stopping.load(Ordering::Relaxed) {
            return Err(Halt::later("the wake was interrupted"));
        }
        steps.take(step, arguments, lock)
    }

    /// Reports a failure that must not touch the score track.
    fn apart<T>(&self, what: &str, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| (self.say)(&format!("warning: {what}: {error:#}"))).ok()
    }

    fn is_awaited(&self) -> Result<bool> {
        if self.target != Target::Timed {
            return Ok(true);
        }
        let file = self.project.state.folder().join(SlotId::FOLDER).join(TIMER_FILE);
        let latest = self.calendar.latest_wake(Time::now()).to_string();
        if fs::read_to_string(&file).is_ok_and(|taken| taken == latest) {
            return Ok(false);
        }
        durable::write(&file, latest.as_bytes()).at(&file).map(|()| true)
    }
}
