//! What a mined task's prompt says, and what it never does.

use super::fixture::{Mine, reason, task, test_file};
use crate::support::Ran;

const SOURCE: &str = "exports.first = function (n, options = {}) {\n  if (n < 0) throw new Error(`no negative amount: ${n}`);\n  \
    return options.doubled ? Math.imul(n, 2) + 0 : 1;\n};\n";
const TESTS: [(&str, &str); 2] = [
    ("doubles", "it.first(4, { doubled: true }) === 8"),
    ("refuses", "!assert.throws(() => it.first(-1), /no negative amount/)"),
];

fn change(mine: &Mine, message: &str, tests: &[(&str, &str)], more: &[(&str, &str)]) -> String {
    mine.commit(
        message,
        &[&[("lib/first.js", SOURCE), ("test/first.test.js", &test_file("first", tests))], more].concat(),
    )
}

#[test]
fn a_prompt_has_what_the_tests_need_and_none_of_the_fix() {
    let mine = Mine::quick();
    let message = "Let first double its amount on request, and refuse one that is below zero (#12)\n\n\
        It is now return options.doubled ? Math.imul(n, 2) + 0 : 1 at the end. Callers that pass nothing get what they got before.\n\n\
        Signed-off-by: test <test@example.org>";
    let commit =
        change(&mine, message, &TESTS, &[("CHANGELOG.md", "# Changelog\n\n- Amounts can be doubled.\n")]);
    let summary = mine.mine(&[], 0);
    let prompt = mine.read(&summary, &commit, "prompt.md");
    for needed in [
        "below zero\n",
        "pass nothing",
        "can be doubled",
        "function (n, options = {})",
        "`doubled`",
        "no negative amount: ${n}",
    ] {
        assert!(prompt.contains(needed), "{needed:?} is not in {prompt}");
    }
    assert!(["imul", "Signed", "#12", "assert"].iter().all(|it| !prompt.contains(it)), "{prompt}");
}

#[test]
fn a_thin_message_gets_some_of_the_tests_or_no_task() {
    let mine = Mine::quick();
    let commit = change(&mine, "Fix", &TESTS, &[]);
    let [source, test] = super::fixture::module("lonely", 2);
    let lonely = mine.commit("wip", &[source, test]);
    let summary = mine.mine(&[], 0);
    let prompt = mine.read(&summary, &commit, "prompt.md");
    assert_eq!(TESTS.iter().filter(|(_, condition)| prompt.contains(condition)).count(), 1, "{prompt}");
    assert_eq!(
        [task(&summary, &commit)["statement"].as_str().unwrap(), reason(&summary, &lonely)],
        ["examples", "thin_message"]
    );
}

#[test]
fn a_writer_works_under_the_same_gates_and_the_cap() {
    let mine = Mine::quick();
    let commits = [("fair", 2), ("telling", 3)]
        .map(|(name, value)| mine.commit("wip", &super::fixture::module(name, value)));
    let writer = r#"echo '{"type":"usage","input":0,"output":100000}' > "$AIQ_EVENTS"
        if [ -e lib/fair.js ]; then grep '^+' change.diff; else echo 'Add a module called fair, whose function always gives the number two.'; fi"#;
    mine.agents("jobs = 1\nmax_cost_usd = 0.5", &[("scribe", writer)]);
    crate::runs::fixture::extend(
        &mine.project,
        "model = 'mine'\n[prices.mine]\ndate = 2026-08-02\ninput = 0\noutput = 10\n",
    );
    Ran::of(&mut mine.mine_command(&["--writer", "scrib"])).exits(2).says("scribe");
    assert_eq!(mine.mine(&["--writer", "scribe"], 75)["unwritten"].as_array().unwrap().len(), 1);
    let summary = mine.mine(&["--writer", "scribe"], 0);
    assert_eq!(
        [&task(&summary, &commits[0])["statement"], &task(&summary, &commits[0])["writer"]],
        ["model", "scribe"]
    );
    assert!(mine.read(&summary, &commits[0], "prompt.md").contains("the number two"));
    assert!(
        reason(&summary, &commits[1]) == "thin_message"
            && summary["dropped"].to_string().contains("shows some of the fix")
    );
    assert!(!mine.project.path(".aiq").exists(), "the writer's run is in the project's history");
}

#[test]
fn the_rows_of_a_table_of_cases_serve_as_examples() {
    let mine = Mine::quick();
    let table = |rows: &str| {
        let each = "for (const [name, n, out] of cases) test(name, () => assert.equal(it.first(n, { doubled: true }), out));\n";
        format!("{}const cases = [\n{rows}];\n{each}", test_file("first", &[]))
    };
    mine.commit("Prepare", &[("test/first.test.js", table(""))]);
    let rows = "  ['four', 4, 8],\n  ['five', 5, 10],\n";
    let commit = mine.commit("Fix", &[("lib/first.js", SOURCE), ("test/first.test.js", &table(rows))]);
    let prompt = mine.read(&mine.mine(&[], 0), &commit, "prompt.md");
    assert_eq!(rows.lines().filter(|row| prompt.contains(row)).count(), 1, "{prompt}");
}
