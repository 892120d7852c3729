//! The flags that fail a CI job.

use crate::support::Project;

/// Two configurations that solve the same 30 of 40 tasks, at these costs.
fn level(costs: [&str; 2]) -> Project {
    let project = Project::new();
    let rows = ["new", "old"].into_iter().zip(costs).flat_map(|(config, cost)| {
        (0..40).map(move |task| format!("{config},t{task},{},{cost}\n", u8::from(task < 30)))
    });
    project.write("r.csv", format!("config,task,score,cost_usd\n{}", String::from_iter(rows)));
    project
}

fn compare(project: &Project, flags: &[&str]) -> crate::support::Ran {
    project.aiq(&[&["compare", "r.csv", "new", "old"], flags].concat())
}

#[test]
fn equal_scores_at_a_higher_cost_fail_a_limit_on_its_growth() {
    let project = level(["100", "1"]);
    compare(&project, &["--fail-on-worse"]).exits(0);
    compare(&project, &["--fail-on-cost-growth", "25%"]).exits(1).says("9900% more than old");
    compare(&level(["1.25", "1"]), &["--fail-on-cost-growth", "25"]).exits(0);
    compare(&level(["", "1"]), &["--fail-on-cost-growth", "25"]).exits(1).says("unknown");
}

#[test]
fn an_undecided_result_fails_unless_it_is_within_a_margin() {
    let project = level(["1", "1"]);
    compare(&project, &["--fail-on-undecided"]).exits(1).says("cannot tell new from old");
    compare(&project, &["--fail-on-undecided", "--margin", "2"]).exits(1);
    compare(&project, &["--fail-on-undecided", "--margin", "10"]).exits(0);
    project.aiq(&["score", "r.csv", "--fail-on-undecided"]).exits(1);
    project.aiq(&["score", "r.csv", "--fail-on-undecided", "--margin", "30"]).exits(0);
    project.aiq(&["score", "r.csv", "--margin", "0"]).exits(2).says("from 0.1 up");
}
