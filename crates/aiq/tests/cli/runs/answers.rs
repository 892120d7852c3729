//! The agent's mistakes score zero, and everyone else's score null.

use std::fs;

use serde_json::json;

use super::fixture::*;
use crate::support::Ran;

#[test]
fn a_run_is_scored_signed_and_replayed() {
    let half = format!("[ $task = a ] && {ANSWER}; echo finished");
    let project = project("", &[("right", ANSWER), ("half", &half)], &["a", "b"]);
    let ran = project.aiq(&["run", "--json"]).exits(0).says("half on b: 0  [").says("4/4 cells");
    let report = ran.json();
    assert_eq!((&report["class"], &report["sandbox"]), (&json!("practice"), &json!("bubblewrap")));
    assert_eq!(column(&report, "score"), json!([1.0, 1.0, 1.0, 0.0]));
    let half = &report["configs"][1];
    assert_eq!([&half["quality"], &half["scored"], &half["aiq"]], [&json!(50.0), &json!(2), &json!(null)]);
    assert_eq!([&half["strict_pass"]["passed"], &half["strict_pass"]["n"]], [1, 2]);
    let unknown = cell(&report, "right", "a");
    assert!(unknown["tokens"].is_null() && unknown["cost_usd"].is_null() && unknown["wall_ms"].is_u64());
    assert_eq!(report["verification"]["attestation"]["independence"], "self_verified");
    assert_eq!(project.read(".aiq/.gitignore"), "*\n");
    assert_eq!(fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
}

#[test]
fn odd_answer_files_score_zero_and_stay_in_the_denominator() {
    for settings in ["", NO_SANDBOX] {
        let agent = r#"case $task in
            right) echo ok > out.txt;;
            binary) printf 'ok\377' > out.txt;;
            fifo) mkfifo out.txt;;
            folder) mkdir out.txt;;
            inner-link) echo ok > real; ln -s real out.txt;;
            outer-link) ln -s "$shared/answer" out.txt;;
            endless-link) ln -s /dev/zero out.txt;;
            no-workspace) rm -rf "$PWD" 2>&-; true;;
        esac"#;
        let tasks = [
            "right",
            "inner-link",
            "absent",
            "binary",
            "fifo",
            "folder",
            "outer-link",
            "endless-link",
            "no-workspace",
        ];
        let project = project(settings, &[("odd", agent)], &tasks);
        fs::write(shared(&project, "answer"), "ok\nonly outside").unwrap();
        let report = project.json(&["run"], 0);
        for task in &tasks[2..] {
            assert_eq!(cell(&report, "odd", task)["score"], 0.0, "{task}");
        }
        assert_eq!(
            [&report["configs"][0]["strict_pass"]["passed"], &report["configs"][0]["strict_pass"]["n"]],
            [2, 9]
        );
        assert!(files(&package(&report)).iter().all(|file| fs::read(file).unwrap() != b"ok\nonly outside"));
    }
}

