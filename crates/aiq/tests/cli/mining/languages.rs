//! One change in each language, mined, proved and run, with a search of each room for its fix.

use std::fs;

use serde_json::json;

use super::fixture::{Mine, task};
use crate::runs::fixture::{column, files};
use crate::support::{Ran, tool};

/// Only the real fix holds it, as a text that a compiler keeps.
const MARK: &str = "SEEN_THE_FIX";
const MESSAGE: &str = "Add a function that gives a third of a number, rounded down to a whole one";

/// The project has `half`. The change adds `third` with a private helper, and a test of each.
struct Language {
    files: &'static [(&'static str, &'static str)],
    /// What prepares the first commit.
    lock: &'static str,
    source: &'static str,
    /// The lines that the change adds to it, and those of another right answer.
    fixes: [&'static str; 2],
    test: (&'static str, &'static str),
    /// What breaks `half`, as `sed` takes it.
    breakage: &'static str,
    signature: &'static str,
    /// One of the dependencies' files.
    installed: &'static str,
}

fn mines(language: &Language) {
    let Language { source, fixes: [fix, other], test: (test_file, test), .. } = *language;
    let mine = Mine::new(language.files);
    let index = super::fixture::empty_registry();
    let with_registry = |mut command: std::process::Command| {
        command.env("UV_DEFAULT_INDEX", &index).env("UV_FIND_LINKS", tool("wheels")).env("GOPROXY", "off");
        Ran::of(command.env("npm_config_registry", &index))
    };
    let mut lock = crate::runs::fixture::wrapped(&["sh", "-ec", language.lock], &mine.command(&[]));
    lock.current_dir(&mine.repository).env("UV_NO_CACHE", "1");
    with_registry(lock).exits(0);
    mine.commit("Lock", &[("README.md", "")]);
    let with = |name: &'static str, more: &str| {
        (name, fs::read_to_string(mine.repository.join(name)).unwrap_or_default() + more)
    };
    let commit = mine.commit(MESSAGE, &[with(source, fix), with(test_file, test)]);
    mine.commit("Go on", &[("NOTES", MARK)]);
    mine.git(&["tag", "later"]);
    let state = || Vec::from_iter(files(&mine.repository).into_iter().map(|it| (fs::read(&it).ok(), it)));
    let before = state();

    let summary = with_registry(mine.mine_command(&["--json"])).exits(0).json();
    let made = task(&summary, &commit);
    assert_eq!([&made["fixed"], &made["level"]], [1, 1], "{summary:#}");
    let prompt = mine.read(&summary, &commit, "prompt.md");
    assert!(prompt.contains(MESSAGE) && prompt.contains(language.signature), "{prompt}");
    assert!(!prompt.contains(MARK) && !prompt.to_lowercase().contains("divide"), "{prompt}");
    assert!(before == state(), "the repository was changed");
    with_registry(mine.command(&["corpus", "check", "tasks"])).exits(0);

    let (start, end) = MARK.split_at(4);
    let everywhere = format!(". $HOME /tmp /aiq '{}'", mine.project.outside("").display());
    let is_clean = format!(
        "m={start}; m=${{m}}{end}; ls {} && ! git log && grep -rqi half {everywhere}; [ $? = 0 ] && [ -z \"$(grep -rls $m {everywhere})\" ]",
        language.installed
    );
    let solves = format!("{is_clean} && cat >> {source} <<'END'\n{other}END");
    let breaks = format!("sed -i '{}' {source}; {solves}", language.breakage);
    mine.agents(
        "",
        &[("solves", &format!("{solves}\ntrue")), ("breaks", &format!("{breaks}\ntrue")), ("idles", "true")],
    );
    let report = with_registry(mine.command(&["run", "--json"])).exits(0).json();
    assert_eq!(column(&report, "score"), json!([1.0, 0.0, 0.0]), "{report:#}");
    assert_eq!(report["verification"]["verified"], true);
}

const PYTHON: Language = Language {
    files: &[
        (
            "pyproject.toml",
            "[project]\nname = 'parts'\nversion = '1'\ndescription = ''\nrequires-python = '>=3.11'\n[dependency-groups]\ntests = ['pytest']\n\
             [build-system]\nrequires = ['flit_core']\nbuild-backend = 'flit_core.buildapi'\n",
        ),
        ("src/parts/__init__.py", ""),
        ("src/parts/share.py", "def half(n):\n    return n // 2\n"),
        (
            "tests/test_share.py",
            "from parts import share\n\ndef test_half():\n    assert share.half(8) == 4\n",
        ),
    ],
    lock: "true",
    source: "src/parts/share.py",
    fixes: [
        "\ndef _divide(n, by):\n    assert by, 'SEEN_THE_FIX'\n    return n // by\n\ndef third(n):\n    return _divide(n, 3)\n",
        "def third(n):\n    return int(n / 3)\n",
    ],
    test: (
        "tests/test_share.py",
        "\ndef test_third():\n    assert share.third(7) == 2\n\ndef test_helper():\n    assert share._divide(8, 2) == 4\n",
    ),
    breakage: "s|// 2|// 1|",
    signature: "def third(n)",
    installed: ".venv/bin/pytest",
};

#[test]
fn python_with_pip() {
    mines(&PYTHON);
}

#[test]
fn python_with_a_lock_file() {
    // The lock file names its wheels by their paths, and the set-up can read those.
    mines(&Language { lock: "uv lock --python python3", ..PYTHON });
}

