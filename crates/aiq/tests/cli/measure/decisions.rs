//! `aiq run --until-decided`, `--focus`, and the price of a run.

use std::fs;
use std::process::Stdio;

use aiq_evidence::{Envelope, PrivateKey, Run, Statement};
use serde_json::{Value, json};

use super::each;
use crate::runs::fixture::{self, ANSWER, NO_SANDBOX};
use crate::support::{Project, Ran};

/// Solves the tasks before this one, and reports so many thousand output tokens at a dollar each thousand.
fn agent(solved: usize, dollars: u32) -> String {
    let usage = json!({"type": "usage", "input": 0, "output": 1000 * dollars});
    format!("echo '{usage}' >> \"$AIQ_EVENTS\"; test ${{task#t}} -lt {solved} && {ANSWER}; true")
}

fn project(agents: &[(&str, String)], tasks: usize) -> Project {
    let tasks: Vec<_> = (0..tasks).map(|task| format!("t{task}")).collect();
    let project = fixture::project("", &[], &Vec::from_iter(tasks.iter().map(String::as_str)));
    configure(&project, agents);
    project
}

fn configure(project: &Project, agents: &[(&str, String)]) {
    let agents: Vec<_> = agents.iter().map(|(id, script)| (*id, script.as_str())).collect();
    fixture::configure(
        project,
        &format!("{NO_SANDBOX}jobs = 3\n[prices.m]\ndate = 2026-08-02\ninput = 1\noutput = 1000\n"),
        &agents,
    );
    project.write("aiq.toml", project.read("aiq.toml").replace("agent = ", "model = \"m\"\nagent = "));
}

fn three() -> Project {
    project(&[("dear", agent(9, 3)), ("cheap", agent(9, 2)), ("weak", agent(1, 1))], 12)
}

fn count(report: &Value, config: &str) -> usize {
    each(&report["cells"], "config").as_array().unwrap().iter().filter(|it| *it == config).count()
}

#[test]
fn a_run_stops_at_the_cap_resumes_to_a_recommendation_and_then_buys_nothing() {
    let project = three();
    let command = ["run", "--until-decided", "--margin", "10"];
    let capped = project.json(&[&command[..], &["--max-cost", "20"]].concat(), 75);
    assert_eq!(
        json!([capped["recommendation"]["config"], capped["holds"][0]["kind"]]),
        json!([null, "spending_cap"])
    );

    let report = project.json(&command, 0);
    assert_eq!(json!([report["run"], report["verification"]["verified"]]), json!([capped["run"], true]));
    let advice = &report["recommendation"];
    assert_eq!(
        json!([advice["config"], advice["margin"], advice["more_cells"], advice["ruled_out"]]),
        json!(["cheap", 10.0, 0, ["weak"]])
    );
    assert!(2 * count(&report, "weak") < count(&report, "cheap"), "{}", report["configs"]);
    let bought = fixture::calls(&project).len();
    assert_eq!(bought, report["cells"].as_array().unwrap().len());

    let scored = project.json(&["score", "--margin", "10", "--fail-on-undecided"], 0);
    assert_eq!(
        json!([scored["recommendation"]["config"], scored["configs"][0]["mean"]]),
        json!(["cheap", 75.0])
    );
    project.aiq(&command).exits(0).says("nothing was bought").says("Use cheap");
    assert_eq!(fixture::calls(&project).len(), bought);
}

#[test]
fn the_cells_of_a_run_that_is_left_unfinished_can_join_the_history() {
    let project = three();
    let capped = project.json(&["run", "--until-decided", "--max-cost", "20"], 75);
    let bought = fixture::calls(&project).len();
    let kept = project.json(&["regrade", capped["run"].as_str().unwrap()], 0)["regraded"][0].take();
    assert_eq!(json!([kept["cells"], kept["verification"]["verified"]]), json!([bought, true]));
    let scored = each(&project.json(&["score"], 0)["configs"], "scored");
    let scored: u64 = scored.as_array().unwrap().iter().filter_map(Value::as_u64).sum();
    assert_eq!([scored as usize, fixture::calls(&project).len()], [bought; 2]);
}

