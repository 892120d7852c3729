//! Which configuration is worth its cost? `docs/method.md` gives the rule and its error rates.

mod contest;
mod entrant;
mod estimate;
mod expectation;
mod field;
mod odds;
mod of_table;
mod sampling;
mod steering;
mod verdict;

pub use self::steering::Steering;
pub use self::verdict::{Candidate, DEFAULT_MARGIN, Recommendation, RecommendationOutcome};
