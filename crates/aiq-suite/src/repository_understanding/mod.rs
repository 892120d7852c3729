//! Tracing ownership and impact through a large repository.

mod table_reach;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[table_reach::GENERATOR];
