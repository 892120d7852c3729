//! Schedules, migrations and rollouts, judged by simulation.

mod dns_cutover;
mod fleet_packing;
mod frame;
mod patch_waves;
mod rig_queues;
mod schema_rollout;
mod shard_moves;
mod stack_replace;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    rig_queues::GENERATOR,
    patch_waves::GENERATOR,
    fleet_packing::GENERATOR,
    shard_moves::GENERATOR,
    schema_rollout::GENERATOR,
    dns_cutover::GENERATOR,
    stack_replace::GENERATOR,
];