#[test]
fn replay_rejects_a_run_that_dropped_a_cell_or_stopped_early() {
    let project = three();
    let package =
        fixture::package(&project.json(&["run", "--until-decided", "--margin", "20", "--no-verify"], 0));
    let file = package.join("envelope.json");
    let honest = Envelope::parse(&fs::read(&file).unwrap()).unwrap().peek::<Run>().unwrap();
    let key = PrivateKey::load(&project.path(".aiq/keys/runner.key")).unwrap();
    let forge = |change: fn(&mut Run), words| {
        let mut run = honest.predicate.clone();
        change(&mut run);
        run.aggregates = aiq_measure::aggregates(&run);
        let artifacts = aiq_evidence::Artifacts::at(package.join("artifacts"));
        let subject = aiq_evidence::Subject::of_package(
            run.plan.digest(),
            honest.predicate.artifacts(&artifacts).unwrap(),
        );
        fs::write(&file, Envelope::sign(&Statement::new(subject, run), &key).to_bytes()).unwrap();
        project.aiq(&["verify", package.to_str().unwrap()]).exits(1).says(words);
    };
    forge(
        |run| drop((run.cells.remove(5), run.awaited.remove(5))),
        "not the one that the results before it call for",
    );
    forge(|run| (_, _) = (run.cells.truncate(20), run.awaited.truncate(20)), "stopped before it was decided");
}

#[test]
fn a_run_gives_up_a_broken_agent_and_ends_where_tasks_are_too_easy() {
    let project = project(&[("a", agent(6, 1)), ("b", agent(6, 1)), ("broken", "exit 1".into())], 6);
    let report = project.json(&["run", "--until-decided", "--margin", "1"], 3);
    assert_eq!(report["recommendation"]["outcome"], "too_easy");
    assert_eq!(report["recommendation"]["notes"], json!(["Left out for having no score: broken."]));
    assert!(count(&report, "broken") < 9);
    project.aiq(&["run", "--until-decided", "--margin", "1"]).exits(0).says("--fill tries it again");
}

#[test]
fn a_plain_run_recommends_from_the_whole_history() {
    let project = project(&[("good", agent(12, 2)), ("bad", agent(0, 1))], 12);
    project.aiq(&["run", "--task", "t1", "--fail-on-undecided"]).exits(1).says("Undecided");
    project.aiq(&["run"]).exits(0).says("good scores 100.0").says("$2.00 a solved task");
    let partial = project.json(&["run", "--only", "bad", "--task", "t1", "--fail-on-undecided"], 0);
    assert_eq!(json!([partial["recommendation"]["config"], partial["history_runs"]]), json!(["good", 3]));
}

#[test]
fn focus_takes_the_tasks_that_vary_and_also_in_a_slot() {
    let wavering = format!("test $task = t3 -a -e \"$shared/later\" || {ANSWER}");
    let project = project(&[("a", wavering)], 8);
    project.aiq(&["run", "--repeat", "3"]).exits(0);
    fixture::raise(&project, "later");
    project.aiq(&["run", "--repeat", "3"]).exits(0);
    let report = project.json(&["run", "--focus", "4"], 0);
    assert_eq!(
        json!([each(&report["cells"], "task"), report["verification"]["verified"]]),
        json!([["t3", "t3", "t3", "t3"], true])
    );
    assert_eq!(report["history"][0]["rank"], 1);

    project.set_clock("2027-03-01T03:10:00Z".parse().unwrap());
    let slot = project.json(&["run", "--slot", "due", "--focus", "3"], 0);
    assert_eq!(
        json!([each(&slot["cells"], "task"), slot["score"]["state"]]),
        json!([["t3", "t3", "t3"], "published"])
    );
    project.aiq(&["run", "--focus", "3", "--class", "calibration"]).exits(2).says("takes the whole matrix");
}

