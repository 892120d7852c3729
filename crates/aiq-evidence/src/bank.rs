use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::Version;
use crate::{Fixed, Method, TaskId};

/// A frozen set of task difficulties.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bank {
    pub version: Version<1>,
    /// The method of the runs it was fitted to; null for a results file that names none.
    pub method: Option<Method>,
    /// Logits, in billionths.
    pub difficulty: BTreeMap<TaskId, Fixed>,
    /// The calibration gates that failed. Such a bank serves practice runs only.
    pub failed_gates: Vec<String>,
}
