//! Notices, hand-offs and runbooks whose facts can be checked.

mod handbook_reshuffle;
mod keypad_glossary;
mod master_checklist;
mod outage_notices;
mod override_handoff;
mod runbook_upgrade;
mod wiki_redirects;

use crate::Generator;

pub const GENERATORS: &[Generator] = &[
    handbook_reshuffle::GENERATOR,
    keypad_glossary::GENERATOR,
    master_checklist::GENERATOR,
    outage_notices::GENERATOR,
    override_handoff::GENERATOR,
    runbook_upgrade::GENERATOR,
    wiki_redirects::GENERATOR,
];
