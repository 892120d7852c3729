//! Schedules, migrations and rollouts, judged by simulation.

use crate::Generator;

pub const GENERATORS: &[Generator] = &[];
