//! Which of a project's runs share a trend line.

use std::fs;

use serde_json::{Value, json};

use crate::gateway::web::Served;
use crate::runs::fixture::{self, ANSWER};

#[test]
fn a_line_joins_only_complete_runs_of_the_same_definition_and_tasks() {
    let agents = [("same", ANSWER), ("redefined", ANSWER), ("flaky", "[ ! -e \"$shared/$task\" ]")];
    let project = fixture::project("", &agents, &["a", "b"]);
    let served = Served::start(&mut project.command(&["serve"]));
    project.json(&["run"], 0);
    fixture::configure(&project, "", &[agents[0], ("redefined", "true"), agents[2]]);
    project.json(&["run", "--task", "a"], 0);
    fixture::raise(&project, "b");
    let repeated = project.json(&["run", "--repeat", "2"], 3);
    project.demo();

    let trends = served.web.get("local/trends");
    let quality = |id: &str| trends["configs"][id]["quality"].clone();
    assert_eq!(
        agents.map(|(id, _)| quality(id)),
        [json!([100.0, 100.0]), json!([null, 0.0]), json!([0.0, null])]
    );
    assert_eq!(
        trends["configs"]["same"]["wall_ms"][1],
        repeated["configs"][0]["wall_ms"].as_u64().unwrap() / 2
    );
    assert!(trends["left_out"] == 1 && trends["synthetic"] == false && trends["missed"] == json!([]));
    let watched = |drift: &Value| drift["configs"].clone();
    assert_eq!(watched(&trends["drift"]), watched(&project.json(&["drift"], 0)));
    assert_eq!(served.web.get("status")["project"]["newest"], repeated["run"]);

    fs::remove_dir_all(fixture::package(&repeated).parent().unwrap()).unwrap();
    assert_eq!(served.web.get("local/trends")["slots"].as_array().unwrap().len(), 1);
}

#[test]
fn an_exported_run_joins_the_history_once_and_a_bad_one_is_named() {
    let project = fixture::project("", &[("agent", ANSWER)], &["task"]);
    let served = Served::start(&mut project.command(&["serve"]));
    let started = project.json(&["run"], 0)["started_at"].take();
    let csv = project.aiq(&["export", "latest", "--format", "csv"]).exits(0).stdout;
    let at = |time| csv.replace(started.as_str().unwrap(), time).replace("practice", "official");
    project
        .write(".aiq/imported/from CI.csv", at("2026-01-01T03:00:00Z"))
        .write(".aiq/imported/again.csv", &csv);
    project.write(".aiq/imported/later.csv", at("2026-01-02 03:00"));

    let trends = served.web.get("local/trends");
    assert_eq!(trends["slots"].as_array().unwrap()[..2], ["from CI", "later"]);
    assert_eq!(trends["missed"], json!(["2026-01-01T15:00:00Z"]));
    assert!(trends["drift"]["slots"] == 3 && project.json(&["drift"], 0)["slots"] == 3);
    let listed = served.web.get("local/runs/from%20CI");
    assert!(listed["state"] == "imported" && listed["class"] == "practice" && listed["chain"] == json!([]));

    project.write(".aiq/imported/plain.csv", "config,task,score\nagent,task,1\n");
    project.aiq(&["drift"]).exits(2).says("plain.csv has no `aiq_method`");
    let problems = served.web.get("status")["project"]["problems"].to_string();
    assert!(problems.contains("again repeats a run") && problems.contains("plain.csv has no"), "{problems}");
    project.write(
        ".aiq/imported/plain.csv",
        at("2026-01-03").replace("wall_ms", "y").replace("\"status\"", "wall_ms"),
    );
    project.aiq(&["drift"]).exits(0).says("so the column `wall_ms` is left out");
    assert_eq!(served.web.get("local/trends")["drift"]["slots"], 4);
}
