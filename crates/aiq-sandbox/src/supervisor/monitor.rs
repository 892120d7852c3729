//! Holds a running step to its safety boundaries and its budget.

use std::path::Path;
use std::time::{Duration, Instant};

use aiq_evidence::{Boundary, Limits};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::process::Pid;

use super::kernel;
use super::meter::Meter;
use super::process_tree::ProcessTree;
use super::protocol::{Launcher, StepRequest};
use super::sample::{Activity, Sample};
use crate::folder_tree;
use crate::survey::Size;
use crate::{End, MemoryCount, Resource, Usage, disk};

/// A look at the processes costs more than a short step, which should end before the first.
const PERIOD: Duration = Duration::from_secs(1);
/// Between the cheap looks, which catch what can happen fast: processes that multiply, and a disk that fills.
const GLANCE: Duration = Duration::from_millis(200);
/// A supervisor that wakes this much too late was suspended, and so was its step.
const SUSPENDED: Duration = Duration::from_secs(1);

/// A repeated look that takes at most a twentieth of the time, however many processes or files there are.
struct PeriodicCheck {
    due: Instant,
    period: Duration,
}

impl PeriodicCheck {
    fn every(period: Duration) -> Self {
        Self { due: Instant::now() + period, period }
    }

    fn when_due<T>(&mut self, look: impl FnOnce() -> T) -> Option<T> {
        if Instant::now() < self.due {
            return None;
        }
        // Its own CPU time, not the clock: a busy machine must not make the looks rarer.
        let before = spent(UsageWho::RUSAGE_SELF).0;
        let seen = look();
        self.due =
            Instant::now() + self.period.max(20 * spent(UsageWho::RUSAGE_SELF).0.saturating_sub(before));
        Some(seen)
    }
}

pub struct LimitMonitor<'a> {
    request: &'a StepRequest,
    glance: PeriodicCheck,
    processes: PeriodicCheck,
    disk: PeriodicCheck,
    meter: Meter,
    /// When the supervisor last woke, and for how long it has been awake or idle since it last took samples.
    woke: Instant,
    interval: Duration,
    /// The machine's, when it last took samples.
    threads: u64,
    /// The step's own time when it last printed. Null if that was since the last samples.
    heard: Option<Duration>,
    printed: u64,
    before: (Duration, u64),
    pub usage: Usage,
}

impl<'a> LimitMonitor<'a> {
    pub fn new(request: &'a StepRequest) -> Self {
        Self {
            request,
            glance: PeriodicCheck::every(GLANCE),
            processes: PeriodicCheck::every(PERIOD),
            disk: PeriodicCheck::every(PERIOD),
            meter: Meter::default(),
            woke: Instant::now(),
            interval: Duration::ZERO,
            threads: 0,
            heard: Some(Duration::ZERO),
            printed: 0,
            before: spent(UsageWho::RUSAGE_CHILDREN),
            usage: Usage::default(),
        }
    }

    /// How long the supervisor may sleep.
    pub fn timeout(&self) -> Duration {
        self.glance.due.min(self.processes.due).saturating_duration_since(Instant::now())
    }

    /// Why the step must stop now, if it must.
    pub fn look(&mut self, leader: Pid, printed: u64) -> Option<End> {
        let request = self.request;
        let away = std::mem::replace(&mut self.woke, Instant::now()).elapsed();
        self.interval += if away > GLANCE + SUSPENDED { GLANCE } else { away };
        if printed > self.printed {
            (self.printed, self.heard) = (printed, None);
        }
        let glance = || (kernel::thread_count(), disk::is_full(Path::new(&request.room)));
        if let Some((threads, is_full)) = self.glance.when_due(glance) {
            self.usage.met_full_disk |= is_full;
            if threads.saturating_sub(self.threads) > request.limits.processes {
                self.threads = threads;
                self.processes.due = Instant::now();
            }
        }
        match self.processes.when_due(|| take_samples(request)) {
            Some(None) => return Some(End::Crossed(Boundary::Processes)),
            Some(Some(reading)) => self.absorb(leader, reading),
            None => {}
        }
        self.excess().or_else(|| self.disk.when_due(|| disk_boundary(request))?.map(End::Crossed))
    }

    /// The same judgement on the kernel's totals, once every process has been reaped.
    pub fn conclude(&mut self, printed: u64) -> Option<End> {
        let (cpu, peak) = spent(UsageWho::RUSAGE_CHILDREN);
        self.printed = printed;
        self.usage.cpu = self.usage.cpu.max(cpu.saturating_sub(self.before.0));
        if peak > self.before.1 {
            self.usage.peak_memory = self.usage.peak_memory.max(peak);
        }
        self.usage.met_full_disk |= disk::is_full(Path::new(&self.request.room));
        self.excess()
    }

