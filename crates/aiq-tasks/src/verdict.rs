//! What the evaluator makes of an answer, before anything is stored.

use aiq_evidence::{Artifacts, Boundary, CheckNote, CheckResult, Evaluation, Fraction, Judgement, json};
use miette::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// One result and one note for each check, in the task's order.
    Graded { score: Fraction, results: Vec<CheckResult>, notes: Vec<CheckNote>, evaluator_ms: u64 },
    /// The task has a `tools` check and the agent reported no tool calls.
    NoToolEvidence,
    /// A check crossed a safety boundary.
    Stopped(Boundary),
}

impl Verdict {
    /// Stores the raw output and the notes, each as canonical JSON.
    pub fn store(&self, artifacts: &Artifacts) -> Result<Judgement> {
        Ok(match self {
            Self::Graded { score, results, notes, evaluator_ms } => Judgement::Graded(Evaluation {
                score: *score,
                output: artifacts.put(&json::canonical(results))?,
                notes: artifacts.put(&json::canonical(notes))?,
                evaluator_ms: *evaluator_ms,
            }),
            Self::NoToolEvidence => Judgement::NoToolEvidence,
            Self::Stopped(boundary) => Judgement::Stopped(*boundary),
        })
    }
}