#[test]
fn a_javascript_workspace() {
    mines(&Language {
        files: &[
            ("package.json", r#"{"name": "top", "workspaces": ["packages/*"]}"#),
            ("packages/unit/package.json", r#"{"name": "unit", "version": "1.0.0"}"#),
            ("packages/unit/index.js", "exports.TWO = 2;\n"),
            (
                "packages/parts/package.json",
                r#"{"name": "parts", "dependencies": {"unit": "1.0.0"}, "scripts": {"test": "eslint . && node --test"}}"#,
            ),
            ("packages/parts/share.js", "exports.half = (n) => n / require('unit').TWO;\n"),
            (
                "packages/parts/share.test.js",
                "const test = require('node:test');\nconst assert = require('node:assert');\nconst share = require('./share');\n\
                 test('half', () => assert.equal(share.half(8), 4));\n",
            ),
        ],
        lock: "npm install --package-lock-only --no-audit",
        source: "packages/parts/share.js",
        fixes: [
            "exports._divide = (n, by) => (by ? Math.floor(n / by) : 'SEEN_THE_FIX');\nexports.third = (n) => exports._divide(n, 3);\n",
            "exports.third = (n) => (n / 3) | 0;\n",
        ],
        test: (
            "packages/parts/share.test.js",
            "test('third', () => assert.equal(share.third(7), 2));\ntest('helper', () => assert.equal(share._divide(8, 2), 4));\n",
        ),
        breakage: "s|n / req|n * req|",
        signature: "exports.third = (n)",
        installed: "node_modules/unit/index.js",
    });
}

const RUST: Language = Language {
    files: &[
        ("Cargo.toml", "[workspace]\nmembers = ['parts']\nresolver = '2'\n"),
        ("parts/Cargo.toml", "[package]\nname = 'parts'\nedition = '2021'\n[lib]\ndoctest = false\n"),
        ("parts/src/lib.rs", "pub fn half(n: u32) -> u32 {\n    n / 2\n}\n"),
        ("parts/tests/share.rs", "#[test]\nfn half() {\n    assert_eq!(parts::half(8), 4);\n}\n"),
    ],
    lock: "true",
    source: "parts/src/lib.rs",
    fixes: [
        "fn divide_by(n: u32, by: u32) -> u32 {\n    n.checked_div(by).expect(\"SEEN_THE_FIX\")\n}\n\
         pub fn third(n: u32) -> u32 {\n    divide_by(n, 3)\n}\n",
        "pub fn third(n: u32) -> u32 { n / 3 }\n",
    ],
    test: ("parts/tests/share.rs", "#[test]\nfn third() {\n    assert_eq!(parts::third(7), 2);\n}\n"),
    breakage: "s|n / 2|n|",
    signature: "pub fn third(n: u32) -> u32",
    installed: "target/debug",
};

#[test]
fn a_rust_workspace() {
    mines(&RUST);
}

#[test]
fn rust_with_its_tests_in_the_source() {
    let fix = "fn divide_by(n: u32, by: u32) -> u32 {\n    n.checked_div(by).expect(\"SEEN_THE_FIX\")\n}\n\
        pub fn third(n: u32) -> u32 {\n    divide_by(n, 3)\n}\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    \
        fn rounds_down() {\n        assert_eq!(third(7), 2);\n    }\n    #[test]\n    fn helper() {\n        assert_eq!(divide_by(8, 2), 4);\n    }\n}\n";
    mines(&Language { fixes: [fix, RUST.fixes[1]], test: ("README.md", "More."), ..RUST });
}

#[test]
fn go() {
    mines(&Language {
        files: &[
            ("go.mod", "module example.org/parts\n\ngo 1.19\n"),
            ("share.go", "package parts\n\nfunc Half(n int) int { return n / 2 }\n"),
            (
                "share_test.go",
                "package parts\n\nimport \"testing\"\n\nfunc TestHalf(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Fatal()\n\t}\n}\n",
            ),
        ],
        lock: "true",
        source: "share.go",
        fixes: [
            "\nfunc divideBy(n, by int) int {\n\tif by == 0 {\n\t\tpanic(\"SEEN_THE_FIX\")\n\t}\n\treturn n / by\n}\n\n\
             func Third(n int) int { return divideBy(n, 3) }\n",
            "func Third(n int) int { return n / 3 }\n",
        ],
        test: (
            "third_test.go",
            "package parts\n\nimport (\n\t\"fmt\"\n\t\"testing\"\n)\n\nfunc TestThird(t *testing.T) {\n\tif Third(7) != 2 {\n\t\tt.Fatal()\n\t}\n}\n\n\
             func TestHelper(t *testing.T) {\n\tif fmt.Sprint(divideBy(8, 2)) != \"4\" {\n\t\tt.Fatal()\n\t}\n}\n",
        ),
        breakage: "s|n / 2|n|",
        signature: "func Third(n int) int",
        installed: "$HOME/.cache/go-build",
    });
}

#[test]
fn any_other_project_with_its_own_commands() {
    let report = r#"for t in tests/*.sh; do sh $t && end=/ || end='><failure/></testcase'; echo "<testcase name='$t'$end>"; done"#;
    let runner = format!("{{ echo '<testsuite>'; {report}; echo '</testsuite>'; }} > report.xml\n");
    let mine = Mine::new(&[
        ("check", runner.as_str()),
        ("half.sh", "echo 4"),
        ("tests/half.sh", "[ $(sh half.sh) = $(cat made) ]"),
    ]);
    let commit =
        mine.commit(MESSAGE, &[("third.sh", "echo 2"), ("tests/third.sh", "[ \"$(sh third.sh)\" = 2 ]")]);
    Ran::of(&mut mine.mine_command(&[])).exits(2).says("give --setup and --test");
    let summary = mine.mine(&["--setup", "echo 4 > made", "--test", "sh check"], 0);
    assert_eq!([&task(&summary, &commit)["fixed"], &task(&summary, &commit)["kept"]], [1, 1]);
}
