//! Precedence, prohibitions, exact schemas and dense constraints.

mod release_bulletins;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[release_bulletins::GENERATOR];
