//! A mined corpus over time: `init --repo`, `--update`, review and retirement.

use std::fs;

use serde_json::{Value, json};

use super::fixture::{Mine, id, module, task};
use crate::runs::fixture::files;
use crate::support::Ran;

#[test]
fn an_update_adds_tasks_and_leaves_the_others_byte_for_byte() {
    let mine = Mine::quick();
    let [edited, removed] = [("edited", 2), ("removed", 3)].map(|(name, value)| mine.add(name, value));
    let first = mine.mine(&[], 0);
    let folder = mine.project.path(&format!("tasks/{}", id(&first, &edited)));
    fs::write(folder.join("prompt.md"), "In my own words.").unwrap();
    fs::remove_dir_all(mine.project.path(&format!("tasks/{}", id(&first, &removed)))).unwrap();
    let state = || Vec::from_iter(files(&folder).into_iter().map(|it| (fs::read(&it).unwrap(), it)));
    let before = state();
    let added = mine.add("added", 4);
    assert!(mine.mine(&[], 0)["notes"].to_string().contains("1 newer commit"));
    let updated = mine.mine(&["--update"], 0);
    assert_eq!([&task(&updated, &added)["is_new"], &task(&updated, &edited)["is_new"]], [true, false]);
    assert!(updated["tasks"].as_array().unwrap().len() == 2 && state() == before, "{updated:#}");
    mine.git(&[
        "commit",
        "--amend",
        "-m",
        "The same module as before, but under a message that was written again",
    ]);
    assert_eq!(mine.mine(&["--update"], 0)["dropped"][0]["reason"], "duplicate");
}

#[test]
fn init_mines_its_own_repository_and_a_run_shows_the_tasks_to_retire() {
    let mine = Mine::quick();
    let [easy, hard] = [("easy", 2), ("hard", 3)].map(|(name, value)| mine.add(name, value));
    let [source, mut test] = module("picky", 4);
    test.1 += "test('unsaid', () => assert.ok(it.picky.toString().length === 46));\n";
    test.1 = test.1.replace(
        "46",
        &source.1.trim_end().trim_end_matches(';').split_once("= ").unwrap().1.len().to_string(),
    );
    let picky = mine.commit(&super::fixture::describe("picky", 4), &[source, test]);
    let aiq = |arguments: &[&str]| Ran::of(mine.command(arguments).current_dir(&mine.repository)).exits(0);
    let summary = aiq(&["init", "--repo", "--json"]).json()["mining"].take();
    assert_eq!(mine.git(&["status", "--porcelain"]), "?? aiq.toml");
    let script = "echo 'exports.easy = () => 2' > lib/easy.js; echo 'exports.picky = () => 4' > lib/picky.js";
    let table = |id| {
        format!("[[config]]\nid = '{id}'\nagent = 'command'\ncommand = {}\n", json!(["sh", "-c", script]))
    };
    let written = fs::read_to_string(mine.repository.join("aiq.toml")).unwrap();
    let corpus = written.lines().find(|line| line.starts_with("corpus")).unwrap();
    mine.write(&[("aiq.toml", format!("{corpus}\n{}{}", table("a"), table("b")))]);
    aiq(&["run"]).says(&format!("nobody solves: {}", id(&summary, &hard)));

    let findings = || {
        let review = aiq(&["corpus", "review", "--json"]).json();
        Value::from_iter(
            review["tasks"].as_array().unwrap().iter().map(|it| json!([it["task"], it["finding"]])),
        )
    };
    let all = [(&picky, "looks_unfair"), (&hard, "nobody_solves"), (&easy, "everybody_solves")];
    let all = all.map(|(commit, finding)| json!([id(&summary, commit), finding]));
    assert_eq!(findings(), json!(all));
    aiq(&["corpus", "retire", &picky[..8], &hard[..8]]);
    aiq(&["corpus", "mine", ".", "--out", ".aiq-tasks", "--update"]).says("Added 0 tasks");
    assert_eq!(
        [findings(), aiq(&["score", "--json"]).json()["configs"][0]["quality"].take()],
        [json!(all[2..]), json!(100.0)]
    );
    aiq(&["corpus", "retire", "--undo", &picky[..8], &hard[..8]]);
    assert_eq!(findings(), json!(all));
}
