use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ConfigId, Cost, Tokens};

/// A real number in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Fixed(pub i64);

impl Fixed {
    pub fn round(value: f64) -> Self {
        Self((value * 1e9).round() as i64)
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / 1e9
    }
}

/// The signed figures of one configuration. The verifier derives each again from the cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Aggregate {
    pub config: ConfigId,
    pub scored: u64,
    pub invalid: u64,
    pub missing: u64,
    pub unsupported: u64,
    /// Cells that scored exactly 1.
    pub passed: u64,
    pub quality: Option<Fixed>,
    /// The ends of the task-mix interval.
    pub task_mix: Option<[Fixed; 2]>,
    pub theta: Option<Fixed>,
    pub se: Option<Fixed>,
    pub tokens: Option<Tokens>,
    pub cost: Option<Cost>,
}
