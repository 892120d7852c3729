//! Results files as input.

use serde_json::{Value, json};

use super::each;
use crate::support::Project;

/// Five configurations on twenty tasks. Each passes the tasks below its own limit.
fn ladder(limits: [usize; 5]) -> Project {
    let mut text = String::from("config,task,score,domain,cost_usd,wall_ms\n");
    for (config, limit) in ["a", "b", "c", "d", "e"].into_iter().zip(limits) {
        for task in 0..20 {
            let domain = ["odd", "even"][task % 2];
            text += &format!("{config},t{task:02},{},{domain},0.{limit:02},{limit}000\n", task < limit);
        }
    }
    let project = Project::new();
    project.write("results.csv", text);
    project
}

const SOUND: [usize; 5] = [19, 17, 10, 5, 1];

#[test]
fn a_fitted_bank_scores_the_same_results_as_calibrate_did() {
    let project = ladder(SOUND);
    let fitted = project.json(&["calibrate", "results.csv", "--out", "bank.json", "--fail-on-gate"], 0);
    let gates = ["complete", "floor", "ceiling", "non_uniform", "domains", "spread", "signal"];
    assert_eq!((each(&fitted["gates"], "id"), &fitted["admissible"]), (json!(gates), &json!(true)));
    assert!(fitted["difficulty"]["t19"].as_f64() > fitted["difficulty"]["t00"].as_f64());
    assert_eq!(fitted["suspect_tasks"], json!([]));

    assert_eq!(
        project.json(&["score", "results.csv", "--bank", "bank.json"], 0)["configs"],
        fitted["configs"]
    );
    let plain = project.json(&["score", "results.csv"], 0);
    assert_eq!(each(&plain["configs"], "quality"), json!([95.0, 85.0, 50.0, 25.0, 5.0]));
    assert_eq!(plain["configs"][0]["aiq"], Value::Null);
    insta::assert_snapshot!(project.aiq(&["calibrate", "results.csv"]).exits(0).stdout);
}

#[test]
fn a_failed_gate_names_its_tasks_and_fails_only_on_request() {
    let project = ladder([19, 17, 10, 5, 3]);
    let ran = project.aiq(&["calibrate", "results.csv", "--out", "bank.json"]).exits(0);
    ran.says("ceiling: too easy: harden or replace at least 1 of t00, t01, t02.");
    assert_eq!(project.json(&["calibrate", "results.csv", "--fail-on-gate"], 1)["admissible"], false);
    project
        .aiq(&["score", "results.csv", "--bank", "bank.json"])
        .exits(0)
        .says("practice only; it failed ceiling");
}

#[test]
fn a_bank_replaces_only_a_bank() {
    let project = ladder(SOUND);
    let results = project.read("results.csv");
    project
        .aiq(&["calibrate", "results.csv", "--out", "results.csv"])
        .exits(2)
        .says("exists and is not a bank");
    assert_eq!(project.read("results.csv"), results);
    for _ in 0..2 {
        project.aiq(&["calibrate", "results.csv", "--out", "bank.json"]).exits(0);
    }
    project.write("other.csv", "config,task,score\na,t01,1\na,new,1\n");
    project.aiq(&["score", "other.csv", "--bank", "bank.json"]).exits(2).says("it lacks 1 task (new)");
}

#[test]
fn adaptive_scoring_needs_a_bank_and_takes_tasks_near_each_ability() {
    let project = ladder(SOUND);
    project.aiq(&["score", "results.csv", "--adaptive", "6"]).exits(2).says("needs a bank");
    project.aiq(&["calibrate", "results.csv", "--out", "bank.json"]).exits(0);
    let scores = project.json(&["score", "results.csv", "--bank", "bank.json", "--adaptive", "6"], 0);
    assert_eq!(each(&scores["configs"], "scored"), json!([6, 6, 6, 6, 6]));
    assert_eq!(each(&scores["configs"], "rank"), json!([1, 2, 3, 4, 5]));
    assert!(
        scores["chosen"]["a"][5].as_str() > Some("t09") && scores["chosen"]["e"][5].as_str() < Some("t05")
    );
}

#[test]
fn compare_gives_a_verdict_with_cost_and_time() {
    let project = ladder(SOUND);
    let clear = project.json(&["compare", "results.csv", "c", "a"], 0);
    assert!((clear["difference"].as_f64().unwrap() + 45.0).abs() < 1e-9);
    assert!(clear["high"].as_f64() < Some(0.0) && clear["p"].as_f64() < Some(0.05));
    insta::assert_snapshot!(project.aiq(&["compare", "results.csv", "a", "b"]).exits(0).stdout);
    project.aiq(&["compare", "results.csv", "a", "z"]).exits(2).says("the configurations are a, b, c, d, e");
    project.aiq(&["compare", "results.csv", "a"]).exits(2).says("name two configurations after results.csv");
}

#[test]
fn drift_fails_on_a_drop_only_on_request() {
    let project = ladder(SOUND);
    project.aiq(&["drift", "results.csv"]).exits(2).says("add a `slot` column");
    let mut text = String::from("config,task,score,domain,slot\n");
    for (day, task) in (1..=30).flat_map(|day| (0..20).map(move |task| (day, task))) {
        let usual = (day * 7 + task * task) % 9 > 1;
        for (config, passed) in [("steady", usual), ("falling", usual && (day < 25 || task < 8))] {
            text += &format!("{config},t{task},{passed},d{},2026-08-{day:02}T03-00Z\n", u8::from(task < 8));
        }
    }
    project.write("slots.csv", text);
    let alarms = &project.json(&["drift", "slots.csv", "--fail-on-drop"], 1)["alarms"];
    let fields = ["config", "measure", "direction", "start", "strong"].map(|field| each(alarms, field));
    assert_eq!(json!(fields), json!([["falling"], ["score"], ["down"], ["2026-08-25T03-00Z"], [true]]));
    insta::assert_snapshot!(project.aiq(&["drift", "slots.csv"]).exits(0).stdout);
    project
        .aiq(&["drift", "slots.csv", "--fail-on-drop", "--since", "2026-08-25"])
        .exits(0)
        .says("no alarm so far");
    project.aiq(&["drift", "slots.csv", "--fail-on-drop", "--false-alarms-per-year", "1e-9"]).exits(0);
    project.aiq(&["drift", "slots.csv", "--false-alarms-per-year", "0"]).exits(2).says("more than 0");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = Project::new();
    project.aiq(&["score"]).exits(2).says("holds no finished run");
    project.aiq(&["score", "typo.csv"]).exits(2).says("typo.csv: no such file");
    project.write("bad.csv", "config,task,score\na,1,1\na,2,85\n,3,1\n");
    assert_eq!(each(&project.json(&["score", "bad.csv"], 2)["error"]["problems"], "line"), json!([3, 4]));
    std::fs::File::create(project.path("huge.csv")).unwrap().set_len((16 << 30) + 1).unwrap();
    project.aiq(&["score", "huge.csv"]).exits(2).says("over the limit of 16 GiB");
}
