//! Says from a run's output why a change gives no task.

use std::sync::LazyLock;

use aiq_tasks::authoring::{SuiteRun, excerpt};
use regex::Regex;

use super::parts::Parts;
use super::required_tests::changed_tests;
use super::{Dropped, Reason, pattern, test_cases};
use crate::trial::names_fault;

pub fn why_nothing_is_fixed(parts: &Parts, after: &SuiteRun) -> Dropped {
    static LACKS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"ModuleNotFoundError|ImportError|ERROR \S+\.py|Cannot find (module|package)|MODULE_NOT_FOUND|Failed to (resolve|load)|build failed",
        )
    });
    let changed = changed_tests(parts);
    let is_changed = |name: &String| changed.iter().any(|own| test_cases::is_named(name, own));
    let is_absent =
        !after.passed.iter().any(is_changed) && LACKS.is_match(after.log.as_deref().unwrap_or_default());
    match after.failed.iter().any(is_changed) || is_absent {
        true => diagnose(after, Reason::TestsFail),
        false => Some(diagnose(after, Reason::NothingFixed))
            .filter(|it| it.reason == Reason::NeedsService && !after.passed.iter().any(is_changed))
            .unwrap_or(Reason::NothingFixed.alone()),
    }
}

pub fn diagnose(run: &SuiteRun, otherwise: Reason) -> Dropped {
    static SERVICE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)connection ?refused|could not connect|can't connect|connection to server|(?-i:ECONNREFUSED|EAI_AGAIN|ENOTFOUND)|name resolution|network is unreachable|dial tcp|docker\.sock|DATABASE_URL|ServerSelectionTimeout",
        )
    });
    let said = run
        .messages
        .iter()
        .chain(&run.log)
        .flat_map(|text| text.lines())
        .filter(|line| !line.contains("AIQ planted") && !line.contains(".aiq-reporters/"));
    let is_download = |line: &&str| line.contains("registry") || line.contains("proxy");
    match said.clone().filter(|line| !is_download(line)).find(|line| SERVICE.is_match(line)) {
        Some(line) => Reason::NeedsService.with(excerpt(line.trim())),
        None => {
            let parts = run
                .doubt
                .clone()
                .into_iter()
                .chain(run.log.as_ref().map(|_| gist(&Vec::from_iter(said).join("\n"))));
            otherwise.with(Vec::from_iter(parts).join(": "))
        }
    }
}

/// The first line that names a fault, with the next if it only leads up to that.
pub fn gist(log: &str) -> String {
    let lines = Vec::from_iter(log.lines().map(str::trim).filter(|line| !line.is_empty()));
    let of_pytest = lines.iter().position(|line| line.starts_with("E  "));
    let start = of_pytest
        .or(lines.iter().position(|line| names_fault(line) || line.contains('×')))
        .unwrap_or(lines.len().saturating_sub(1));
    lines
        .iter()
        .skip(start)
        .take(3)
        .flat_map(|line| line.chars().chain([' ']))
        .take(300)
        .collect::<String>()
        .trim()
        .into()
}
