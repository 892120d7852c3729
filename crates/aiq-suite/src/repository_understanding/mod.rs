//! Tracing ownership and impact through a large repository.

mod barrel_cleanup;
mod build_matrix;
mod line_origins;
mod lockfile_exposure;
mod lost_source_maps;
mod owner_rules;
mod table_reach;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    barrel_cleanup::GENERATOR,
    build_matrix::GENERATOR,
    line_origins::GENERATOR,
    lockfile_exposure::GENERATOR,
    lost_source_maps::GENERATOR,
    owner_rules::GENERATOR,
    table_reach::GENERATOR,
];
