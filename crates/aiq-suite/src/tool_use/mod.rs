//! Driving a supplied tool.

mod probe_playbook;
mod submission;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[probe_playbook::GENERATOR];
