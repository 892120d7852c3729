//! Schedules, migrations and rollouts, judged by simulation.

mod rig_queues;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[rig_queues::GENERATOR];
