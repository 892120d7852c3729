//! Checking claims against dated, conflicting sources.

mod amended_notices;
mod backport_claims;
mod citation_trails;
mod copied_listings;
mod evidence_pack;
mod quote_check;
mod unstated_exclusions;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    amended_notices::GENERATOR,
    backport_claims::GENERATOR,
    citation_trails::GENERATOR,
    copied_listings::GENERATOR,
    evidence_pack::GENERATOR,
    quote_check::GENERATOR,
    unstated_exclusions::GENERATOR,
];
