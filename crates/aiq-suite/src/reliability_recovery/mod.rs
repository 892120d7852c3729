//! Torn logs, partial uploads, interrupted jobs and conflicting records.

mod meter_salvage;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[meter_salvage::GENERATOR];
