//! From a symptom to its planted causes.

mod build_cache;
mod editor_sync;
mod faults;
mod job_calendar;
mod leak_sites;
mod lease_pool;
mod lifting_repair;
mod race_replay;
mod weak_references;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    build_cache::GENERATOR,
    editor_sync::GENERATOR,
    job_calendar::GENERATOR,
    leak_sites::GENERATOR,
    lease_pool::GENERATOR,
    lifting_repair::GENERATOR,
    race_replay::GENERATOR,
    weak_references::GENERATOR,
];
