//! Shards: side by side, on Slurm, and as a Kubernetes Job.

mod engines;
mod merging;

use serde_json::{Value, json};

use crate::runs::fixture;
use crate::support::Project;

const TASKS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// `some` solves half the tasks. While the flag `hold` is raised, its cell `f` waits.
fn project(settings: &str) -> Project {
    let some = format!(
        "while [ $task = f ] && [ -e $shared/hold ]; do sleep 0.1; done; case $task in [ace]) {};; esac",
        fixture::ANSWER
    );
    fixture::project(settings, &[("all", fixture::ANSWER), ("some", &some)], &TASKS)
}

/// What must not depend on how a run was taken.
fn scores(report: &Value) -> Value {
    let figures =
        |it: &Value| json!([it["id"], it["quality"], it["task_mix"], it["strict_pass"], it["rank"]]);
    let configs: Value = report["configs"].as_array().unwrap().iter().map(figures).collect();
    let cells = ["config", "task", "repeat", "score"].map(|field| fixture::column(report, field));
    json!([configs, cells])
}
