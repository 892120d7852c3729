//! From a symptom to its planted causes.

mod build_cache;
mod race_replay;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[build_cache::GENERATOR, race_replay::GENERATOR];
