//! From a symptom to its planted causes.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
