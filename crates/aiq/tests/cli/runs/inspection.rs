//! `aiq show`, `aiq status` and `aiq export`.

use serde_json::json;

use super::fixture::*;
use crate::support::Project;

fn finished() -> (Project, serde_json::Value) {
    let agent = r"echo no > out.txt; echo changed > notes; rm gone; printf 'said \033[2J'; echo grumbled >&2";
    let project = project("", &[("x", agent)], &["a"]);
    project.write("tasks/a/workspace/notes", "first\n").write("tasks/a/workspace/gone", "bye\n");
    let report = project.json(&["run", "--no-verify"], 0);
    (project, report)
}

#[test]
fn a_cell_shows_its_checks_diff_and_transcript() {
    let (project, report) = finished();
    let shown = project.aiq(&["show", &report["run"].as_str().unwrap()[..10], "x", "a"]).exits(0);
    assert!(!shown.stdout.contains('\u{1b}'));
    let shown = shown.says("FAIL  out").says("\"no\"").says("-first\n+changed").says("gone: deleted file");
    shown.says(r"said \u{1b}[2J").says("grumbled");
    assert_eq!(project.json(&["show", package(&report).to_str().unwrap()], 0), report);
    for named in
        [package(&report), package(&report).join("envelope.json"), package(&report).with_file_name("")]
    {
        assert_eq!(project.json(&["show", named.to_str().unwrap()], 0)["cells"], report["cells"]);
        project.aiq(&["score", named.to_str().unwrap()]).exits(0);
        project.aiq(&["verify", named.to_str().unwrap(), "--corpus", "tasks"]).exits(0);
    }
    project.aiq(&["show", "latest", "x", "b"]).exits(2).says("no cell for the task");
    project.aiq(&["show", "1999"]).exits(2).says("aiq status lists the runs");
}

#[test]
fn status_tells_signed_from_verified() {
    let (project, _) = finished();
    let state = || project.json(&["status"], 0)["runs"][0]["state"].clone();
    assert_eq!(state(), "signed");
    project.aiq(&["verify", "latest", "--corpus", "tasks"]).exits(0);
    assert_eq!(state(), "verified");
    assert_eq!(Project::new().json(&["status"], 0)["runs"], json!([]));
}

#[test]
fn exports_hold_the_run_and_overwrite_nothing() {
    let (project, report) = finished();
    assert_eq!(project.aiq(&["export", "latest", "--format", "json"]).exits(0).json(), report);
    let csv = project.aiq(&["export", "latest", "--format", "csv"]).exits(0).stdout;
    assert!(
        csv.replace('"', "").starts_with("config,task,score") && csv.contains("\n\"x\",\"a\",0,"),
        "{csv}"
    );
    for name in ["one.tar", "two.tar"] {
        project.json(&["export", "latest", "--format", "tar", "--out", name], 0);
    }
    assert_eq!(project.read("one.tar"), project.read("two.tar"));
    project
        .aiq(&["export", "latest", "--format", "csv", "--out", "one.tar"])
        .exits(2)
        .says("does not exist yet");
    project.aiq(&["verify", "one.tar", "--corpus", "tasks"]).exits(0);
}
