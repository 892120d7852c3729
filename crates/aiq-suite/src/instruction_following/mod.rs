//! Precedence, prohibitions, exact schemas and dense constraints.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
