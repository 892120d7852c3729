//! Torn logs, partial uploads, interrupted jobs and conflicting records.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
