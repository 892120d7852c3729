//! Runs each suite several times on gold, to find the tests whose result changes.

use std::collections::BTreeSet;

use aiq_files::some_of;
use miette::Result;

use super::findings::{Findings, at_check};
use super::grader::Grader;

use crate::check::{Program, Subject};
use crate::test_suite::Status;

const ROUNDS: usize = 4;

pub fn find(grader: &Grader, findings: &mut Findings) -> Result<()> {
    let task = grader.task;
    let has_tests = task.rubric.checks.iter().any(|check| matches!(check.subject, Subject::Tests(_)));
    // A gold that cannot be read has been reported.
    let Some(gold) = has_tests.then(|| task.gold(grader.sandbox).ok()).flatten().flatten() else {
        return Ok(());
    };
    let mut tried = Vec::new();
    for check in &task.rubric.checks {
        let Subject::Tests(tests) = &check.subject else { continue };
        let key = tests.suite.key();
        if tried.iter().all(|(known, _)| *known != key) {
            let workspace = gold.work.for_tests(task, &tests.suite);
            let rounds = grader.rounds(Program::Tests(&tests.suite), &workspace, ROUNDS)?;
            let rounds = Vec::from_iter(
                rounds.iter().map(|it| BTreeSet::from_iter(it.report.with(Status::Passed).cloned())),
            );
            let changing =
                rounds.iter().flatten().filter(|name| !rounds.iter().all(|passed| passed.contains(*name)));
            tried.push((key.clone(), BTreeSet::from_iter(changing.cloned())));
        }
        let changing = tried.iter().filter(|(known, _)| *known == key).flat_map(|(_, names)| names);
        let counting = Vec::from_iter(changing.filter(|name| tests.may_require(name)));
        if !counting.is_empty() {
            let message = format!(
                "with gold, these pass only some of {ROUNDS} times: {}; name them in `except`",
                some_of(&counting)
            );
            findings.problems.push(at_check(task, check, message));
        }
    }
    Ok(())
}
