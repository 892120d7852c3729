//! Notices, hand-offs and runbooks whose facts can be checked.

mod override_handoff;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[override_handoff::GENERATOR];