#[test]
fn a_dry_run_gives_the_price_from_the_history_or_a_stated_range() {
    let project = three();
    project.aiq(&["run", "--dry-run"]).exits(0).says("With no history for cheap, dear, weak");
    project.aiq(&["run"]).exits(0);
    let forecast = project.json(&["run", "--dry-run", "--repeat", "6"], 0)["forecast"].take();
    assert_eq!(
        json!([forecast["cost_usd"], forecast["assumed"], forecast["detectable"]]),
        json!([[432.0, 432.0], [], 14.0])
    );

    configure(&project, &[("dear", agent(9, 3)), ("cheap", agent(8, 2))]);
    assert_eq!(project.json(&["run", "--dry-run"], 0)["forecast"]["assumed"], json!(["cheap"]));
    let earlier =
        project.json(&["run", "--dry-run", "--until-decided"], 0)["until_decided"]["earlier"].take();
    assert_eq!(each(&earlier, "config"), json!(vec!["dear"; 12]));
}

#[test]
fn a_terminal_user_is_asked_before_a_first_large_run() {
    let project = project(&[("a", agent(1, 1))], 2);
    let at_terminal = |flags: &str, typed: &str| {
        let aiq = project.command(&[]);
        let line = format!("{} run --no-verify {flags}", aiq.get_program().display());
        let mut script = std::process::Command::new("script");
        script.args(["-qec", &line, "/dev/null"]).current_dir(project.path("")).env_clear();
        script.envs(aiq.get_envs().filter_map(|(name, value)| Some((name, value?))));
        fs::write(project.outside("typed"), typed).unwrap();
        Ran::of(script.stdin(Stdio::from(fs::File::open(project.outside("typed")).unwrap())))
    };
    at_terminal("--repeat 50", "n\n").exits(2).says("This run takes 100 cells").says("declined");
    assert!(fixture::calls(&project).is_empty());
    at_terminal("--repeat 50 --max-cost 1", "n\n").exits(75);
}

#[test]
fn an_alarm_can_be_accepted_and_ends_with_its_configuration() {
    let fading = format!("test -e \"$shared/later\" || {ANSWER}");
    let project = project(&[("a", fading.clone()), ("b", fading.clone())], 16);
    for run in 0..4 {
        if run == 3 {
            fixture::raise(&project, "later");
        }
        project.aiq(&["run", "--no-verify"]).exits(0);
    }
    project.aiq(&["drift", "--fail-on-drop"]).exits(1).says("the model m: mean task score fell 100.0 points");
    project.aiq(&["drift", "--accept", "c"]).exits(2).says("alarms stand on a, b, m");
    project.aiq(&["drift", "--accept", "a", "--fail-on-drop"]).exits(1);
    configure(&project, &[("a", fading)]);
    let alarms = project.json(&["drift", "--fail-on-drop"], 0)["alarms"].take();
    let on_score =
        Value::from_iter(alarms.as_array().unwrap().iter().filter(|it| it["measure"] == "score").cloned());
    assert_eq!(each(&on_score, "ended"), json!(["accepted", "accepted", "retired"]));
}

#[test]
fn the_markdown_summary_holds_the_recommendation_and_the_comparison() {
    let project = project(&[("before", agent(12, 1)), ("after", agent(2, 3))], 12);
    project.aiq(&["run"]).exits(0);
    let summary = project.aiq(&["export", "latest", "--format", "markdown"]).exits(0);
    summary
        .says("**Use before:")
        .says("### Compared with before")
        .says("| after | worse | -83.3 |")
        .says("| +200% |");
    project
        .aiq(&["compare", "after", "before", "--fail-on-undecided", "--margin", "5"])
        .exits(1)
        .says("is worse");
}
