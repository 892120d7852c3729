//! Tracing ownership and impact through a large repository.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
