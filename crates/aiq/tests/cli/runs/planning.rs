//! Which cells a run takes, and in what order.

use serde_json::json;

use super::fixture::*;

#[test]
fn a_dry_run_spends_and_writes_nothing() {
    let project = project(NO_SANDBOX, &[("x", ANSWER), ("y", ANSWER)], &["a1", "a2", "b"]);
    let plan = project.json(&["run", "--dry-run", "--only", "y", "--task", "a*", "--repeat", "3"], 0);
    assert_eq!([&plan["cells"], &plan["unbought"]], [6, 6]);
    project.aiq(&["run", "--dry-run"]).exits(0).says("2 configurations × 3 tasks × 1 repeat = 6 cells");
    assert!(calls(&project).is_empty() && !project.path(".aiq").exists());
}

#[test]
fn a_choice_that_names_nothing_or_too_much_is_refused() {
    let project = project(NO_SANDBOX, &[("careful", ANSWER)], &["a", "b"]);
    for (arguments, said) in [
        (["--only", "carefull"], "did you mean `careful`"),
        (["--task", "z*"], "no task matches"),
        (["--repeat", "4000000000"], "a run can hold"),
        (["--jobs", "0"], "--jobs"),
        (["--adaptive", "1"], "needs a bank"),
        (["--class=calibration", "--task=a"], "whole matrix"),
        (["--class", "official"], "needs the sandbox"),
    ] {
        let ran = project.aiq(&[&["run", "--json"], &arguments[..]].concat()).exits(2).says(said);
        assert!(ran.json()["error"]["message"].is_string());
    }
    assert!(calls(&project).is_empty());
}

#[test]
fn configurations_are_interleaved() {
    let project = project(NO_SANDBOX, &[("x", ANSWER), ("y", ANSWER)], &["a", "b"]);
    let report = project.json(&["run", "--jobs", "1", "--repeat", "2"], 0);
    assert_eq!(calls(&project), ["x a", "y a", "x b", "y b"].repeat(2));
    assert_eq!(report["configs"][0]["strict_pass"]["n"], 4);
}

#[test]
fn cells_run_side_by_side() {
    let meet = format!(r#"until [ $(wc -l < "$shared/calls") = 3 ]; do sleep 0.02; done; {ANSWER}"#);
    let project = project(
        &format!("{NO_SANDBOX}jobs = 3\nlimits.silence_seconds = 60"),
        &[("x", &meet)],
        &["a", "b", "c"],
    );
    assert_eq!(column(&project.json(&["run"], 0), "score"), json!([1.0, 1.0, 1.0]));
}

#[test]
fn an_adaptive_run_follows_each_configurations_ability() {
    let settings = format!("{NO_SANDBOX}bank = \"bank.json\"");
    let project =
        project(&settings, &[("strong", ANSWER), ("weak", "true")], &["t1", "t2", "t3", "t4", "t5"]);
    let logits = |logits: i64| logits * 1_000_000_000;
    let difficulty = json!({"t1": logits(-4), "t2": logits(-2), "t3": 0, "t4": logits(2), "t5": logits(4)});
    project.write(
        "bank.json",
        json!({"version": 1, "method": null, "difficulty": difficulty, "failed_gates": []}).to_string(),
    );
    let report = project.json(&["run", "--adaptive", "3", "--jobs", "1"], 0);
    assert_eq!(calls(&project), ["strong t3", "weak t3", "strong t4", "weak t2", "strong t5", "weak t1"]);
    let score = |config: usize| report["configs"][config]["aiq"]["score"].as_f64().unwrap();
    assert!(score(0) > 90.0 && score(1) < 10.0);
    assert_eq!(report["verification"]["verified"], true);
    project.aiq(&["run", "--adaptive", "6"]).exits(2).says("there are 5");
    assert!(project.json(&["run"], 0)["configs"][0]["aiq"]["se"].is_f64());
}
