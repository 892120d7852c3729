//! Dirty exports, joins, reconciliation and history tables.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
