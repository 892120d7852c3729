//! Adding behaviour to an existing code base under interacting requirements.

mod bisect_planner;
mod probe_machines;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[bisect_planner::GENERATOR, probe_machines::GENERATOR];
