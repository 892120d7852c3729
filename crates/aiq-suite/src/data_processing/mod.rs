//! Dirty exports, joins, reconciliation and history tables.

mod account_history;
mod check_digits;
mod lost_charges;
mod payout_matching;
mod report;
mod role_mining;
mod stock_costing;
mod ticket_clocks;
mod vendor_exports;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    account_history::GENERATOR,
    check_digits::GENERATOR,
    lost_charges::GENERATOR,
    payout_matching::GENERATOR,
    role_mining::GENERATOR,
    stock_costing::GENERATOR,
    ticket_clocks::GENERATOR,
    vendor_exports::GENERATOR,
];
