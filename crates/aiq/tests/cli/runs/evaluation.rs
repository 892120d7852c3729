//! The evaluator's own faults keep a cell pending, and never cost a second answer.

use std::fs;

use serde_json::json;

use super::fixture::*;
use crate::support::Ran;

#[test]
fn a_task_whose_runtime_is_missing_is_not_bought_until_it_is_there() {
    let project = project(NO_SANDBOX, &[("x", ANSWER)], &["a", "b"]);
    project.write(
        "tasks/a/task.toml",
        "[[check]]\nid = \"a\"\nrun = \"late-runtime out.txt\"\nequals = \"ok\"\n",
    );
    let report = project.json(&["run"], 75);
    assert_eq!(column(&report, "status"), json!(["pending", "scored"]));
    assert!(cell(&report, "x", "a")["reason"].as_str().unwrap().contains("late-runtime"));
    script(&project.outside("bin/late-runtime"), "cat \"$1\"");
    let ran = Ran::of(project.command(&["run", "--json"]).env("PATH", path_with(&[project.outside("bin")])));
    assert_eq!(column(&ran.exits(0).json(), "score"), json!([1.0, 1.0]));
    assert_eq!(calls(&project), ["x b", "x a"]);
}

#[test]
fn an_evaluator_killed_from_outside_is_tried_a_bounded_number_of_times() {
    let project = project(NO_SANDBOX, &[("x", ANSWER)], &["a"]);
    let [tries, go] = ["tries", "go"].map(|name| shared(&project, name));
    let check = format!("echo >> {tries:?}; [ -e {go:?} ] || kill -9 $PPID; cat out.txt");
    project.write(
        "tasks/a/task.toml",
        format!("[[check]]\nid = \"a\"\nrun = {}\nequals = \"ok\"\n", json!(check)),
    );
    let report = project.json(&["run"], 75);
    assert_eq!((column(&report, "status"), column(&report, "score")), (json!(["pending"]), json!([null])));
    assert_eq!(fs::read(&tries).unwrap().len(), 3);
    raise(&project, "go");
    assert_eq!(column(&project.json(&["run"], 0), "score"), json!([1.0]));
    assert_eq!(calls(&project), ["x a"]);
}

#[test]
fn submitted_code_that_crashes_fails_its_check() {
    let project = project("", &[("x", "echo 'kill -SEGV $$' > solve.sh")], &["a"]);
    project.write("tasks/a/task.toml", "[[check]]\nid = \"a\"\nrun = \"sh solve.sh\"\n");
    assert_eq!(column(&project.json(&["run"], 0), "score"), json!([0.0]));
}
