//! Checking claims against dated, conflicting sources.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
