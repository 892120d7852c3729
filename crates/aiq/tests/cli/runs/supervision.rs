//! No process outlives its step or its runner.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::fixture::*;
use crate::support::{Ran, repository};

#[test]
fn a_killed_runner_leaves_no_process_and_no_workspace() {
    for (settings, nap) in [("", "8104"), (NO_SANDBOX, "8105")] {
        let stubborn =
            format!("trap '' TERM HUP; (setsid sleep {nap} &); (env -i sleep {nap} &); sleep {nap}");
        let project = project(settings, &[("x", &stubborn)], &["a", "b"]);
        let running = Background::start(&project, &["run"]);
        until("every process began", || sleepers(nap) == 6);
        drop(running);
        until("every process ended", || sleepers(nap) == 0);
        configure(&project, settings, &[("x", ANSWER)]);
        project.aiq(&["run"]).exits(0);
        assert_eq!(fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn an_orphan_gets_term_before_kill() {
    let polite = r#"trap 'touch "$shared/term"; exit' TERM; sleep 8106 & wait"#;
    let project = project(NO_SANDBOX, &[("x", polite)], &["a"]);
    let running = Background::start(&project, &["run"]);
    until("the agent began", || sleepers("8106") == 1);
    drop(running);
    until("the agent got TERM", || shared(&project, "term").exists());
}

#[test]
fn a_killed_supervisor_costs_one_cell_and_leaves_no_process() {
    let agent = format!("[ $task = b ] || {{ kill -9 $PPID; sleep 8107; }}; {ANSWER}");
    let project = project(&format!("{NO_SANDBOX}jobs = 1"), &[("x", &agent)], &["a", "b"]);
    assert_eq!(column(&project.json(&["run"], 3), "score"), json!([null, 1.0]));
    assert_eq!(sleepers("8107"), 0);
}

#[test]
fn random_kills_lose_no_cell_and_repeat_none() {
    let mut script = Command::new("python3");
    script.arg(repository("scripts/kill_test.py")).args([env!("CARGO_BIN_EXE_aiq"), "--kills", "16"]);
    Ran::of(&mut script).exits(0).says("16 kills");
}
