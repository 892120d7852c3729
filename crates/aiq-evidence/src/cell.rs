use std::fmt;
use std::ops::Add;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Attempt, AttemptOutcome, Boundary, Class, ConfigId, Cost, Digest, Evaluation, Fraction, TaskId,
    Tokens,
};

/// One configuration on one task.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CellKey {
    pub config: ConfigId,
    pub task: TaskId,
    /// Counted from 1.
    pub repeat: u32,
}

impl fmt::Display for CellKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.config, self.task)?;
        if self.repeat > 1 {
            write!(f, " (repeat {})", self.repeat)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CellStatus {
    Scored,
    /// The provider, runtime or harness failed, or a safety boundary was crossed.
    Invalid,
    /// Running the command again continues this cell.
    Pending,
    /// The run ended without buying this cell.
    Missing,
    /// The configuration cannot take this task.
    Unsupported,
}

/// What the evaluator made of an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Judgement {
    Graded(Evaluation),
    /// The task has a `tools` check and the agent reported no tool calls.
    NoToolEvidence,
    /// A check crossed a safety boundary.
    Stopped(Boundary),
    /// No score can be given for the stored answer.
    Ungraded {
        cause: Ungradable,
        reason: String,
    },
    /// A replay gave another score than the signed one. Readers put this in the signed judgement's place.
    Disputed {
        signed: Fraction,
        replayed: Fraction,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ungradable {
    /// The checks could not run here. Another try may succeed.
    Machine,
    /// A reward check printed no reward, and nothing shows that the answer is to blame.
    NoReward,
    /// The answer held a credential, and is not the same without it.
    Credential,
    /// The checks may need files that the task left unstored when the answer was given.
    Unstored,
}

impl Judgement {
    /// Whether the answer should be graded again by the same checks.
    pub fn is_provisional(&self) -> bool {
        matches!(self, Self::Ungraded { cause: Ungradable::Machine, .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cell {
    pub key: CellKey,
    pub status: CellStatus,
    pub reason: Option<String>,
    pub attempts: Vec<Attempt>,
    pub judgement: Option<Judgement>,
}

impl Cell {
    /// How many attempts that end as [`AttemptOutcome::Empty`] make a cell invalid.
    pub const EMPTY_ATTEMPTS: usize = 3;

    pub fn new(key: CellKey) -> Self {
        Self { key, status: CellStatus::Pending, reason: None, attempts: Vec::new(), judgement: None }
    }

    /// The status and reason that follow from the attempts and the judgement.
    pub fn settle(
        attempts: &[Attempt],
        judgement: Option<&Judgement>,
        class: Class,
    ) -> (CellStatus, Option<String>) {
        let Some(last) = attempts.last() else { return (CellStatus::Pending, None) };
        let status = match &last.outcome {
            AttemptOutcome::Answered | AttemptOutcome::CutShort { .. } => {
                return judged(&last.outcome, judgement);
            }
            AttemptOutcome::Empty => {
                let empty =
                    attempts.iter().filter(|attempt| attempt.outcome == AttemptOutcome::Empty).count();
                if empty < Self::EMPTY_ATTEMPTS { CellStatus::Pending } else { CellStatus::Invalid }
            }
            AttemptOutcome::Interrupted | AttemptOutcome::Spoilt { .. } => {
                if class.is_strict() {
                    CellStatus::Invalid
                } else {
                    CellStatus::Pending
                }
            }
            AttemptOutcome::Paused { .. } | AttemptOutcome::NotStarted { .. } => CellStatus::Pending,
            AttemptOutcome::Unsupported { .. } => CellStatus::Unsupported,
            AttemptOutcome::Failed { .. } | AttemptOutcome::Stopped { .. } => CellStatus::Invalid,
        };
        (status, Some(last.outcome.to_string()))
    }

    pub fn evaluation(&self) -> Option<&Evaluation> {
        match &self.judgement {
            Some(Judgement::Graded(evaluation)) => Some(evaluation),
            _ => None,
        }
    }

    pub fn score(&self) -> Option<Fraction> {
        self.evaluation().map(|evaluation| evaluation.score)
    }

    /// The answer that was bought. Only the last attempt can hold one.
    pub fn answer(&self) -> Option<Answer> {
        self.attempts.last()?.answer
    }

    /// The changes that the last attempt made to the workspace, whether or not they are graded.
    pub fn workspace(&self) -> Option<Digest> {
        self.answer().map(|answer| answer.workspace).or(self.attempts.last()?.left)
    }

    /// Agent time over the attempts that were timed.
    pub fn wall_ms(&self) -> Option<u64> {
        self.attempts.iter().filter_map(|attempt| attempt.wall_ms).reduce(u64::saturating_add)
    }

    /// Tokens over the attempts that reported any, failed ones included.
    pub fn tokens(&self) -> Option<Tokens> {
        self.attempts.iter().filter_map(|attempt| attempt.effort.tokens).reduce(Add::add)
    }

    /// The models that answered, as the provider named them. There are none without the relay.
    pub fn served_models(&self) -> impl Iterator<Item = &String> {
        self.attempts
            .iter()
            .filter_map(|attempt| attempt.effort.traffic.as_ref())
            .flat_map(|it| &it.served_models)
    }

    /// The cost of [`Cell::tokens`]; unknown if any of them has no price.
    pub fn cost(&self) -> Option<Cost> {
        let reported = self.attempts.iter().filter(|attempt| attempt.effort.tokens.is_some());
        reported.map(|attempt| attempt.effort.cost).reduce(|a, b| Some(a? + b?))?
    }
}

/// For a cell with an answer. A score has a reason only if the model stopped early.
fn judged(outcome: &AttemptOutcome, judgement: Option<&Judgement>) -> (CellStatus, Option<String>) {
    let (status, reason) = match judgement {
        Some(Judgement::Graded(_)) if *outcome == AttemptOutcome::Answered => {
            return (CellStatus::Scored, None);
        }
        Some(Judgement::Graded(_)) => (CellStatus::Scored, outcome.to_string()),
        Some(Judgement::NoToolEvidence) => (
            CellStatus::Unsupported,
            "the task checks tool calls, and the agent reported none in $AIQ_EVENTS".into(),
        ),
        Some(Judgement::Stopped(boundary)) => (CellStatus::Invalid, format!("a check {boundary}")),
        Some(Judgement::Ungraded { reason, .. }) => (CellStatus::Invalid, reason.clone()),
        Some(Judgement::Disputed { signed, replayed }) => (
            CellStatus::Invalid,
            format!("disputed: the signed score is {signed}, and a replay gave {replayed}"),
        ),
        None => (CellStatus::Pending, "the answer awaits evaluation".into()),
    };
    (status, Some(reason))
}
