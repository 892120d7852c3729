//! Notices, hand-offs and runbooks whose facts can be checked.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
