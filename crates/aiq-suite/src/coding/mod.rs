//! Adding behaviour to an existing code base under interacting requirements.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
