//! `tests`: which of a suite's tests must pass.

use std::collections::BTreeSet;

use aiq_evidence::{CheckResult, Digest};
use aiq_files::counted;
use aiq_files::toml_file::Table;

use crate::layout::Layout;
use crate::matcher::Mismatch;
use crate::test_suite::{Report, Status, TestSuite, is_called, is_within};

pub const KEYS: [&str; 6] = ["pass", "pass_file", "keep_passing", "except", "partial", "retries"];
/// How many tests a note names.
const NAMED: usize = 1000;
const EXPLAINED: usize = 5;
const MOST_RETRIES: u64 = 5;
/// More tests do not fail together by chance.
const MOST_RETRIED: usize = 20;

#[derive(Debug)]
pub struct TestsCheck {
    pub suite: TestSuite,
    listed: BTreeSet<String>,
    keeps_passing: bool,
    except: Vec<String>,
    is_partial: bool,
    pub retries: u64,
}

/// What the gold answer does to a suite.
#[derive(Debug, Default)]
pub struct Baseline {
    /// They pass with gold, and not without.
    pub fixed: BTreeSet<String>,
    /// They pass with and without.
    pub kept: BTreeSet<String>,
    /// They fail with gold.
    pub failing: BTreeSet<String>,
}

pub struct Judged {
    pub subject: Digest,
    pub wanted: String,
    pub outcome: Result<(), Mismatch>,
    pub partial: Option<u32>,
    /// Why the first few failed. Null where some are missing, which only the run's output explains.
    pub messages: Option<String>,
}

impl TestsCheck {
    pub fn read(check: &Table, layout: &Layout) -> Option<Self> {
        let file = check
            .get::<String>("pass_file")
            .and_then(|name| check.accept("pass_file", layout.expected(&name)));
        let lines = file.iter().flat_map(|text| text.lines().map(String::from));
        let names = check.one_or_more("pass").into_iter().flatten().chain(lines);
        let listed =
            BTreeSet::from_iter(names.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()));
        if let Some(key) = ["pass", "pass_file"]
            .into_iter()
            .find(|key| listed.is_empty() && check.has(key) && !check.has_mistakes())
        {
            check.problem(key, format!("`{key}` names no test; leave it out to take those that gold fixes"));
        }
        let is_partial = check.get("partial").unwrap_or(false);
        let keeps_passing = check.get("keep_passing").unwrap_or(false);
        if is_partial && (check.get("gate") == Some(true) || keeps_passing && listed.is_empty()) {
            check.problem(
                "partial",
                "`partial` gives a share of the tests that must be fixed, and goes with no gate",
            );
        }
        let retries =
            check.has("retries").then(|| check.bounded("retries", MOST_RETRIES)).flatten().unwrap_or(0);
        let except = check.one_or_more("except").unwrap_or_default();
        Some(Self {
            suite: TestSuite::read(check, layout)?,
            listed,
            keeps_passing,
            except,
            is_partial,
            retries,
        })
    }

    /// Whether it takes tests from what gold does.
    pub fn needs_baseline(&self) -> bool {
        self.keeps_passing || self.listed.is_empty()
    }

    /// Whether the result of this test could decide the check.
    pub fn may_require(&self, test: &str) -> bool {
        let names_it = |name: &String| is_called(test, name);
        (self.needs_baseline() || self.listed.iter().any(names_it))
            && !self.except.iter().any(|name| is_within(test, name))
    }

    /// Why gold cannot stand for a list of tests here.
    pub fn objection(&self, baseline: &Baseline) -> Option<String> {
        let failing = Vec::from_iter(self.counting(&baseline.failing));
        match self.required(baseline) {
            _ if self.listed.is_empty() && !self.keeps_passing && !failing.is_empty() => Some(format!(
                "{} fail with it; name those that do not matter in `except`",
                aiq_files::some_of(&failing)
            )),
            [earning, _] if earning.is_empty() && !self.keeps_passing => Some("it fixes no test".into()),
            _ => None,
        }
    }

    /// The tests that earn the check's weight, and those that must not break.
    fn required<'a>(&'a self, baseline: &'a Baseline) -> [Vec<&'a String>; 2] {
        let earning =
            if self.listed.is_empty() && !self.keeps_passing { &baseline.fixed } else { &self.listed };
        let kept =
            self.counting(&baseline.kept).filter(|name| self.needs_baseline() && !earning.contains(*name));
        [self.counting(earning).collect(), kept.collect()]
    }

    /// Whether a few required tests failed, as flaky ones could have, and all others passed.
    pub fn nearly_holds(&self, report: &Report, baseline: &Baseline) -> bool {
        let statuses = self.required(baseline).concat().into_iter().map(|name| report.status(name));
        let lost = Vec::from_iter(statuses.filter(|status| *status != Some(Status::Passed)));
        (1..=MOST_RETRIED).contains(&lost.len()) && lost.iter().all(|status| *status == Some(Status::Failed))
    }

    pub fn judge(&self, report: &Report, baseline: &Baseline) -> Judged {
        let [earning, kept] = self.required(baseline);
        let lost = |names: &[&String]| {
            let lost = names
                .iter()
                .map(|name| (name, report.status(name)))
                .filter(|(_, status)| *status != Some(Status::Passed));
            Vec::from_iter(lost.map(|(name, status)| {
                format!("{name} ({})", status.map_or("missing".into(), |it| it.to_string()))
            }))
        };
        let [unearned, broken] = [&earning, &kept].map(|names| lost(names));
        let share = (earning.len() - unearned.len()) as u64 * u64::from(CheckResult::WHOLE)
            / earning.len().max(1) as u64;
        let partial = Some(share as u32)
            .filter(|share| self.is_partial && broken.is_empty() && (1..CheckResult::WHOLE).contains(share));
        let lost = [unearned, broken].concat();
        let wanted = format!(
            "{} to pass in `{}`",
            counted(earning.len() + kept.len(), "test"),
            self.suite.command.trim()
        );
        let lines = report
            .doubt
            .iter()
            .cloned()
            .chain([format!("{} that did not:", lost.len())])
            .chain(lost.iter().take(NAMED).cloned());
        let outcome = if lost.is_empty() {
            Ok(())
        } else {
            Err(Mismatch::new(&wanted, Vec::from_iter(lines).join("\n")))
        };
        let told = report.messages.iter().filter(|(name, _)| self.may_require(name)).take(EXPLAINED);
        let messages = Vec::from_iter(told.map(|(name, message)| format!("{name}\n{message}")));
        let is_explained = !messages.is_empty() && lost.iter().all(|name| !name.ends_with("(missing)"));
        Judged {
            subject: Digest::of_json(&lost),
            wanted,
            outcome,
            partial,
            messages: is_explained.then(|| messages.join("\n\n")),
        }
    }

    fn counting<'a>(&'a self, names: &'a BTreeSet<String>) -> impl Iterator<Item = &'a String> {
        names.iter().filter(|name| !self.except.iter().any(|excepted| is_within(name, excepted)))
    }
}
