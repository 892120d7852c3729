//! Tracing ownership and impact through a large repository.

mod barrel_cleanup;
mod build_matrix;
mod first_extraction;
mod line_origins;
mod lockfile_exposure;
mod owner_rules;
mod table_reach;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    barrel_cleanup::GENERATOR,
    build_matrix::GENERATOR,
    first_extraction::GENERATOR,
    line_origins::GENERATOR,
    lockfile_exposure::GENERATOR,
    owner_rules::GENERATOR,
    table_reach::GENERATOR,
];
