//! Driving a supplied tool.

mod budgets;
mod bulk_selectors;
mod console_batches;
mod paged_export;
mod probe_playbook;
mod relay_quoting;
mod sift_queries;
mod state_moves;
mod submission;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    probe_playbook::GENERATOR,
    state_moves::GENERATOR,
    console_batches::GENERATOR,
    bulk_selectors::GENERATOR,
    relay_quoting::GENERATOR,
    sift_queries::GENERATOR,
    paged_export::GENERATOR,
];
