use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Fraction};

/// One line of the evaluator's raw output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckResult {
    pub id: String,
    pub weight: u32,
    pub gate: bool,
    pub passed: bool,
    /// The digest of what was judged, where the same work always gives the same bytes.
    pub subject: Option<Digest>,
}

/// A check's result in words. Notes can hold timings and expected answers, so they are stored apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckNote {
    pub id: String,
    pub expected: String,
    pub found: String,
    /// The end of what a `run` printed.
    pub log: Option<String>,
}

/// The evaluator's judgement of one answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evaluation {
    pub score: Fraction,
    /// An artifact that holds the evaluator's raw output: the check results as canonical JSON.
    pub output: Digest,
    /// An artifact that holds the check notes. Replay does not compare it.
    pub notes: Digest,
    pub evaluator_ms: u64,
}

impl CheckResult {
    /// Zero if a gate failed; otherwise passed weight over total weight.
    pub fn score(results: &[Self]) -> Fraction {
        if results.iter().any(|result| result.gate && !result.passed) {
            return Fraction::ZERO;
        }
        let weight = |result: &Self| u64::from(result.weight);
        let passed = results.iter().filter(|result| result.passed).map(weight).sum();
        Fraction::new(passed, results.iter().map(weight).sum()).unwrap_or(Fraction::ZERO)
    }
}
