//! Checking claims against dated, conflicting sources.

mod retention_claims;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[retention_claims::GENERATOR];
