//! Dirty exports, joins, reconciliation and history tables.

mod account_history;
mod agreement;
mod lost_charges;
mod lost_crosswalk;
mod match_keys;
mod payout_matching;
mod report;
mod stock_costing;
mod ticket_clocks;
mod vendor_exports;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    account_history::GENERATOR,
    lost_charges::GENERATOR,
    lost_crosswalk::GENERATOR,
    match_keys::GENERATOR,
    payout_matching::GENERATOR,
    stock_costing::GENERATOR,
    ticket_clocks::GENERATOR,
    vendor_exports::GENERATOR,
];
