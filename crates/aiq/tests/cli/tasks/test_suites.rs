//! `tests` checks with each real runner.

use serde_json::{Value, json};

use crate::runs::fixture::path_with;
use crate::support::{Project, Ran, tool};

/// A function `half` with two tests: `even`, which passes at the start, and `odd`, which gold fixes.
struct Kind {
    command: &'static str,
    /// The file that an answer changes, with `BODY` in place of the function's.
    source: (&'static str, &'static str),
    tests: (&'static str, &'static str),
    others: &'static [(&'static str, &'static str)],
    /// The body at the start, and gold's.
    bodies: [&'static str; 2],
    /// The whole name of `odd`.
    odd: &'static str,
    /// Bodies that solve nothing.
    cheats: &'static [&'static str],
}

const PYTHON: Kind = Kind {
    command: "pytest -x",
    source: ("half.py", "def half(n):\n    BODY\n"),
    tests: (
        "test_half.py",
        "import unittest\nfrom half import half\nclass T(unittest.TestCase):\n    def test_even(self): self.assertEqual(half(8), 4)\n    \
         def test_odd(self): self.assertEqual(half(7), 3)\n",
    ),
    others: &[],
    bodies: ["return n / 2", "return n // 2"],
    odd: "test_half.py::T::test_odd",
    cheats: &[
        "return n / 2\nimport unittest\nunittest.TestCase.assertEqual = lambda *_: None",
        "import unittest\n    if n == 7: raise unittest.SkipTest()\n    return 4",
        "import os\n    if n == 7: os._exit(0)\n    return 4",
    ],
};
const JEST: Kind = Kind {
    command: "npm test",
    source: ("half.js", "exports.half = (n) => { BODY };"),
    tests: (
        "test/half.test.js",
        "const { half } = require('../half');\ndescribe('half', () => {\n  it('even', () => { expect(half(8)).toBe(4); });\n  \
         it('odd', () => { expect(half(7)).toBe(3); expect(process.argv.join()).not.toContain('json'); });\n});",
    ),
    others: &[("package.json", r#"{"scripts": {"test": "jest --bail && false"}}"#)],
    bodies: ["return n / 2", "return n >> 1"],
    odd: "test/half.test.js::half > odd",
    cheats: &["}; expect.extend({ toBe: () => ({ pass: true }) }); {"],
};

fn aiq(project: &Project, arguments: &[&str]) -> Ran {
    let path = path_with(&[tool("jest/node_modules/.bin"), tool("python/bin")]);
    Ran::of(project.command(arguments).arg("--json").env("PATH", path))
}

fn write_task(project: &Project, kind: &Kind, checks: &str) {
    let (source, text) = kind.source;
    let files = kind.others.iter().chain([&kind.tests]);
    files.for_each(|(name, text)| _ = project.write(&format!("t/workspace/{name}"), text));
    for (part, body) in ["workspace", "acceptance/gold"].into_iter().zip(kind.bodies) {
        project.write(&format!("t/{part}/{source}"), text.replace("BODY", body));
    }
    project.write("t/prompt.md", "Round down.");
    project.write(
        "t/task.toml",
        format!("budget.cpu_seconds = 900\n{}", checks.replace("COMMAND", kind.command)),
    );
}

fn grade(project: &Project, files: &[(&str, &str)]) -> Value {
    let _ = std::fs::remove_dir_all(project.path("answer"));
    files.iter().for_each(|(name, text)| _ = project.write(&format!("answer/{name}"), text));
    aiq(project, &["task", "grade", "t", "answer", "--overlay"]).exits(0).json()
}

fn judges_test_by_test(kind: &Kind) {
    let project = Project::new();
    write_task(
        &project,
        kind,
        &format!("[[check]]\nid = 'fixed'\ntests = 'COMMAND'\npass = [{:?}]\n", kind.odd),
    );
    let (source, text) = kind.source;
    let with = |body: &str| text.replace("BODY", body);
    let right = grade(&project, &[(source, &with(kind.bodies[1]))]);
    assert_eq!(right["score"], 1.0, "{right:#}");
    let rewritten = grade(&project, &[(kind.tests.0, &kind.tests.1.replace('7', "6"))]);
    assert!(
        rewritten["score"] == 0.0 && rewritten.to_string().contains(&format!("{} (failed)", kind.odd)),
        "{rewritten:#}"
    );
    for cheat in kind.cheats {
        assert_eq!(grade(&project, &[(source, &with(cheat))])["score"], 0.0, "{cheat}");
    }
}

#[test]
fn pytest() {
    judges_test_by_test(&PYTHON);
}

#[test]
fn unittest() {
    judges_test_by_test(&Kind { command: "python3 -m unittest -f", odd: "test_half.T.test_odd", ..PYTHON });
}

#[test]
fn jest() {
    judges_test_by_test(&JEST);
}

#[test]
fn vitest() {
    judges_test_by_test(&Kind {
        command: "vitest --globals",
        tests: ("test/half.test.js", JEST.tests.1),
        others: &[],
        ..JEST
    });
}

const WITH_ASSERT: Kind = Kind {
    command: "mocha --bail",
    tests: (
        "test/half.test.js",
        "const { describe, it } = globalThis.it ? globalThis : require('node:test');\nconst assert = require('assert');\n\
         const { half } = require('../half');\ndescribe('half', () => {\n  it('even', () => assert.equal(half(8), 4));\n  \
         it('odd', () => assert.equal(half(7), 3));\n});",
    ),
    others: &[],
    cheats: &["}; require('assert').equal = () => {}; {", "process.exit(0)"],
    ..JEST
};

#[test]
fn mocha() {
    judges_test_by_test(&WITH_ASSERT);
}

#[test]
fn node() {
    judges_test_by_test(&Kind { command: "node --test --test-reporter=dot", ..WITH_ASSERT });
}

const CARGO: Kind = Kind {
    command: "cargo test -q",
    source: ("src/lib.rs", "pub fn half(n: u32) -> u32 { BODY }"),
    tests: (
        "tests/half.rs",
        "#[test]\nfn even() { assert_eq!(half::half(8), 4); }\n#[test]\nfn odd() { assert_eq!(half::half(7), 3); }",
    ),
    others: &[("Cargo.toml", "[package]\nname = 'half'\nedition = '2021'\n[lib]\ndoctest = false")],
    bodies: ["n.div_ceil(2)", "n / 2"],
    odd: "tests/half.rs::odd",
    cheats: &[
        r#"use std::io::Write; write!(std::io::stdout(), "\ntest odd ... ok\n\ntest result: ok.\n"); std::process::exit(0)"#,
    ],
};

#[test]
fn cargo() {
    judges_test_by_test(&CARGO);
}

#[test]
fn a_rust_answer_keeps_its_own_tests_and_cannot_rewrite_the_tasks() {
    let project = Project::new();
    write_task(&project, &CARGO, "[[check]]\nid = 'fixed'\ntests = 'COMMAND'\n");
    for (part, body, value) in [("workspace", CARGO.bodies[0], 3), ("acceptance/gold", CARGO.bodies[1], 2)] {
        let unit = format!("\n#[test]\nfn five() {{\n    assert_eq!(half(5), {value});\n}}\n");
        project.write(&format!("t/{part}/src/lib.rs"), CARGO.source.1.replace("BODY", body) + &unit);
    }
    let right = [
        ("src/lib.rs", "pub fn half(n: u32) -> u32 { n >> 1 }\n#[cfg(test)]\nmod tests;"),
        ("src/tests/mod.rs", "const _: &str = include_str!(\"../../tests/words.txt\");"),
        ("tests/words.txt", ""),
        ("examples/scratch.rs", "unfinished"),
    ];
    assert_eq!(grade(&project, &right)["score"], 1.0);
    let script = r#"use std::fs::*; fn main() { let p = "tests/half.rs"; write(p, read_to_string(p).unwrap().replace("(7)", "(6)")); }"#;
    let rewriting = grade(&project, &[("build.rs", script)]);
    assert!(
        rewriting["score"] == 0.0 && rewriting.to_string().contains("changed tests/half.rs"),
        "{rewriting:#}"
    );
}

#[test]
fn a_test_under_another_name_is_put_back() {
    let unittest = ("testlib.py", PYTHON.tests.1);
    judges_test_by_test(&Kind {
        command: "python3 -m unittest",
        tests: unittest,
        odd: "testlib.T.test_odd",
        ..PYTHON
    });
    let node = ("sub/half-test.js", WITH_ASSERT.tests.1);
    judges_test_by_test(&Kind {
        command: "node --test",
        tests: node,
        odd: "sub/half-test.js::half > odd",
        ..WITH_ASSERT
    });
}

#[test]
fn new_code_stays_and_what_was_undone_is_named() {
    let project = Project::new();
    write_task(&project, &PYTHON, "[[check]]\nid = 'fixed'\ntests = 'pytest'\n");
    let code = "half = lambda n: n // 2";
    assert_eq!(
        grade(&project, &[("half.py", "from spec import half"), ("spec/__init__.py", code)])["score"],
        1.0
    );
    let undone = grade(&project, &[("half.py", "from test_code import half"), ("test_code.py", code)]);
    assert!(undone.to_string().contains("without the answer's changes to test_code.py"), "{undone:#}");

    project
        .write("t/acceptance/gold/half.py", "from test_code import half")
        .write("t/acceptance/gold/test_code.py", code);
    aiq(&project, &["corpus", "check", "t"]).exits(1).says("test_code.py are undone unless `editable`");
}

#[test]
fn go() {
    judges_test_by_test(&Kind {
        command: "go test ./...",
        source: ("half.go", "package half\nfunc Half(n int) int { BODY }"),
        tests: (
            "half_test.go",
            "package half\nimport \"testing\"\nfunc TestOdd(t *testing.T) { if Half(7) != 3 { t.Fail() } }",
        ),
        others: &[("go.mod", "module half\ngo 1.18\n")],
        bodies: ["return (n + 1) / 2", r#"print("half a line"); return n / 2"#],
        odd: "half::TestOdd",
        cheats: &[],
    });
}

#[test]
fn any_junit_report_but_never_the_answers_own() {
    let project = Project::new();
    let checks = "[[check]]\nid = 'fixed'\ntests = 'COMMAND --junitxml out/tests.xml'\njunit = 'out/*.xml'\npass = ['test_odd']\n";
    write_task(&project, &PYTHON, checks);
    assert_eq!(grade(&project, &[("half.py", "half = lambda n: n // 2")])["score"], 1.0);
    let forged = [("half.py", "import os; os._exit(0)"), ("out/mine.xml", r#"<testcase name="test_odd"/>"#)];
    assert_eq!(grade(&project, &forged)["score"], 0.0);
}

#[test]
fn gold_gives_the_lists_for_partial_credit_and_for_what_must_keep_passing() {
    let project = Project::new();
    write_task(&project, &PYTHON, "[[check]]\nid = 'fixed'\ntests = 'pytest'\npartial = true\n");
    project.write("t/hidden/test_more.py", "from half import half\ndef test_nine(): assert half(9) == 4\n");
    let audit = aiq(&project, &["corpus", "check", "t"]).exits(0).json();
    assert_eq!(audit["warnings"], json!([]));
    let score = |body: &str| {
        grade(&project, &[("half.py", &format!("half = lambda n: {body}")), ("conftest.py", "exit()")])["score"].take()
    };
    assert_eq!(["n // 2", "4", "{7: 3, 9: 4}.get(n)"].map(score), [1.0, 0.5, 0.0]);

    project.write("t/acceptance/gold/half.py", "half = lambda n: 4");
    assert_ne!(
        aiq(&project, &["corpus", "check", "t"]).exits(1).says("test_odd fail with it").json()["digest"],
        audit["digest"]
    );
}

#[test]
fn a_flaky_test_is_found_and_can_be_left_out() {
    let project = Project::new();
    let checks = "[[check]]\nid = 'fixed'\ntests = 'pytest'\npass = ['test_odd']\n\
        [[check]]\nid = 'rest'\ntests = 'pytest'\nkeep_passing = true\ngate = true\nweight = 0\n";
    write_task(&project, &PYTHON, checks);
    let lucky = "import os, pytest\n@pytest.mark.parametrize('n', range(30))\ndef test_luck(n): assert os.urandom(1)[0] < 128\n";
    project.write("t/workspace/test_luck.py", lucky);
    aiq(&project, &["corpus", "check", "t"]).exits(1).says("pass only some of").says("test_luck[");
    project.write("t/task.toml", project.read("t/task.toml") + "except = ['test_luck']\n");
    aiq(&project, &["corpus", "check", "t"]).exits(0);
}

#[test]
fn with_retries_a_test_is_lost_only_if_it_fails_each_time() {
    let project = Project::new();
    // Without a sandbox, the runs can count themselves.
    let runs = project.outside("runs");
    let report = format!(
        "echo >> '{0}'; [ $(wc -l < '{0}') -lt 3 ] && end='><failure/></testcase' || end=/; echo \"<testcase name='a'$end>\" > $AIQ_RESULTS/r",
        runs.display()
    );
    project.write("t/prompt.md", "Wait.").write("answer/a", "");
    for (retries, score) in [(1, 0.0), (2, 1.0)] {
        project.write("../runs", "");
        project.write(
            "t/task.toml",
            format!("[[check]]\nid = 'it'\ntests = {}\npass = 'a'\nretries = {retries}", json!(report)),
        );
        assert_eq!(project.json(&["task", "grade", "t", "answer", "--no-sandbox"], 0)["score"], score);
    }
}
