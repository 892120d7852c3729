use serde::Serialize;

/// The part of a package that did not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Archive,
    Envelope,
    Signer,
    Artifacts,
    Corpus,
    Method,
    Plan,
    Cells,
    Transcript,
    Score,
    Aggregates,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rejection {
    pub cause: Cause,
    pub reason: String,
}

/// A fault of the package is a verdict. A fault of this machine is not.
pub enum Failure {
    Rejected(Rejection),
    Undecided(miette::Report),
}

impl Cause {
    pub(crate) fn because(self, reason: impl ToString) -> Failure {
        Failure::Rejected(Rejection { cause: self, reason: reason.to_string() })
    }
}

impl From<miette::Report> for Failure {
    fn from(error: miette::Report) -> Self {
        Self::Undecided(error)
    }
}

/// Rejects the package unless the condition holds.
macro_rules! require {
    ($condition:expr, $cause:ident, $($reason:tt)+) => {
        if !$condition {
            return Err($crate::failure::Cause::$cause.because(format!($($reason)+)));
        }
    };
}

pub(crate) use require;