#[test]
fn a_check_is_not_led_out_of_the_workspace_by_a_link() {
    let project = project(NO_SANDBOX, &[("linker", r#"ln -s "$shared/answer" out.txt"#)], &["a"]);
    fs::write(shared(&project, "answer"), "ok").unwrap();
    project.write("tasks/a/task.toml", "[[check]]\nid = \"out\"\nrun = \"cat out.txt\"\nequals = \"ok\"\n");
    assert_eq!(column(&project.json(&["run"], 0), "score"), json!([0.0]));
}

#[test]
fn a_background_writer_earns_nothing() {
    for (settings, nap) in [("", "8101"), (NO_SANDBOX, "8102")] {
        // The writer holds the output pipe and a session of its own, and answers as soon as its nap is cut short.
        let late =
            format!("setsid sh -c 'trap \"\" TERM HUP; touch ready; sleep {nap} & sleep 20; {ANSWER}' &");
        let agent = format!("({late}); until [ -e ready ]; do sleep 0.01; done");
        let project = project(settings, &[("late", &agent)], &["a"]);
        assert_eq!(column(&project.json(&["run"], 0), "score"), json!([0.0]));
        assert_eq!(sleepers(nap), 0);
    }
}

#[test]
fn a_failing_agent_is_invalid_and_unranked() {
    let failing = format!("{ANSWER}; [ $task = a ] || {{ echo out of order >&2; exit 1; }}");
    let project = project("", &[("failing", &failing), ("killed", "kill -9 $$")], &["a", "b"]);
    let report = project.json(&["run"], 3);
    assert_eq!(column(&report, "status"), json!(["scored", "invalid", "invalid", "invalid"]));
    assert_eq!(column(&report, "score"), json!([1.0, null, null, null]));
    assert!(cell(&report, "failing", "b")["reason"].as_str().unwrap().contains("exit code 1: out of order"));
    let config = &report["configs"][0];
    assert_eq!([&config["rank"], &config["quality_range"]], [&json!(null), &json!([50.0, 100.0])]);
    assert_eq!(report["verification"]["verified"], true);
}

#[test]
fn a_credential_reaches_no_artifact_or_log() {
    let key = "dummy-key-5d41402abc4b2a76";
    let leak = r#"echo $MY_KEY; echo $MY_KEY >&2; echo $MY_KEY > copy; touch $MY_KEY; ln -s $MY_KEY link
        printf '{"type":"tool","name":"%s"}\n' $MY_KEY > $AIQ_EVENTS; echo ok > out.txt; [ $task = a ]"#;
    let project = project("", &[("leaky", leak)], &["a", "b"]);
    extend(&project, "env = [\"MY_KEY\"]\n");
    let ran = Ran::of(project.command(&["run", "--json"]).env("MY_KEY", key)).exits(3);
    assert_eq!(column(&ran.json(), "score"), json!([1.0, null]));
    assert!(!ran.stdout.contains(key) && !ran.stderr.contains(key));
    for file in files(&project.path(".aiq")) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(key), "{file:?}");
    }
    project.aiq(&["show", "latest", "leaky", "a"]).exits(0).says("+[redacted]");
}

#[test]
fn a_command_agent_is_probed_only_on_request() {
    let obeys = r#"[ -e challenge.txt ] && (sha256sum || shasum -a 256) < challenge.txt > marker.txt; echo ok > out.txt"#;
    let project = project(NO_SANDBOX, &[("obeys", obeys), ("fakes", "echo 0 > marker.txt")], &["a"]);
    project.write("aiq.toml", project.read("aiq.toml").replace("read =", "preflight = true\nread ="));
    let report = project.json(&["run"], 0);
    assert_eq!(column(&report, "status"), json!(["scored", "unsupported"]));
    assert_eq!(column(&report, "score"), json!([1.0, null]));
    assert!(!calls(&project).contains(&"fakes a".into()));
    project.aiq(&["run", "--only", "fakes"]).exits(2).says("preflight failed");

    let strict = project.json(&["run", "--class", "calibration"], 3);
    assert_eq!(column(&strict, "status"), json!(["missing", "unsupported"]));
    assert_eq!(calls(&project).iter().filter(|call| *call == "obeys a").count(), 1);
}

#[test]
fn a_tools_check_needs_reported_calls() {
    let reports = r#"echo '{"type":"tool","name":"command","command":"make secret-target"}' > $AIQ_EVENTS"#;
    let project = project("", &[("reports", reports), ("silent", "true")], &["a"]);
    project.write(
        "tasks/a/task.toml",
        "[[check]]\nid = \"once\"\ntools = { command = \"make secret-target\", max = 1 }\n",
    );
    let report = project.json(&["run", "--class", "calibration"], 0);
    assert_eq!(column(&report, "status"), json!(["scored", "unsupported"]));
    assert_eq!(cell(&report, "reports", "a")["tool_calls"], json!({"command": 1}));
    for file in files(&package(&report).join("artifacts")) {
        assert!(!fs::read_to_string(&file).unwrap().contains("secret-target"), "{file:?}");
    }
}
