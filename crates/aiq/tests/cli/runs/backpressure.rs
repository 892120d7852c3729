//! A provider's refusal leaves cells pending, and so does the spending cap.

use serde_json::json;

use super::fixture::*;

#[test]
fn a_paused_configuration_waits_while_the_others_finish() {
    let limited = format!(r#"[ -e "$shared/go" ] || exit 75; {ANSWER}"#);
    let project = project(
        &format!("{NO_SANDBOX}jobs = 1"),
        &[("limited", &limited), ("free", ANSWER)],
        &["a", "b", "c"],
    );
    let report = project.json(&["run"], 75);
    assert_eq!(calls(&project), ["limited a", "free a", "free b", "free c"]);
    assert_eq!([&report["configs"][0]["pending"], &report["configs"][1]["scored"]], [3, 3]);
    assert!(report["configs"][0]["quality"].is_null() && report["holds"][0]["model"] == "limited");
    raise(&project, "go");
    let resumed = project.json(&["run"], 0);
    assert_eq!((&resumed["run"], column(&resumed, "attempts")), (&report["run"], json!([2, 1, 1, 1, 1, 1])));
}

#[test]
fn a_cell_that_is_always_refused_does_not_starve_the_rest() {
    let agent = format!("[ $task = a ] && exit 75; {ANSWER}");
    let project = project(&format!("{NO_SANDBOX}jobs = 1"), &[("x", &agent)], &["a", "b"]);
    project.aiq(&["run"]).exits(75).says("asked to be tried later");
    assert_eq!(column(&project.json(&["run"], 75), "status"), json!(["pending", "scored"]));
}

#[test]
fn wait_sleeps_through_a_pause_and_counts_the_failed_attempts_usage() {
    let agent = format!(
        r#"echo '{{"type":"usage","input":100,"output":7}}' > "$AIQ_EVENTS"; mkdir "$shared/once" && exit 75; {ANSWER}"#
    );
    let project = project(NO_SANDBOX, &[("x", &agent)], &["a"]);
    let report = project.json(&["run", "--wait"], 0);
    let cell = cell(&report, "x", "a");
    assert_eq!([&cell["attempts"], &cell["tokens"]["input"], &cell["tokens"]["output"]], [2, 200, 14]);
}

#[test]
fn the_spending_cap_counts_earlier_invocations() {
    let agent =
        format!(r#"echo '{{"type":"usage","input":1000,"output":100000}}' > "$AIQ_EVENTS"; {ANSWER}"#);
    let project = project(
        &format!("{NO_SANDBOX}jobs = 1\nmax_cost_usd = 1.5"),
        &[("x", &agent)],
        &["a", "b", "c", "d"],
    );
    extend(&project, "model = \"mine\"\n[prices.mine]\ndate = 2026-08-02\ninput = 0\noutput = 10\n");
    let report =
        project.aiq(&["run", "--json", "--wait"]).exits(75).says("spending cap of $1.5").says("$2.00").json();
    assert_eq!(column(&report, "cost_usd"), json!([1.0, 1.0, null, null]));
    project.aiq(&["run"]).exits(75);
    assert_eq!(calls(&project).len(), 2);
    assert_eq!(project.json(&["run", "--max-cost", "4"], 0)["configs"][0]["cost_usd"], 4.0);
}
