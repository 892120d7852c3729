//! Checking claims against dated, conflicting sources.

mod amended_notices;
mod backport_claims;
mod citation_trails;
mod quote_check;
mod unstated_exclusions;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    amended_notices::GENERATOR,
    backport_claims::GENERATOR,
    citation_trails::GENERATOR,
    quote_check::GENERATOR,
    unstated_exclusions::GENERATOR,
];