    fn absorb(&mut self, leader: Pid, Reading { samples, activity, memory }: Reading) {
        // No process in the sandbox can stop bubblewrap itself, so somebody has suspended the step.
        let is_suspended = self.request.launcher == Launcher::Bubblewrap
            && samples.iter().any(|sample| sample.pid == leader && sample.activity == Activity::Stopped);
        let interval = std::mem::take(&mut self.interval);
        let reaped = spent(UsageWho::RUSAGE_CHILDREN).0.saturating_sub(self.before.0);
        self.meter.add(&samples, activity, reaped, if is_suspended { Duration::ZERO } else { interval });
        self.heard.get_or_insert(self.meter.elapsed);
        self.threads = kernel::thread_count();
        self.usage.cpu = self.meter.cpu;
        self.usage.waited = self.meter.waited;
        self.usage.peak_memory = self.usage.peak_memory.max(memory);
    }

    fn excess(&self) -> Option<End> {
        let StepRequest { limits, budget, .. } = self.request;
        let Usage { cpu, waited, peak_memory, .. } = self.usage;
        let silent = self.heard.map_or(Duration::ZERO, |heard| self.meter.elapsed - heard);
        // Time that the budget grants may be spent in silence.
        let budgeted =
            budget.wait.map_or(Duration::ZERO, |wait| wait.saturating_add(budget.cpu.unwrap_or_default()));
        if budget.cpu.is_some_and(|allowed| cpu > allowed) {
            Some(End::OverBudget(Resource::Cpu))
        } else if budget.memory_mb.is_some_and(|megabytes| peak_memory > Limits::bytes(megabytes)) {
            Some(End::OverBudget(Resource::Memory))
        } else if budget.wait.is_some_and(|allowed| waited > allowed) {
            Some(End::OverBudget(Resource::Wait))
        } else if peak_memory > Limits::bytes(limits.memory_mb) {
            Some(End::Crossed(Boundary::Memory))
        } else if silent.saturating_sub(budgeted) > Duration::from_secs(limits.silence_seconds) {
            Some(End::Crossed(Boundary::Silence))
        } else {
            (self.printed > Limits::bytes(limits.output_mb)).then_some(End::Crossed(Boundary::Output))
        }
    }
}

/// A step at one moment.
struct Reading {
    samples: Vec<Sample>,
    activity: Activity,
    memory: u64,
}

/// `None` if there are too many processes.
fn take_samples(request: &StepRequest) -> Option<Reading> {
    let take = || {
        let members = ProcessTree::of(rustix::process::getpid()).members();
        (members.len() as u64 <= request.limits.processes).then(|| kernel::samples(&members))
    };
    let samples = take()?;
    let mut activity = samples.iter().map(|sample| sample.activity).max().unwrap_or(Activity::Runnable);
    // Short-lived children can slip between the listing and the samples, and leave only their sleeping parent.
    if activity <= Activity::Stopped
        && request.budget.wait.is_some()
        && !take()?.iter().all(|it| samples.contains(it))
    {
        activity = Activity::Runnable;
    }
    let memory = match request.budget.memory_count {
        MemoryCount::Resident => samples.iter().map(|sample| sample.resident_bytes).sum(),
        MemoryCount::Distinct => {
            let allowed =
                Limits::bytes(request.budget.memory_mb.unwrap_or(u64::MAX).min(request.limits.memory_mb));
            let memory = kernel::distinct_memory(&samples);
            // The shares of a page grow as its holders end, so one pass can count it more than once.
            if memory > allowed { memory.min(kernel::distinct_memory(&samples)) } else { memory }
        }
    };
    Some(Reading { samples, activity, memory })
}

/// CPU time, and the largest resident size in bytes.
fn spent(who: UsageWho) -> (Duration, u64) {
    let usage = getrusage(who).expect("the arguments are valid");
    let microseconds = (usage.user_time() + usage.system_time()).num_microseconds().unsigned_abs();
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    (Duration::from_micros(microseconds), usage.max_rss().unsigned_abs() * unit)
}

fn disk_boundary(request: &StepRequest) -> Option<Boundary> {
    request.watched.iter().find_map(|folder| {
        let mut size = Size::default();
        let mut folders = vec![(std::path::PathBuf::from(folder), 1)];
        while let Some((folder, depth)) = folders.pop() {
            for path in folder_tree::list_unnoticed(&folder) {
                let Ok(metadata) = path.symlink_metadata() else { continue };
                if let Some(boundary) = size.add(&metadata, request.limits) {
                    return Some(boundary);
                }
                folders.extend((metadata.is_dir() && depth < Limits::DEPTH).then_some((path, depth + 1)));
            }
        }
        None
    })
}
