//! Adding behaviour to an existing code base under interacting requirements.

mod bisect_planner;
mod formula_edits;
mod order_book;
mod parser_tables;
mod probe_machines;
mod search_keys;
mod settings_merge;
mod xor_kernels;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    bisect_planner::GENERATOR,
    formula_edits::GENERATOR,
    order_book::GENERATOR,
    parser_tables::GENERATOR,
    probe_machines::GENERATOR,
    search_keys::GENERATOR,
    settings_merge::GENERATOR,
    xor_kernels::GENERATOR,
];
