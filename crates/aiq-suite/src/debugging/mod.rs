//! From a symptom to its planted causes.

mod build_cache;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[build_cache::GENERATOR];
