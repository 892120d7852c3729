//! Which of a suite's tests a task can require.

use std::collections::{BTreeSet, HashSet};

use aiq_tasks::authoring::SuiteRun;

use super::code::words;
use super::parts::Parts;
use super::paths::Language;
use super::{test_cases, unit_tests};

/// The tests that the change fixes, and those that pass without it too.
pub fn sort_out(parts: &Parts, after: &SuiteRun, before: &SuiteRun) -> [BTreeSet<String>; 2] {
    let [passed, failed] = [&before.passed, &before.failed].map(HashSet::<&String>::from_iter);
    let changed = changed_tests(parts);
    let is_changed = |name: &str| changed.iter().any(|own| test_cases::is_named(name, own));
    let rewritten =
        BTreeSet::from_iter(parts.sources.iter().flat_map(|file| words(parts.gold.text(&file.path))));
    let is_rust = parts.sources.iter().any(|file| Language::of(&file.path) == Some(Language::Rust));
    let has_own_file = |last: &str| {
        parts
            .tests
            .iter()
            .any(|it| parts.workspace.has(&it.path) && words(&it.after).any(|word| word == last))
    };
    // A test inside a file that gold changes is gold's own, and another right answer may lack it.
    let is_golds_own = |name: &String| {
        let (group, rest) = name.split_once("::").unwrap_or_default();
        let file = if group == "doc" { rest.split(' ').next().unwrap_or_default() } else { group };
        let last = name.rsplit("::").next().unwrap_or_default();
        match is_rust && group.ends_with(".rs") && !group.starts_with("tests/") {
            true if name.contains(unit_tests::MODULE) || has_own_file(last) => false,
            true => is_changed(name) || !passed.contains(name) && rewritten.contains(last),
            false => {
                !file.is_empty()
                    && parts.gold.paths().any(|path| path.ends_with(file))
                    && !parts.hidden.has(file)
            }
        }
    };
    let is_listable = |name: &&String| name.trim() == *name && !name.contains(char::is_control);
    let sound = after.passed.iter().filter(is_listable).filter(|name| !is_golds_own(name));
    let (mut kept, others): (BTreeSet<_>, BTreeSet<_>) =
        sound.cloned().partition(|name| passed.contains(name));
    // A new test that does not load or compile takes the old ones with it, and those are not its work.
    let (fixed, old): (BTreeSet<_>, _) =
        others.into_iter().partition(|name| failed.contains(name) || is_changed(name));
    if fixed.is_empty() && changed.is_empty() {
        return [old, kept];
    }
    kept.extend(old);
    [fixed, kept]
}

pub fn changed_tests(parts: &Parts) -> Vec<String> {
    parts
        .tests
        .iter()
        .flat_map(|file| &file.code)
        .flat_map(test_cases::changed)
        .map(|case| case.name)
        .collect()
}

/// Whether a test is one of these flaky ones, with any parameters.
pub fn is_among(name: &str, flaky: &BTreeSet<String>) -> bool {
    let parametrised = name.split_once('[').filter(|(test, _)| name.ends_with(']') && !test.ends_with(' '));
    flaky.contains(name)
        || parametrised
            .is_some_and(|(test, _)| flaky.iter().any(|it| it.split_once('[').is_some_and(|it| it.0 == test)))
}
