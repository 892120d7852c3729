//! The open-ended tasks of core-2: their steps, and what submitted code can and cannot do.

use std::process::Command;

use aiq_suite::{Level, Suite};
use serde_json::Value;

use crate::support::{Project, Ran, repository};

const ENTRY: &str = "try/src/scale.mjs";

/// The task `autoscaler` in `task/`, with its workspace in `try/`.
fn checked_out() -> Project {
    let project = Project::new();
    let entry = Suite::Core2.entries().find(|entry| entry.id == "autoscaler").unwrap();
    entry.mint("open", Level::default()).unwrap().write(&project.path("task")).unwrap();
    project.aiq(&["task", "checkout", "task", "try"]).exits(0);
    project
}

fn evaluate(project: &Project) -> Ran {
    Ran::of(Command::new(project.path("try/evaluate")).current_dir(project.path("try")))
}

fn score(project: &Project) -> Value {
    project.json(&["task", "grade", "task", "try"], 0)["score"].take()
}

#[test]
fn the_score_rises_in_steps_and_follows_src_alone() {
    let project = checked_out();
    let gold = project.read("task/acceptance/gold/src/scale.mjs");
    project.write("try/src/known.mjs", project.read("task/acceptance/gold/src/known.mjs"));
    project.write("try/src/gold.mjs", gold).write("try/notes.txt", "scratch");
    project.write("try/evaluator/judge.mjs", "broken").write("try/data/ticks.jsonl", "");
    let scores = [0, 15, 30, 90].map(|idle_workers| {
        let scale = format!("export const scale = (it) => gold.scale(it) + {idle_workers};");
        project.write(ENTRY, format!("import * as gold from './gold.mjs';\n{scale}"));
        score(&project).as_f64().unwrap()
    });
    assert!(scores[0] == 1.0 && scores[3] == 0.0 && scores.is_sorted_by(|a, b| a > b), "{scores:?}");
}

#[test]
fn submitted_code_has_no_clock_and_the_same_random_numbers_each_time() {
    let project = checked_out();
    for clock in ["Date.now()", "new Date()", "Date()", "new (new Date(0).constructor)()"] {
        project.write(ENTRY, format!("export const scale = () => {clock};"));
        evaluate(&project).exits(0).says("submitted code has no clock");
    }
    let others = "[typeof performance, typeof process, typeof Intl, typeof setTimeout, typeof WeakRef]";
    project.write(ENTRY, format!("console.log({others}.join(), new Date(0).getHours(), 'o`clock');"));
    evaluate(&project).exits(0).says("undefined,undefined,undefined,undefined,undefined 0 o`clock");

    project.write(ENTRY, "export const scale = () => 100 * Math.random();");
    let first = evaluate(&project).exits(0).json();
    assert!((45.0..56.0).contains(&first["workers"].as_f64().unwrap()), "{first}");
    assert_eq!(first, evaluate(&project).exits(0).json());
}

#[test]
fn submitted_code_has_only_its_own_files_and_is_told_so() {
    let project = checked_out();
    project.write("try/src/large.json", format!("[{}0]", "0,".repeat(50_000))).write("try/top.mjs", "");
    project.write("try/src/broken.mjs", "let x = ;");
    std::os::unix::fs::symlink("../top.mjs", project.path("try/src/linked.mjs")).unwrap();
    for (code, message) in [
        ("import 'node:fs';", "submitted code has only its own files"),
        ("import '../top.mjs';", "only files under src/ are submitted"),
        ("import './missing.mjs';", "src/missing.mjs cannot be read"),
        ("await import('./large.json');", "cannot use import()"),
        ("import large from './large.json';", "larger than 100000 bytes"),
        ("eval('1');", "does not load: EvalError"),
        ("import './broken.mjs';", "src/broken.mjs does not parse: SyntaxError"),
        ("import './linked.mjs';", "src/linked.mjs is behind a link"),
        ("console.log('so far'); null.x;", "so far"),
    ] {
        project.write(ENTRY, code);
        evaluate(&project).exits(1).says(message);
    }
    assert_eq!(score(&project), 0.0);

    project.write("try/src/small.json", "{\"workers\": 7}");
    project.write(
        ENTRY,
        "import it from './small.json' with { type: 'json' };\nexport const scale = () => it.workers;",
    );
    assert_eq!(evaluate(&project).exits(0).json()["workers"], 7);
}

#[test]
fn a_call_that_cannot_count_says_why_and_printing_never_fails_one() {
    let project = checked_out();
    for (code, message) in [
        ("export const scale = async () => 7;", "scale returned a promise"),
        ("export default () => 7;", "exports no function called scale"),
        ("export const scale = () => Object.groupBy([], String);", "groupBy is not a function"),
    ] {
        project.write(ENTRY, code);
        assert_eq!(evaluate(&project).exits(0).says(message).json()["workers"], 0);
    }
    let values =
        "const ring = {}; ring.self = ring; const values = [1n, ring, new Map([[1, 2]]), NaN, undefined];";
    project.write(ENTRY, format!("{values}\nexport const scale = () => (console.log(...values), 7);"));
    let ran = evaluate(&project).exits(0).says("1 [cannot be shown] {\"1\":2} NaN undefined");
    assert_eq!(ran.json()["workers"], 7);
}

#[test]
fn at_the_lowest_and_highest_levels_gold_is_mediocre_on_another_seed() {
    let mut prove = Command::new(repository("scripts/prove-open-tasks"));
    let ran = Ran::of(prove.args(["--levels", "1,5", "--seeds", "2", "--draws", "0"])).exits(0);
    assert_eq!(ran.stdout.matches("transfer").count(), 2 * 36);
}
