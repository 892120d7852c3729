//! The journal's records, and the run that they add up to.

use std::collections::{HashMap, HashSet};

use aiq_evidence::json::Version;
use aiq_evidence::official::Permit;
use aiq_evidence::{
    Attempt, Bank, Cell, CellKey, ConfigId, Executable, Judgement, Limits, Plan, Preflight, Prices, Run,
    RunId, Status, Time,
};
use serde::{Deserialize, Serialize};

/// What an attempt is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Preflight(ConfigId),
    Cell(CellKey),
}

impl Job {
    pub fn config(&self) -> &ConfigId {
        match self {
            Self::Preflight(config) | Self::Cell(CellKey { config, .. }) => config,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Beginning {
    pub version: Version<1>,
    pub id: RunId,
    pub started_at: Time,
    pub plan: Plan,
    pub permit: Option<Permit>,
    pub prices: Prices,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Record {
    Begun(Box<Beginning>),
    /// A runner took the run up.
    Opened {
        runner: Executable,
        limits: Limits,
        bank: Option<Bank>,
    },
    /// An adaptive run picked its next cell.
    Chosen(CellKey),
    /// Written before the agent starts.
    Started {
        job: Job,
        at: Time,
    },
    /// Written after the attempt's artifacts are durable, and before it is evaluated.
    Ended {
        job: Job,
        attempt: Box<Attempt>,
    },
    Judged {
        key: CellKey,
        judgement: Judgement,
    },
    Preflighted {
        config: ConfigId,
        refusal: Option<String>,
    },
}

pub struct Ledger {
    run: Run,
    positions: HashMap<CellKey, usize>,
    /// Configurations whose preflight has no verdict yet.
    untested: HashSet<ConfigId>,
    /// Attempts that began since the run was last opened and have not ended.
    in_flight: HashSet<Job>,
    halt: Option<String>,
}

impl Ledger {
    pub fn new(Beginning { version, id, started_at, plan, permit, prices }: Beginning) -> Self {
        let tested = plan.configs.iter().filter(|config| config.preflight).map(|config| config.id.clone());
        let untested = tested.clone().collect();
        let preflights =
            tested.map(|config| Preflight { config, refusal: None, attempts: Vec::new() }).collect();
        let cells: Vec<Cell> = plan.cells().take_while(|_| plan.adaptive.is_none()).map(Cell::new).collect();
        let positions = cells.iter().map(|cell| cell.key.clone()).zip(0..).collect();
        let run = Run {
            version,
            id,
            started_at,
            finished_at: None,
            plan,
            permit,
            runners: Vec::new(),
            limits: Vec::new(),
            prices,
            bank: None,
            preflights,
            cells,
            aggregates: Vec::new(),
            shards: Vec::new(),
        };
        Self { run, positions, untested, in_flight: HashSet::new(), halt: None }
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The run as a reader sees it. With no runner at work, what was in flight was interrupted.
    pub fn into_run(mut self, is_running: bool) -> Run {
        if !is_running {
            self.interrupt();
        }
        self.run
    }

    pub fn cell(&self, key: &CellKey) -> &Cell {
        &self.run.cells[self.positions[key]]
    }

    pub fn is_untested(&self, config: &ConfigId) -> bool {
        self.untested.contains(config) && self.halt.is_none()
    }

    pub fn attempts(&self, job: &Job) -> &[Attempt] {
        match job {
            Job::Cell(key) => &self.cell(key).attempts,
            Job::Preflight(config) => {
                self.run.preflights.iter().find(|it| it.config == *config).map_or(&[], |it| &it.attempts)
            }
        }
    }

    pub fn apply(&mut self, record: Record) -> Result<(), String> {
        match record {
            Record::Begun(_) => return Err("it holds a second plan".into()),
            Record::Opened { runner, limits, bank } => {
                add_once(&mut self.run.runners, runner);
                add_once(&mut self.run.limits, limits);
                self.run.bank = bank;
                self.interrupt();
            }
            Record::Chosen(key) => {
                self.positions.insert(key.clone(), self.run.cells.len());
                self.run.cells.push(Cell::new(key));
                self.settle(self.run.cells.len() - 1);
            }
            Record::Started { job, at } => {
                self.attempts_mut(&job)?.push(Attempt::interrupted(at));
                self.in_flight.insert(job);
            }
            Record::Ended { job, attempt } => {
                *self.attempts_mut(&job)?.last_mut().ok_or("an attempt ends that never began")? = *attempt;
                self.in_flight.remove(&job);
                if let Job::Cell(key) = &job {
                    self.settle(self.position(key)?);
                }
            }
            Record::Judged { key, judgement } => {
                let position = self.position(&key)?;
                self.run.cells[position].judgement = Some(judgement);
                self.settle(position);
            }
            Record::Preflighted { config, refusal } => {
                self.preflight_mut(&config)?.refusal = refusal;
                self.untested.remove(&config);
                self.settle_all();
            }
        }
        Ok(())
    }

    fn interrupt(&mut self) {
        self.in_flight.clear();
        self.settle_all();
    }

    /// No cell is in flight here unless the run is a practice run, which never halts.
    fn settle_all(&mut self) {
        self.halt = self.run.halt();
        (0..self.run.cells.len()).for_each(|position| self.settle(position));
    }

    fn settle(&mut self, position: usize) {
        let settled = self.run.status(&self.run.cells[position], self.halt.as_deref());
        let cell = &mut self.run.cells[position];
        let is_at_work = self.in_flight.contains(&Job::Cell(cell.key.clone()));
        (cell.status, cell.reason) = if is_at_work { (Status::Pending, None) } else { settled };
    }

    fn position(&self, key: &CellKey) -> Result<usize, String> {
        self.positions.get(key).copied().ok_or_else(|| format!("{key} is not in the plan"))
    }

    fn preflight_mut(&mut self, config: &ConfigId) -> Result<&mut Preflight, String> {
        let found = self.run.preflights.iter_mut().find(|preflight| preflight.config == *config);
        found.ok_or_else(|| format!("{config} has no preflight in the plan"))
    }

    fn attempts_mut(&mut self, job: &Job) -> Result<&mut Vec<Attempt>, String> {
        match job {
            Job::Preflight(config) => Ok(&mut self.preflight_mut(config)?.attempts),
            Job::Cell(key) => self.position(key).map(|position| &mut self.run.cells[position].attempts),
        }
    }
}

pub fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
