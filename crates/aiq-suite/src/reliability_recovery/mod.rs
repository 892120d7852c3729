//! Torn logs, partial uploads, interrupted jobs and conflicting records.

mod journal_order;
mod meter_salvage;
mod payout_resume;
mod replica_merge;
mod tape_recall;
mod torn_wal;
mod worn_flash;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    journal_order::GENERATOR,
    meter_salvage::GENERATOR,
    payout_resume::GENERATOR,
    replica_merge::GENERATOR,
    tape_recall::GENERATOR,
    torn_wal::GENERATOR,
    worn_flash::GENERATOR,
];
