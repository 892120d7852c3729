//! What the dispatcher tells whoever shows its progress.

use std::fmt;
use std::ops::Add;
use std::time::{Duration, Instant};

use aiq_evidence::{Attempt, Cell, CellStatus, ConfigId, Cost, Run, Time, Tokens};
use serde::{Deserialize, Serialize};

pub enum RunEvent<'a> {
    Progress(&'a Progress),
    /// A cell has its final status.
    Settled(&'a Cell),
    Preflighted {
        config: &'a ConfigId,
        refusal: Option<&'a String>,
    },
    Held(&'a HoldReason),
}

/// Why pending cells are not being worked on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HoldReason {
    /// `until` is the reset time, where the provider named one.
    Paused {
        model: String,
        until: Option<Time>,
        message: String,
    },
    Credentials {
        config: ConfigId,
        message: String,
    },
    NoCredit {
        config: ConfigId,
        message: String,
    },
    SpendingCap {
        cap_usd: f64,
    },
    Evaluator {
        task: aiq_evidence::TaskId,
        message: String,
    },
    /// The agent could not be started, or the machine spoilt its work.
    Machine {
        config: ConfigId,
        message: String,
    },
    Interrupted,
}

impl HoldReason {
    /// The earliest reset time that a provider named.
    pub fn retry_at(holds: &[Self]) -> Option<Time> {
        holds
            .iter()
            .filter_map(|hold| if let Self::Paused { until, .. } = hold { *until } else { None })
            .min()
    }
}

impl fmt::Display for HoldReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Paused { model, until: Some(until), message } => {
                write!(f, "{model} is paused until {until}: {message}")
            }
            Self::Paused { model, until: None, message } => write!(f, "{model} is paused: {message}"),
            Self::Credentials { config, message } => {
                write!(f, "{config} was refused its credentials: {message}")
            }
            Self::NoCredit { config, message } => write!(f, "{config} has no credit left: {message}"),
            Self::SpendingCap { cap_usd } => {
                write!(
                    f,
                    "the spending cap of ${cap_usd} is reached; raise max_cost_usd or --max-cost to go on"
                )
            }
            Self::Evaluator { task, message } => write!(f, "{task} cannot be evaluated now: {message}"),
            Self::Machine { config, message } => {
                write!(f, "{config} cannot run on this machine now: {message}")
            }
            Self::Interrupted => f.write_str("interrupted: cells at work finish, and no more begin"),
        }
    }
}

/// The whole run so far, earlier invocations included.
#[derive(Clone, Debug)]
pub struct Progress {
    /// In a run that goes on until decided, the cells chosen so far.
    pub total: usize,
    pub is_open_ended: bool,
    pub scored: usize,
    /// Invalid, missing and unsupported cells.
    pub unscored: usize,
    pub at_work: usize,
    pub tokens: Option<Tokens>,
    /// Of the attempts that have a price.
    pub cost: Option<Cost>,
    began: Instant,
    worked: usize,
}

impl Progress {
    pub(super) fn of(run: &Run) -> Self {
        let total = run.size();
        let began = Instant::now();
        let is_open_ended = run.plan.until_decided.is_some();
        let mut progress = Self {
            total,
            is_open_ended,
            scored: 0,
            unscored: 0,
            at_work: 0,
            tokens: None,
            cost: None,
            began,
            worked: 0,
        };
        progress.recount(run);
        run.attempts().for_each(|(_, attempt)| progress.spend(attempt));
        progress
    }

    pub fn done(&self) -> usize {
        self.scored + self.unscored
    }

    /// At the pace of this invocation.
    pub fn time_left(&self) -> Option<Duration> {
        let left = self.total.saturating_sub(self.done());
        (self.worked > 0 && !self.is_open_ended)
            .then(|| self.began.elapsed().mul_f64(left as f64 / self.worked as f64))
    }

    pub(super) fn recount(&mut self, run: &Run) {
        self.scored = run.count(CellStatus::Scored);
        self.unscored = run.cells.len() - self.scored - run.count(CellStatus::Pending);
    }

    pub(super) fn settle(&mut self, cell: &Cell) {
        self.worked += 1;
        *if cell.status == CellStatus::Scored { &mut self.scored } else { &mut self.unscored } += 1;
    }

    pub(super) fn spend(&mut self, attempt: &Attempt) {
        self.tokens = self.tokens.into_iter().chain(attempt.effort.tokens).reduce(Add::add);
        self.cost = self.cost.into_iter().chain(attempt.effort.cost).reduce(Add::add);
    }
}
