//! The run loop. One thread decides what starts next; each job runs on a thread of its own and reports back.

mod event;
mod pacing;
mod queue;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use aiq_evidence::{Attempt, CellKey, ConfigId, Outcome, Pause, Shard, Status, TaskId, Time};
use miette::{Report, Result, miette};

pub use self::event::{Event, Hold, Progress};
use self::pacing::Pacing;
use self::queue::Queue;
use crate::ledger::{Job, Record};
use crate::worker::{Turn, Worker};

/// How soon the loop notices Ctrl-C or the end of a pause.
const TICK: Duration = Duration::from_millis(100);
/// The first pause, where the provider names no reset time. Without `--wait`, only a long run outlasts it.
const BACK_OFF: Duration = Duration::from_secs(60);
const BACK_OFF_WHEN_WAITING: Duration = Duration::from_secs(2);

/// How one invocation works. None of it is part of the plan.
#[derive(Clone, Debug)]
pub struct Control {
    pub jobs: u32,
    /// Sleep through pauses instead of returning.
    pub wait: bool,
    pub max_cost_usd: Option<f64>,
    /// Once set, cells at work finish and no more begin.
    pub drain: Arc<AtomicBool>,
}

/// How far one dispatch goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Preflights,
    Cells,
}

pub(crate) struct Dispatcher<'a> {
    worker: Worker<'a>,
    control: &'a Control,
    observe: &'a mut dyn FnMut(Event),
    queue: Queue,
    pacing: Pacing,
    progress: Progress,
    /// Why nothing more is bought.
    stop: Option<Hold>,
    failure: Option<Report>,
    /// Tasks whose checks cannot run now, with the reason.
    faults: HashMap<TaskId, String>,
    /// Tasks that are not bought, because a program that their checks need is missing.
    unbuyable: Vec<TaskId>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(
        worker: Worker<'a>,
        reach: Reach,
        control: &'a Control,
        observe: &'a mut dyn FnMut(Event),
    ) -> Self {
        let plan = &worker.planned.plan;
        let lacking = |id: &TaskId| {
            Some((id.clone(), format!("it needs {}", worker.planned.task(id).lacks(worker.sandbox)?)))
        };
        let faults: HashMap<TaskId, String> =
            plan.tasks.iter().filter_map(|task| lacking(&task.id)).collect();
        let ledger = worker.journal.ledger();
        Self {
            queue: Queue::new(&ledger, |key| reach == Reach::Cells && !faults.contains_key(&key.task)),
            pacing: Pacing::new(plan, if control.wait { BACK_OFF_WHEN_WAITING } else { BACK_OFF }),
            progress: Progress::of(ledger.run()),
            unbuyable: faults.keys().cloned().collect(),
            faults,
            stop: None,
            failure: None,
            worker,
            control,
            observe,
        }
    }

    /// Works until nothing can proceed, and says what holds up any cells that are left.
    pub fn run(mut self) -> Result<Vec<Hold>> {
        let plan = &self.worker.planned.plan;
        for config in &plan.configs {
            (1..=plan.repeats).try_for_each(|repeat| self.choose(&config.id, repeat))?;
        }
        let (reports, inbox) = mpsc::channel();
        thread::scope(|scope| {
            loop {
                while let Some(job) = self.next() {
                    let (worker, reports) = (self.worker, reports.clone());
                    self.progress.at_work += 1;
                    self.pacing.began(job.config());
                    scope.spawn(move || {
                        let turn = catch_unwind(AssertUnwindSafe(|| worker.work(&job)));
                        let _ =
                            reports.send((job, turn.unwrap_or_else(|_| Err(miette!("a worker panicked")))));
                    });
                }
                (self.observe)(Event::Progress(&self.progress));
                if self.progress.at_work == 0 && !self.should_wait() {
                    return;
                }
                if let Ok((job, turn)) = inbox.recv_timeout(TICK) {
                    self.progress.at_work -= 1;
                    self.pacing.ended(job.config());
                    if let Err(error) = turn.and_then(|turn| self.absorb(job, turn)) {
                        self.failure.get_or_insert(error);
                    }
                }
            }
        });
        self.failure.take().map_or_else(|| Ok(self.holds()), Err)
    }

    fn next(&mut self) -> Option<Job> {
        if self.control.drain.load(Ordering::Relaxed) {
            self.halt(Hold::Interrupted);
            return None;
        }
        if self.failure.is_some() || self.progress.at_work >= self.control.jobs as usize {
            return None;
        }
        // Each shard may spend its share of the cap.
        let shards = self.worker.planned.plan.shard.map_or(1, Shard::count);
        let spent = self.progress.cost.unwrap_or_default().high_usd() * f64::from(shards);
        if let Some(cap_usd) = self.control.max_cost_usd.filter(|&cap| spent >= cap)
            && self.queue.waiting().next().is_some()
        {
            self.halt(Hold::SpendingCap { cap_usd });
        }
        let now = Time::now();
        let is_open = |config: &ConfigId| self.stop.is_none() && self.pacing.is_open(config, now);
        self.queue.next_answer().or_else(|| self.queue.next_purchase(is_open))
    }

    fn should_wait(&self) -> bool {
        self.control.wait
            && self.stop.is_none()
            && self.failure.is_none()
            && self.queue.waiting().next().is_some()
    }

    fn halt(&mut self, hold: Hold) {
        if self.stop.is_none() {
            (self.observe)(Event::Held(self.stop.insert(hold)));
        }
    }

    fn absorb(&mut self, job: Job, turn: Turn) -> Result<()> {
        if let Some(attempt) = &turn.attempt {
            self.progress.spend(attempt);
            self.pace(job.config(), attempt);
        }
        let ledger = self.worker.journal.ledger();
        match &job {
            Job::Preflight(config) if ledger.is_untested(config) => self.queue.push(job),
            Job::Preflight(config) => {
                self.queue.preflighted(config, &ledger);
                self.progress.recount(ledger.run());
                (self.observe)(Event::Preflighted { config, refusal: ledger.run().refusal(config) });
                drop(ledger);
                (1..=self.worker.planned.plan.repeats).try_for_each(|repeat| self.choose(config, repeat))?;
            }
            Job::Cell(key) => {
                // A copy, so that a slow terminal never keeps workers from the journal.
                let cell = ledger.cell(key).clone();
                drop(ledger);
                if let Some(fault) = turn.evaluator_fault {
                    self.faults.insert(key.task.clone(), fault);
                } else if cell.status == Status::Pending {
                    self.queue.push(job);
                } else {
                    self.progress.settle(&cell);
                    (self.observe)(Event::Settled(&cell));
                    self.choose(&key.config, key.repeat)?;
                }
            }
        }
        Ok(())
    }

    fn pace(&mut self, config: &ConfigId, attempt: &Attempt) {
        let Outcome::Paused { cause, until, message } = attempt.outcome.clone() else {
            return self.pacing.served(config, attempt.started_at);
        };
        match cause {
            Pause::Credentials => self.halt(Hold::Credentials { config: config.clone(), message }),
            Pause::NoCredit => self.halt(Hold::NoCredit { config: config.clone(), message }),
            _ => {
                if let Some(hold) = self.pacing.refused(config, attempt.started_at, until, &message) {
                    (self.observe)(Event::Held(&hold));
                }
            }
        }
    }

    /// In an adaptive run, picks a configuration's next cell once its earlier ones are settled.
    fn choose(&mut self, config: &ConfigId, repeat: u32) -> Result<()> {
        let journal = self.worker.journal;
        let next = || {
            let ledger = self.worker.planned.plan.adaptive.map(|_| journal.ledger())?;
            aiq_measure::task_after(ledger.run(), &ledger.run().series(config, repeat))
        };
        while let Some(task) = next() {
            let key = CellKey { config: config.clone(), task, repeat };
            journal.append(Record::Chosen(key.clone()))?;
            if journal.ledger().cell(&key).status != Status::Pending {
                self.progress.unscored += 1;
            } else if !self.unbuyable.contains(&key.task) {
                self.queue.push(Job::Cell(key));
            }
        }
        Ok(())
    }

    fn holds(self) -> Vec<Hold> {
        let mut holds: Vec<Hold> = self.stop.into_iter().collect();
        for hold in self.queue.waiting().filter_map(|config| self.pacing.hold(config)) {
            if !holds.contains(&hold) {
                holds.push(hold);
            }
        }
        let mut faults: Vec<_> = self.faults.into_iter().collect();
        faults.sort();
        holds.extend(faults.into_iter().map(|(task, message)| Hold::Evaluator { task, message }));
        holds
    }
}
