//! The part of a plan that takes cells until a configuration can be recommended.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::VersionUpTo;
use crate::{ConfigId, Fixed, TaskId};

/// Each cell follows from these and from the results before it. The plan's `repeats` is the most that any task gets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UntilDecided {
    /// The version of the rule that chooses the cells.
    pub rule: VersionUpTo<1>,
    /// In points of mean task score.
    pub margin: Fixed,
    /// What the project's history held when the run began. A replay takes it as given.
    pub earlier: Vec<EarlierResults>,
}

/// One configuration's cells on one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EarlierResults {
    pub config: ConfigId,
    pub task: TaskId,
    pub scored: u32,
    /// Those that scored exactly 1.
    pub passed: u32,
    /// Cells that ended without a score.
    pub lost: u32,
    /// Of the scores, and of their squared distances from their mean.
    pub sum: Fixed,
    pub scatter: Fixed,
    /// The mean over the scored cells that have a price.
    pub cost_usd: Option<Fixed>,
}

impl UntilDecided {
    pub fn new(margin: f64, earlier: Vec<EarlierResults>) -> Self {
        Self { rule: VersionUpTo::NEWEST, margin: Fixed::round(margin), earlier }
    }
}
