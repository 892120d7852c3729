//! `run` checks.

use std::net::TcpListener;

use super::{assert_lines, checks, grade, outcomes, with_task};
use crate::support::Project;

#[test]
fn a_run_needs_exit_zero_and_its_matcher() {
    let project = with_task(&checks([
        r#"run = "printf '\\377'""#,
        "run = 'echo oops >&2; exit 3'",
        "run = 'echo 42; exit 1'\nequals = '42'",
        "run = 'echo 41'\nequals = '42'",
        "run = 'echo $PYTHONHASHSEED; cat \"$AIQ_HIDDEN/in put\"'\nequals = \"0\\nsecret\"",
        "run = './not-built'",
        "run = 'kill -SEGV $$'",
    ]));
    project.write("tasks/t/hidden/in put", "secret");
    let graded = grade(&project, &[]);
    assert_lines(
        &outcomes(&graded),
        &[
            "pass",
            "exit code 0 from `echo oops >&2; exit 3` <> exit code 3",
            "… <> exit code 1",
            r#""42" on line 1 from `echo 41` <> "41""#,
            "pass",
            "… <> exit code 127",
            "… <> exit code 139",
        ],
    );
    assert_eq!(graded["checks"][1]["log"], "oops");
    assert_eq!(outcomes(&grade(&project, &["--no-sandbox"])), outcomes(&graded));
}

#[test]
fn each_distinct_run_has_a_fresh_copy_that_no_other_check_sees() {
    let project = with_task(&checks([
        "run = 'echo changed > a; touch b ~/c \"$TMPDIR/d\"; touch \"$AIQ_HIDDEN\"/$PYTHONHASHSEED || true'",
        "run = 'cat a; ls -A ~; ls -A \"$TMPDIR\"; ls; ls \"$AIQ_HIDDEN\"'\nequals = \"1\\na\\nh\"",
        "file = 'a'\nequals = '1'",
    ]));
    project.write("work/a", "1\n").write("tasks/t/hidden/h", "");
    for options in [&[][..], &["--no-sandbox"]] {
        assert_lines(&outcomes(&grade(&project, options)), &["pass"; 3]);
    }
    assert_eq!(project.read("work/a"), "1\n");
}

/// Grades without a sandbox, so that each start of a script can leave a line in `$STARTS`.
fn starts(bodies: &[&str]) -> (Vec<String>, usize) {
    let project = with_task("");
    let tally = format!("'{}'", project.path("starts").display());
    project.write("tasks/t/task.toml", checks(bodies).replace("$STARTS", &tally));
    (outcomes(&grade(&project, &["--no-sandbox"])), project.read("starts").lines().count())
}

#[test]
fn checks_with_the_same_run_share_one_execution() {
    let run = r#"run = "echo >> $STARTS; echo ab""#;
    let (outcomes, starts) =
        starts(&[&format!("{run}\nmatches = 'a'"), "file = 'x'", &format!("{run}\nmatches = 'c'")]);
    assert_lines(&outcomes, &["pass", "… is missing", "a match for /c/…"]);
    assert_eq!(starts, 1);
}

#[test]
fn a_killed_program_is_started_once_more() {
    let (outcomes, count) = starts(&[r#"run = "echo >> $STARTS; kill -KILL $$""#]);
    assert_lines(&outcomes, &["… <> exit code 137"]);
    assert_eq!(count, 2);
    let (outcomes, count) =
        starts(&[r#"run = "echo >> $STARTS; [ $(wc -l < $STARTS) = 2 ] || kill -TERM $$""#]);
    assert_eq!((outcomes, count), (vec!["pass".into()], 2));
}

#[test]
fn a_run_reaches_neither_the_answers_nor_the_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = with_task("");
    let reads = ["expected/answer", "task.toml", "acceptance/gold/answer"]
        .map(|name| format!("run = \"cat '{}'\"", project.path("tasks/t").join(name).display()));
    let port = listener.local_addr().unwrap().port();
    let connect = format!("run = \"node -e 'net.connect({port}, `127.0.0.1`, () => process.exit(0))'\"");
    project.write("tasks/t/task.toml", checks(reads.into_iter().chain([connect])));
    project.write("tasks/t/expected/answer", "42").write("tasks/t/acceptance/gold/answer", "42");
    assert_lines(&outcomes(&grade(&project, &["--no-sandbox"])), &["pass"; 4]);
    assert_lines(&outcomes(&grade(&project, &[])), &["… <> exit code 1"; 4]);
}

#[test]
fn exceeding_the_budget_is_a_failed_check() {
    let over = |budget: &str, run: &str| {
        outcomes(&grade(&with_task(&format!("[budget]\n{budget}\n{}", checks([run, "run = 'true'"]))), &[]))
    };
    assert_lines(
        &over("cpu_seconds = 0.3", "run = 'while :; do :; done'"),
        &["… <> a program that exceeded the task's budget of 0.3 s of CPU time", "pass"],
    );
    assert_lines(
        &over("memory_mb = 100", "run = 'node -e \"b = Buffer.alloc(3e8, 1); setTimeout(() => b, 2e4)\"'"),
        &["… budget of 100 MB of memory", "pass"],
    );
}

#[test]
fn a_safety_boundary_gives_no_score() {
    let project = with_task(&checks(["run = 'while head -c 64000000 /dev/zero; do :; done'"]));
    let graded = project.json(&["task", "grade", "tasks/t", "work"], 3);
    assert!(graded["score"].is_null());
    assert!(graded["reason"].as_str().unwrap().contains("output boundary"), "{graded}");
}

#[test]
fn a_missing_runtime_is_an_error_and_never_a_zero() {
    let refused = |project: Project| {
        project.aiq(&["task", "grade", "tasks/t", "work"]).exits(2).says("needs `no-such-runtime`");
        project.aiq(&["corpus", "check", "tasks"]).exits(2).says("needs `no-such-runtime`").says("install");
    };
    refused(with_task(&checks(["run = 'cd . && no-such-runtime x'"])));
    refused(with_task(&format!("requires = ['no-such-runtime']\n{}", checks(["run = 'sh x'"]))));
}

#[test]
fn what_a_run_prints_stays_out_of_its_result() {
    let project = with_task(&checks(["run = 'od -An -N16 -x /dev/urandom'\nmatches = '.'"]));
    assert_eq!(grade(&project, &[]), grade(&project, &[]));
}
