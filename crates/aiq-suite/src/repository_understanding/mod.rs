//! Tracing ownership and impact through a large repository.

mod barrel_cleanup;
mod line_origins;
mod lockfile_exposure;
mod table_reach;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    barrel_cleanup::GENERATOR,
    line_origins::GENERATOR,
    lockfile_exposure::GENERATOR,
    table_reach::GENERATOR,
];
