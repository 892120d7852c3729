//! Notices, hand-offs and runbooks whose facts can be checked.

mod handbook_reshuffle;
mod master_checklist;
mod outage_notices;
mod override_handoff;
mod runbook_upgrade;
mod sheet_index;
mod wiki_redirects;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    handbook_reshuffle::GENERATOR,
    master_checklist::GENERATOR,
    outage_notices::GENERATOR,
    override_handoff::GENERATOR,
    runbook_upgrade::GENERATOR,
    sheet_index::GENERATOR,
    wiki_redirects::GENERATOR,
];
