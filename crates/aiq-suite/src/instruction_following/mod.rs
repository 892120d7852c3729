//! Precedence, prohibitions, exact schemas and dense constraints.

mod asset_labels;
mod baseline_profiles;
mod bundle_redaction;
mod duty_rota;
mod release_bulletins;
mod report_thread;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    asset_labels::GENERATOR,
    baseline_profiles::GENERATOR,
    bundle_redaction::GENERATOR,
    duty_rota::GENERATOR,
    release_bulletins::GENERATOR,
    report_thread::GENERATOR,
];
