//! Driving a supplied tool.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
