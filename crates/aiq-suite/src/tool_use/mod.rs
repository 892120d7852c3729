//! Driving a supplied tool.

mod budgets;
mod carousel_moves;
mod console_batches;
mod crash_repro;
mod paged_export;
mod probe_playbook;
mod relay_quoting;
mod sift_queries;
mod submission;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    probe_playbook::GENERATOR,
    carousel_moves::GENERATOR,
    console_batches::GENERATOR,
    crash_repro::GENERATOR,
    relay_quoting::GENERATOR,
    sift_queries::GENERATOR,
    paged_export::GENERATOR,
];
