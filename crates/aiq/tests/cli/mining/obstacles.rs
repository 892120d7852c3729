//! Repositories as they really come, and what could give a fix away.

use std::fs;

use super::fixture::{Mine, describe, id, module, reason, test_file};
use crate::runs::fixture::path_with;
use crate::support::Ran;

#[test]
fn what_cannot_be_mined_names_its_cause_and_the_next_step() {
    let mine = Mine::new(&[("lib/a.js", "1")]);
    let try_on = |repository: &str| {
        Ran::of(&mut mine.command(&["corpus", "mine", repository, "--out", "tasks"])).exits(2)
    };
    try_on(".").says("is no Git repository");
    try_on("../the repo").says("has no tests").says("aiq task new");
    let connects =
        "await new Promise((_, no) => require('node:net').connect(5432, '127.0.0.1').on('error', no))";
    let test = test_file("a", &[("stores", connects)]).replace("() => {", "async () => {");
    mine.commit(&describe("a", 2), &[("lib/a.js", "2"), ("test/a.test.js", &test)]);
    try_on("../the repo").says("need a database").says("ECONNREFUSED").says("starts the server");
    mine.git(&["clone", "--depth=1", &format!("file://{}", mine.repository.display()), "../shallow"]);
    try_on("../shallow").says("git fetch --unshallow");
    mine.project.write("mine/own.txt", "");
    Ran::of(&mut mine.command(&["corpus", "mine", "../the repo", "--out", "mine"])).exits(2);
    assert_eq!(fs::read_dir(mine.project.path("mine")).unwrap().count(), 1);
}

#[test]
fn submodules_and_large_files_come_from_the_clone_and_uncommitted_work_does_not() {
    let [mine, inner] = [Mine::quick(), Mine::new(&[("data.txt", "inner")])];
    mine.git(&["submodule", "add", inner.repository.to_str().unwrap(), "parts"]);
    let pointer = |id: &str| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n", id.repeat(32))
    };
    mine.write(&[(format!(".git/lfs/objects/aa/aa/{}", "aa".repeat(32)), "large")]);
    std::os::unix::fs::symlink("/etc/passwd", mine.repository.join("outside")).unwrap();
    mine.commit("Bring in data", &[("here.bin", pointer("aa")), ("absent.bin", pointer("bb"))]);
    let commit = mine.add("second", 2);
    mine.write(&[("lib/first.js", "broken")]);
    let summary = mine.mine(&[], 0);
    let read = |name: &str| mine.read(&summary, &commit, &format!("workspace/{name}"));
    assert_eq!(
        [read("parts/data.txt"), read("here.bin"), read("lib/first.js")],
        ["inner", "large", &module("first", 1)[0].1]
    );
    let notes = summary["notes"].to_string();
    assert!(notes.contains("git lfs fetch") && notes.contains("Uncommitted"), "{notes}");
}

#[test]
fn tracked_secrets_are_named_before_any_provider_sees_them() {
    let mine = Mine::quick();
    mine.commit("Configure", &[("deploy/.env", "# ours\nDB_PASSWORD=dummy-value-1\n")]);
    let commit = mine.add("second", 2);
    mine.agents("", &[("scribe", "echo called")]);
    let refused = Ran::of(&mut mine.mine_command(&["--writer", "scribe"])).exits(2).says("deploy/.env");
    let warned =
        Ran::of(&mut mine.mine_command(&[])).exits(0).says("deploy/.env:2").says("may have been trained");
    assert!(!format!("{refused:?}{warned:?}").contains("dummy-value"));
    assert_eq!(mine.mine(&["--exclude", ".env"], 0)["secrets"][0]["path"], "deploy/.env");
    fs::remove_dir_all(mine.project.path("tasks")).unwrap();
    let summary = mine.mine(&["--exclude", ".env"], 0);
    assert!(
        summary["secrets"] == serde_json::json!([])
            && !mine.project.path(&format!("tasks/{}/workspace/deploy", id(&summary, &commit))).exists()
    );
}

#[test]
fn a_change_whose_later_release_a_room_could_read_is_dropped() {
    let mine = Mine::quick();
    let [older, newer] = [("older", 2), ("newer", 3)].map(|(name, value)| mine.add(name, value));
    let release = format!(
        "mkdir -p node_modules/own; cat > node_modules/own/older.js <<'END'\n{}END",
        module("older", 2)[0].1
    );
    mine.project.write("../tools/lib/own/newer.js", &module("newer", 3)[0].1).write("../tools/bin/any", "");
    let mut command = mine.mine_command(&["--setup", &release, "--json"]);
    let summary =
        Ran::of(command.env("PATH", path_with(&[mine.project.outside("tools/bin")]))).exits(2).json();
    assert_eq!([reason(&summary, &older), reason(&summary, &newer)], ["fix_is_readable"; 2]);
    assert_eq!(mine.mine(&[], 0)["tasks"][0]["commit"], newer);
}
