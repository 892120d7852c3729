//! Adding behaviour to an existing code base under interacting requirements.

mod bisect_planner;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[bisect_planner::GENERATOR];
