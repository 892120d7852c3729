//! Safety boundaries give null and say which was crossed. Below them, awkward agents are scored as usual.

use std::fs;

use serde_json::json;

use super::fixture::*;
use crate::support::Ran;

#[track_caller]
fn assert_crosses(limit: &str, agent: &str, boundary: &str) {
    for settings in ["", NO_SANDBOX] {
        let project =
            project(&format!("{settings}limits.{limit}"), &[("x", &format!("{ANSWER}; {agent}"))], &["a"]);
        let report = project.json(&["run"], 3);
        let cell = cell(&report, "x", "a");
        assert!(cell["score"].is_null() && cell["reason"].as_str().unwrap().contains(boundary), "{cell}");
        assert_eq!(report["verification"]["verified"], true);
        assert_eq!(fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn silence() {
    assert_crosses("silence_seconds = 1", "sleep 600", "silence boundary");
}

#[test]
fn output() {
    assert_crosses("output_mb = 1", "yes >&2", "output boundary");
}

#[test]
fn memory() {
    let hog = "node -e 'const b = Buffer.alloc(2e8, 1); setTimeout(() => b, 6e5)'";
    assert_crosses("memory_mb = 150", hog, "memory boundary");
}

#[test]
fn processes() {
    assert_crosses(
        "processes = 20",
        "for i in $(seq 30); do sleep 600 & done; wait",
        "process count boundary",
    );
}

#[test]
fn workspace_size() {
    assert_crosses("workspace_mb = 100", "truncate -s 1T sparse", "workspace size boundary");
    assert_crosses(
        "workspace_mb = 1",
        "head -c 2000000 /dev/zero > $TMPDIR/x; sleep 600",
        "workspace size boundary",
    );
}

#[test]
fn file_count() {
    assert_crosses("workspace_files = 50", "touch $(seq 60)", "file count boundary");
}

#[test]
fn depth() {
    let burrow = "python3 -c 'import os\nfor _ in range(6000): os.mkdir(\"d\"); os.chdir(\"d\")'";
    assert_crosses("workspace_files = 9000", burrow, "depth boundary");
}

#[test]
fn a_slow_agent_that_keeps_talking_has_no_deadline() {
    let agent = format!("for i in $(seq 40); do echo .; sleep 0.1; done; {ANSWER}");
    let project = project("limits.silence_seconds = 3", &[("x", &agent)], &["a"]);
    assert_eq!(column(&project.json(&["run"], 0), "score"), json!([1.0]));
}

#[test]
fn a_check_that_crosses_a_boundary_gives_null() {
    let project = project("limits.output_mb = 1", &[("x", ANSWER)], &["a"]);
    project.write("tasks/a/task.toml", "[[check]]\nid = \"a\"\nrun = \"yes\"\n");
    let report = project.json(&["run"], 3);
    assert!(
        cell(&report, "x", "a")["reason"]
            .as_str()
            .unwrap()
            .starts_with("a check crossed the output boundary")
    );
}

#[test]
fn an_unread_prompt_and_a_split_character_do_no_harm() {
    let project = project("", &[("x", r"printf 'caf\303'; sleep 0.1; printf '\251'")], &["a"]);
    project.write("tasks/a/prompt.md", "long ".repeat(210_000));
    project.write("tasks/a/task.toml", "[[check]]\nid = \"a\"\nresponse = true\nequals = \"café\"\n");
    assert_eq!(column(&project.json(&["run"], 0), "score"), json!([1.0]));
}

#[test]
fn unreadable_and_oddly_named_files_are_sealed_and_removed() {
    let agent = format!(
        r#"{ANSWER}; mkdir -p a/b "$HOME/c"; touch a/b/f "$HOME/c/f" "$(printf 'x\377\n%%41')"; chmod 0 out.txt a/b/f a/b a "$HOME/c" ."#
    );
    let project = project(NO_SANDBOX, &[("x", &agent)], &["a"]);
    // Without capabilities, modes bind root too.
    let mut command = wrapped(
        &["bwrap", "--dev-bind", "/", "/", "--cap-drop", "ALL"],
        &project.command(&["run", "--json"]),
    );
    assert_eq!(column(&Ran::of(&mut command).exits(0).json(), "score"), json!([1.0]));
    assert_eq!(fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
}

#[test]
fn huge_transcripts_fit_under_a_memory_cap() {
    let agent = format!(
        r#"yes '{{"type":"tool","name":"read"}}' | head -n 400000 > "$AIQ_EVENTS"
        head -c 300000000 /dev/zero; sleep 8108 & {ANSWER}"#
    );
    let project = project("", &[("x", &agent)], &["a"]);
    let capped = |arguments: &[&str]| {
        Ran::of(&mut wrapped(&["prlimit", "--data=100000000"], &project.command(arguments))).exits(0).json()
    };
    let report = capped(&["run", "--json"]);
    assert_eq!(
        [&report["cells"][0]["score"], &report["cells"][0]["tool_calls"]],
        [&json!(1.0), &json!({"read": 400_000})]
    );
    assert_eq!(capped(&["show", "latest", "x", "a", "--json"])["response"]["bytes"], 300_000_000);
    assert_eq!(sleepers("8108"), 0);
}
