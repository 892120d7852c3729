//! The versions of the suite, and the tasks in each.

use std::fmt;
use std::str::FromStr;

use crate::kit::{Generator, Level, Random, Task};
use crate::{
    Files, MintError, coding, data_processing, debugging, documentation_communication, instruction_following,
    open_ended, planning_execution, reliability_recovery, repository_understanding, retrieval_verification,
    tool_use,
};

const DOMAINS: [(&str, &[Generator]); 10] = [
    ("coding", coding::GENERATORS),
    ("debugging", debugging::GENERATORS),
    ("data-processing", data_processing::GENERATORS),
    ("repository-understanding", repository_understanding::GENERATORS),
    ("retrieval-verification", retrieval_verification::GENERATORS),
    ("documentation-communication", documentation_communication::GENERATORS),
    ("planning-execution", planning_execution::GENERATORS),
    ("tool-use", tool_use::GENERATORS),
    ("instruction-following", instruction_following::GENERATORS),
    ("reliability-recovery", reliability_recovery::GENERATORS),
];

/// The tasks of core-1 that core-2 keeps, by domain: exact work, in which no score waits on a search.
const EXACT_WORK: [&[&str]; 10] = [
    &["bisect-planner", "formula-edits", "order-book", "settings-merge"],
    &["build-cache", "editor-sync", "job-calendar", "lease-pool"],
    &["account-history", "lost-charges", "stock-costing", "ticket-clocks", "vendor-exports"],
    &["barrel-cleanup", "line-origins", "lockfile-exposure"],
    &["amended-notices", "backport-claims", "citation-trails", "quote-check"],
    &["handbook-reshuffle", "outage-notices", "override-handoff", "runbook-upgrade"],
    &["schema-rollout", "stack-replace"],
    &["paged-export", "relay-quoting", "sift-queries"],
    &["bundle-redaction", "release-bulletins", "report-thread"],
    &["meter-salvage", "payout-resume", "replica-merge", "torn-wal"],
];

/// Its name keys every random draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Suite {
    /// Reveals that hold only a seed need it to mint the same bytes for ever.
    Core1,
    #[default]
    Core2,
}

/// A task in its place in a suite.
#[derive(Clone, Copy)]
pub struct Entry {
    pub suite: Suite,
    pub domain: &'static str,
    pub id: &'static str,
    /// An open-ended task has a folder under `open/` instead.
    pub generator: Option<&'static Generator>,
}

impl Suite {
    /// From the oldest.
    pub const ALL: [Self; 2] = [Self::Core1, Self::Core2];

    pub fn name(self) -> &'static str {
        match self {
            Self::Core1 => "core-1",
            Self::Core2 => "core-2",
        }
    }

    /// Every task, in corpus order.
    pub fn entries(self) -> impl Iterator<Item = Entry> {
        DOMAINS.into_iter().zip(EXACT_WORK).flat_map(move |((domain, generators), exact_work)| {
            let entry = move |id, generator| Entry { suite: self, domain, id, generator };
            let kept = generators.iter().filter(move |it| self == Self::Core1 || exact_work.contains(&it.id));
            let added = open_ended::ids(domain).filter(move |_| self == Self::Core2);
            kept.map(move |it| entry(it.id, Some(it))).chain(added.map(move |id| entry(id, None)))
        })
    }
}

impl FromStr for Suite {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL.into_iter().find(|suite| suite.name().eq_ignore_ascii_case(text.trim()));
        named.ok_or("a suite is core-1 or core-2")
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(formatter)
    }
}

impl Entry {
    /// The task's folder.
    pub fn mint(self, seed: &str, level: Level) -> Result<Files, MintError> {
        let Some(Generator { title, build, .. }) = self.generator else {
            return open_ended::mint(self.domain, self.id, seed, level);
        };
        let mut task = Task::default();
        build(&mut task, &Random::new(&[seed, self.suite.name(), self.id]), level);
        Ok(task.finish(title, self.domain, level))
    }
}
