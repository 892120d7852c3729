//! Changes in repositories of several packages.

use super::fixture::{Mine, describe, id, module, reason, task};
use crate::support::{Ran, tool};

fn within(package: &str, files: [(String, String); 2]) -> Vec<(String, String)> {
    files.map(|(name, text)| (format!("{package}/{name}"), text)).into()
}

fn score(mine: &Mine, task: &str, files: &[(String, String)]) -> f64 {
    let _ = std::fs::remove_dir_all(mine.project.path("answer"));
    files.iter().for_each(|(name, text)| _ = mine.project.write(&format!("answer/{name}"), text));
    let graded = Ran::of(&mut mine.command(&[
        "task",
        "grade",
        &format!("tasks/{task}"),
        "answer",
        "--overlay",
        "--json",
    ]));
    graded.exits(0).json()["score"].as_f64().unwrap()
}

#[test]
fn every_package_of_a_workspace_is_tested() {
    let manifest = |name: &str| {
        (
            format!("{name}/package.json"),
            format!(r#"{{"name": "{name}", "scripts": {{"test": "node --test"}}}}"#),
        )
    };
    let mine = Mine::new(&[("package.json", r#"{"workspaces": ["a", "b", "c"]}"#)]);
    mine.commit("Lay out", &[&["a", "b", "c"].map(manifest)[..], &within("c", module("apart", 1))].concat());
    let [left, right] =
        [("a", "left"), ("b", "right")].map(|(package, name)| within(package, module(name, 2)));
    let commit = mine.commit(&describe("left and right", 2), &[&left[..], &right].concat());
    let python =
        [("tool/a.py".into(), "A = 1".into()), ("tool/test_a.py".into(), "def test_a():\n    pass\n".into())];
    let mixed = mine.commit(&describe("mixed", 3), &[&within("a", module("mixed", 3))[..], &python].concat());
    let summary = mine.mine(&[], 0);
    assert_eq!(reason(&summary, &mixed), "several_projects");
    let broken = ("c/lib/apart.js".to_owned(), String::new());
    let answers = [
        vec![left[0].clone()],
        vec![left[0].clone(), right[0].clone()],
        vec![left[0].clone(), right[0].clone(), broken],
    ];
    assert_eq!(answers.map(|files| score(&mine, id(&summary, &commit), &files)), [0.5, 1.0, 0.0]);
}

#[test]
fn a_python_package_gets_its_sibling_from_the_repository_and_can_keep_source_in_spec() {
    let manifest = |name: &str, needs: &str| {
        format!(
            "[project]\nname = '{name}'\nversion = '1'\ndescription = ''\ndependencies = [{needs}]\n\
             [build-system]\nrequires = ['flit_core']\nbuild-backend = 'flit_core.buildapi'\n"
        )
    };
    let optional = "[project.optional-dependencies]\nfast = ['shop-fast[all]==1']\n\
        [tool.uv.sources]\nshop-fast = { path = '../fast' }\n";
    let mine = Mine::new(&[
        ("libs/base/pyproject.toml", &manifest("shop_base", "")),
        ("libs/base/shop_base/__init__.py", "UNIT = 1\n"),
        (
            "libs/base/tests/test_base.py",
            "import shop_base\ndef test_unit():\n    assert shop_base.UNIT == 1\n",
        ),
        ("libs/api/pyproject.toml", &(manifest("shop_api", "'shop-base>=1'") + optional)),
        ("libs/api/shop_api/__init__.py", ""),
        ("libs/api/shop_api/spec/rules.py", "from shop_base import UNIT\n"),
        // This uses the changed package, is an option of it, has no tests, and cannot be installed.
        ("libs/fast/pyproject.toml", &manifest("shop_fast", "'shop-api', 'a-compiler'")),
        ("libs/fast/shop_fast/__init__.py", ""),
    ]);
    let source = "from shop_base import UNIT\ndef limit(n):\n    if n < 0:\n        raise KeyError(n)\n    return min(n, 130) * UNIT\n";
    let test = "import pytest\nfrom shop_api.spec import rules\ndef test_limit():\n    assert rules.limit(500) == 130\n\
        def test_refusal():\n    with pytest.raises(KeyError):\n        rules.limit(-1)\n";
    let files = [
        ("libs/api/shop_api/spec/rules.py".to_owned(), source.to_owned()),
        ("libs/api/tests/test_rules.py".into(), test.into()),
    ];
    let commit =
        mine.commit("Limit an amount, and refuse one below zero. I just used min(n, 130) there.", &files);
    let summary = Ran::of(
        mine.mine_command(&["--json"])
            .env("UV_DEFAULT_INDEX", super::fixture::empty_registry())
            .env("UV_FIND_LINKS", tool("wheels")),
    );
    let summary = summary.exits(0).json();
    assert_eq!([&task(&summary, &commit)["fixed"], &task(&summary, &commit)["kept"]], [2, 1]);
    assert_eq!(score(&mine, id(&summary, &commit), &files[..1]), 1.0);
    let prompt = mine.read(&summary, &commit, "prompt.md");
    assert!(
        prompt.contains("`KeyError`") && prompt.contains("numbers: 130") && !prompt.contains("min("),
        "{prompt}"
    );
}
