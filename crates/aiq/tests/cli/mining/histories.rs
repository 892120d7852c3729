//! Which changes become tasks.

use serde_json::json;

use super::fixture::{Mine, describe, module, reason, task, test_file};
use crate::support::Ran;

#[test]
fn a_task_is_a_commit_a_branch_or_a_run_of_commits() {
    let mine = Mine::quick();
    let single = mine.add("single", 2);
    let [source, test] = module("split", 3);
    let before_run = mine.git(&["rev-parse", "HEAD"]);
    mine.commit(&describe("split", 3), &[source]);
    let run = mine.commit("Test it", &[test]);
    let merge = |branch: &str, message: &str| {
        mine.git(&["switch", "main"]);
        mine.git(&["merge", "--no-ff", branch, "-m", message]);
        mine.git(&["rev-parse", "HEAD"])
    };
    mine.git(&["switch", "-c", "topic"]);
    mine.add("left", 4);
    mine.add("right", 5);
    let branch = merge("topic", "Merge pull request #7 from someone/topic\n\nAdd both sides\n\nFixes #6");
    mine.git(&["switch", "-c", "stable", &single]);
    let on_stable = mine.add("mended", 6);
    merge("stable", "Merge branch 'stable'");
    mine.commit("Explain", &[("README.md", "More.")]);
    let idle = mine.commit(
        &describe("first", 1),
        &[
            ("lib/first.js", "exports.first = () => 1;".into()),
            ("test/first.test.js", test_file("first", &[("same", "it.first()")])),
        ],
    );

    let summary = mine.mine(&[], 0);
    assert_eq!(
        [summary["changes"].clone(), summary["tasks"].as_array().unwrap().len().into()],
        [5, 4],
        "{summary:#}"
    );
    assert_eq!(task(&summary, &run)["parent"], before_run);
    assert_eq!([&task(&summary, &branch)["fixed"], &task(&summary, &branch)["files"]], [2, 2]);
    assert_eq!(task(&summary, &on_stable)["domain"], "mended");
    assert_eq!(reason(&summary, &idle), "nothing_fixed");
    let prompt = mine.read(&summary, &branch, "prompt.md");
    assert!(
        prompt.contains("Add both sides") && prompt.contains("called right") && !prompt.contains("#6"),
        "{prompt}"
    );

    let half = format!("{}/acceptance/gold", super::fixture::id(&summary, &branch));
    mine.project.write("half/lib/left.js", mine.project.read(&format!("tasks/{half}/lib/left.js")));
    let folder = format!("tasks/{}", super::fixture::id(&summary, &branch));
    assert_eq!(mine.project.json(&["task", "grade", &folder, "half", "--overlay"], 0)["score"], 0.5);
}

#[test]
fn a_limit_takes_the_largest_changes_and_a_higher_one_goes_on() {
    let mine = Mine::quick();
    let [mut source, test] = module("large", 2);
    source.1 += &String::from_iter((0..60).map(|it| format!("const unused{it} = {it};\n")));
    let large = mine.commit(&describe("large", 2), &[source, test]);
    let small = mine.add("small", 3);
    let summary = mine.mine(&["--limit", "1"], 0);
    assert_eq!([&task(&summary, &large)["level"], &summary["untried"]], [3, 1]);
    let summary = mine.mine(&["--limit", "2"], 0);
    assert_eq!(
        json!([task(&summary, &large)["is_new"], task(&summary, &small)["is_new"]]),
        json!([false, true])
    );
    Ran::of(&mut mine.mine_command(&["--since", "soon"]))
        .exits(2)
        .says("neither a commit of the repository nor a date");
    assert_eq!(mine.mine(&["--since", "HEAD~1"], 0)["changes"], 1);
}

#[test]
fn a_test_whose_result_changes_is_not_required() {
    let mine = Mine::quick();
    // Each of twenty shows itself with a chance of 31 in 32 or more.
    let names = Vec::from_iter((0..20).map(|it| format!("chance {it}")));
    let mut tests = Vec::from_iter(names.iter().map(|name| (name.as_str(), "Math.random() < 0.5")));
    tests.push(("steady", "it.first() === 2"));
    let files = [module("first", 2)[0].clone(), ("test/first.test.js".into(), test_file("first", &tests))];
    let commit = mine.commit(&describe("first", 2), &files);
    let summary = mine.mine(&[], 0);
    let required = task(&summary, &commit)["fixed"].as_u64().unwrap()
        + task(&summary, &commit)["kept"].as_u64().unwrap();
    assert!(
        mine.read(&summary, &commit, "expected/fixed.txt").contains("steady") && required <= 4,
        "{summary:#}"
    );
}
