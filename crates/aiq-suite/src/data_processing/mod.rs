//! Dirty exports, joins, reconciliation and history tables.

mod lost_charges;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[lost_charges::GENERATOR];
