//! Python, with uv, Poetry or pip. The project itself is installed as editable, so no release of it is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::project::{Project, Recipe, quoted, within};
use crate::mining::paths::{self, Role};
use crate::mining::pattern;

const MANIFESTS: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"];
const KINDS: [&str; 6] = ["pyproject", "setup.", "requirements", "constraints", "uv.", "poetry."];
const FOR_TESTS: [&str; 3] = ["test", "tests", "testing"];
const FOR_DEVELOPMENT: [&str; 3] = ["dev", "develop", "development"];
/// The downloads would only take up space, and one of them could be a later release.
const WITH_UV: &str = r#"export UV_NO_CACHE=1 UV_PROJECT_ENVIRONMENT="$PWD/.venv" VIRTUAL_ENV="$PWD/.venv"
command -v uv || { python3 -m venv "$TMPDIR/uv" && "$TMPDIR/uv/bin/pip" install -q uv && PATH="$PATH:$TMPDIR/uv/bin"; }"#;
const ADD_PYTEST: &str = r#""$VIRTUAL_ENV/bin/python" -c 'import pytest' || uv pip install pytest"#;
/// A workspace has no tags from which to take its version.
const VERSIONS: [&str; 4] = [
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "UV_DYNAMIC_VERSIONING_BYPASS",
];

/// Without a lock file, all packages of a repository are installed together.
pub fn root<'a>(project: &Project<'a>) -> &'a str {
    project.folders_with(&["uv.lock", "poetry.lock"]).first().copied().unwrap_or_default()
}

fn package<'a>(project: &Project<'a>) -> &'a str {
    project
        .folders_with(&MANIFESTS[..3])
        .into_iter()
        .chain(project.folders_with(&MANIFESTS))
        .next()
        .unwrap_or_default()
}

/// The changed packages, those with tests that use one of them, and all that any of those use, by the names in their manifests.
/// An optional extra is no use: a compiled copy of the package, for one, would hide every edit to it.
fn related<'a>(project: &Project<'a>) -> BTreeSet<&'a str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)(?:^|[(,])\s*name\s*=\s*["']?([\w.-]+)"#));
    static WHERE_TO_FIND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^\[tool\.uv\.sources\].*(\n+[^\[\n].*)*"));
    let all = project.packages(root(project), &MANIFESTS[..3]);
    let settings = |folder: &str| {
        String::from_iter(MANIFESTS.map(|name| project.text(folder, name))).replace('_', "-").to_lowercase()
    };
    let needs = |folder: &str| {
        let is_installed =
            |it: &String| [&FOR_TESTS[..], &FOR_DEVELOPMENT, &["all"]].concat().contains(&it.as_str());
        let unwanted = extras(project, folder).into_iter().filter(|it| !is_installed(it));
        unwanted.fold(WHERE_TO_FIND.replace(&settings(folder), "").into_owned(), |text, extra| {
            let extra = regex::escape(&extra.replace('_', "-").to_lowercase());
            let list = pattern(&format!(r#"[\s"']{extra}["']?\s*[:=]\s*\[([^\[\]]|\[[^\]]*\])*\]"#));
            list.replace_all(&text, "").into_owned()
        })
    };
    let uses = |user: &str, used: &str| {
        let Some(name) = NAME.captures(&settings(used)).map(|it| regex::escape(&it[1])) else { return false };
        pattern(&format!(r#"(?m)(^\s*|["']){name}\s*([\[<>=~!@;"']|$)"#)).is_match(&needs(user))
    };
    let sources = project
        .parts
        .sources
        .iter()
        .filter(|file| file.path.ends_with(".py"))
        .map(|file| Project { anchor: &file.path, ..*project });
    let mut related =
        BTreeSet::from_iter(project.others().chain(sources).chain([*project]).map(|it| package(&it)));
    related.retain(|folder| folder.starts_with(root(project)));
    let has_tests = |folder: &str| {
        project.files.paths().any(|path| path.starts_with(folder) && Role::of(path) == Role::Test)
    };
    let users = all.iter().filter(|user| has_tests(user) && related.iter().any(|used| uses(user, used)));
    related.extend(Vec::from_iter(users));
    while let Some(used) =
        all.iter().find(|used| !related.contains(*used) && related.iter().any(|user| uses(user, used)))
    {
        related.insert(used);
    }
    related
}

pub fn recipes(project: &Project) -> Vec<Recipe> {
    let [root, package] = [root(project), package(project)];
    let related = related(project);
    let settings =
        String::from_iter(related.iter().flat_map(|folder| MANIFESTS.map(|name| project.text(folder, name))));
    let has_tags =
        ["_scm", "-scm", "-vcs", "dynamic-versioning", "\"scm\""].iter().any(|it| settings.contains(it));
    let variables =
        BTreeMap::from_iter(VERSIONS.into_iter().filter(|_| has_tags).map(|name| (name, "9999.0.0")));
    let is_test = |path: &str| {
        let name = paths::name(path);
        name.ends_with(".py")
            && (name.starts_with("test") || name.ends_with("_test.py"))
            && Role::of(path) == Role::Test
    };
    let recipe = |setup: Option<String>, inputs: &[String], test: &str, runner| Recipe {
        setup,
        inputs: inputs.into(),
        variables: variables.clone(),
        runner: Some(runner),
        ..project.tests(
            &related.iter().map(|folder| (*folder, test.into())).collect(),
            is_test,
            str::to_owned,
        )
    };
    let requirements = |is_ample| {
        let folders = BTreeSet::from_iter(related.iter().copied().chain([root]));
        let arguments = folders
            .into_iter()
            .flat_map(|folder| requirements(project, folder, related.contains(folder), is_ample));
        Vec::from_iter(["pytest".into()].into_iter().chain(arguments))
    };
    let (test, runner) = match project.has(package, "manage.py") && !settings.contains("pytest") {
        true => ("python manage.py test", "unittest"),
        false => ("python -m pytest", "pytest"),
    };
    let with_uv = |install: &str, inputs: &[String]| {
        recipe(Some(format!("{WITH_UV}\n{}\n{ADD_PYTEST}", within(root, install))), inputs, test, runner)
    };
    let inputs = &inputs(project, root);
    let mut recipes = if project.has(root, "uv.lock") {
        let sync = "uv sync --frozen --all-packages";
        let own = uv_selection(project, root);
        vec![
            with_uv(&format!("{sync} --python python3{own}"), inputs),
            with_uv(&format!("{sync} --python python3 --all-extras --all-groups"), &[]),
            with_uv(&format!("{sync}{own}"), &[]),
        ]
    } else if project.has(root, "poetry.lock") {
        let install = r#"uv venv --python python3 "$VIRTUAL_ENV" && uv tool run --python python3 poetry install --no-cache --all-extras"#;
        vec![with_uv(install, inputs), with_uv(install, &[])]
    } else {
        let wanted = requirements(false).join(" ");
        let install =
            |options: &str| format!(r#"uv venv --python python3 "$VIRTUAL_ENV" && uv pip install {options}"#);
        let with_pip =
            Vec::from_iter(requirements(false).into_iter().filter(|it| !it.starts_with("--group"))).join(" ");
        let with_pip = within(root, &format!(r#""$venv/bin/pip" install --no-cache-dir {with_pip}"#));
        vec![
            with_uv(&install(&format!("--exclude-newer {} {wanted}", project.installed_at)), inputs),
            with_uv(&install(&requirements(true).join(" ")), inputs),
            recipe(
                Some(format!("venv=\"$PWD/.venv\"\npython3 -m venv \"$venv\"\n{with_pip}")),
                &[],
                test,
                runner,
            ),
        ]
    };
    // Without a registry, a project that has no dependencies can use the machine's own Python.
    let source = if project.files.paths().any(|it| it.starts_with(&format!("{package}src/"))) {
        "PYTHONPATH=\"src:$PYTHONPATH\" "
    } else {
        ""
    };
    let folder = paths::folder(project.anchor).strip_prefix(package).unwrap_or_default().split('/').next();
    let folder = folder.filter(|it| !it.is_empty() && !project.has(package, &format!("{it}/__init__.py")));
    let discover = format!("{source}python3 -m unittest discover -s {}", quoted(folder.unwrap_or(".")));
    if !project.has(root, "uv.lock") && !project.has(root, "poetry.lock") {
        recipes.push(recipe(None, &[], &format!("{source}python3 -m pytest"), "pytest"));
        recipes.push(Recipe { near_test: None, own_test: None, ..recipe(None, &[], &discover, "unittest") });
    }
    recipes
}

/// What a build backend reads: the manifests, the texts that they name, and each package's version.
fn inputs(project: &Project, root: &str) -> Vec<String> {
    let mut inputs = project.manifests(root, &KINDS);
    let has_members =
        ["workspace", "path ="].iter().any(|it| project.text(root, "pyproject.toml").contains(it));
    inputs.retain(|path| has_members || !path[root.len()..].starts_with("examples/"));
    let packages = Vec::from_iter(inputs.iter().map(|path| paths::folder(path).to_owned()));
    let is_read = pattern(
        r"(?i)^((readme|licen[cs]e|copying|notice|authors|version)[^/]*|(src/)?[^/]+/(__init__|_*version_*|__about__)\.py)$",
    );
    let is_input = |path: &&str| {
        Role::of(path) != Role::Test
            && packages.iter().any(|it| path.strip_prefix(it).is_some_and(|rest| is_read.is_match(rest)))
    };
    inputs.extend(project.files.paths().filter(is_input).map(String::from));
    inputs
}

fn names(manifest: &toml::Value, table: &[&str]) -> Vec<String> {
    let table = table.iter().try_fold(manifest, |value, key| value.get(key)).and_then(toml::Value::as_table);
    table.into_iter().flat_map(|it| it.keys().cloned()).collect()
}

/// Only what the tests need, if the project says what that is.
fn uv_selection(project: &Project, root: &str) -> String {
    let manifest = project.toml(root, "pyproject.toml");
    let chosen = |flag: &str, table: &[&str], wanted: &[&str]| {
        let own = names(&manifest, table).into_iter().filter(|name| wanted.contains(&name.as_str()));
        String::from_iter(own.map(|name| format!(" {flag} {name}")))
    };
    let extras = ["project", "optional-dependencies"];
    match chosen("--group", &["dependency-groups"], &FOR_TESTS) {
        groups if groups.is_empty() => chosen("--extra", &extras, &["test", "tests", "testing", "dev"]),
        groups => format!(" --no-default-groups{groups}{}", chosen("--extra", &extras, &FOR_TESTS)),
    }
}

fn extras(project: &Project, folder: &str) -> Vec<String> {
    let mut extras = names(&project.toml(folder, "pyproject.toml"), &["project", "optional-dependencies"]);
    let declared = pattern(r#"(?m)["'](\w+)["']\s*:|^(\w+)\s*=\s*$"#);
    let in_setup = ["setup.py", "setup.cfg"].map(|name| project.text(folder, name));
    let in_setup = in_setup
        .iter()
        .filter(|text| text.contains("extras_require"))
        .flat_map(|text| declared.captures_iter(text));
    extras.extend(in_setup.filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str().to_owned())));
    extras
}

/// The arguments of `pip install` for one folder. Those for development come in where none are for tests, or with `is_ample`.
fn requirements(project: &Project, root: &str, is_installed: bool, is_ample: bool) -> Vec<String> {
    let manifest = project.toml(root, "pyproject.toml");
    let extras = extras(project, root);
    let groups = names(&manifest, &["dependency-groups"]);
    let files = project.files.paths().filter_map(|path| path.strip_prefix(root));
    let files =
        Vec::from_iter(files.filter(|it| {
            it.ends_with(".txt") && it.contains("requirements") && it.matches('/').count() <= 1
        }));
    let is_for = |name: &str, wanted: &[&str]| {
        let rest = name.replace("requirements", "").replace(".txt", "");
        wanted.contains(&rest.trim_matches(['-', '_', '/', '.']))
    };
    let all = || extras.iter().chain(&groups).map(String::as_str).chain(files.iter().copied());
    let mut wanted = Vec::from(FOR_TESTS);
    if is_ample || !all().any(|name| is_for(name, &FOR_TESTS)) {
        wanted.extend(FOR_DEVELOPMENT);
    }
    wanted.extend(["", "base"].into_iter().chain(is_ample.then_some("all")));
    let mut arguments = Vec::new();
    let is_package = ["project", "build-system"].iter().any(|key| manifest.get(key).is_some())
        || project.has(root, "setup.py");
    if is_package && is_installed {
        let own = Vec::from_iter(extras.iter().filter(|name| is_for(name, &wanted)).cloned());
        arguments.push(format!(
            "-e {}",
            quoted(&if own.is_empty() {
                format!("./{root}")
            } else {
                format!("./{root}[{}]", own.join(","))
            })
        ));
    }
    arguments.extend(
        files
            .iter()
            .filter(|name| is_for(name, &wanted))
            .map(|name| format!("-r {}", quoted(&format!("./{root}{name}")))),
    );
    arguments.extend(
        groups
            .iter()
            .filter(|name| is_for(name, &wanted))
            .map(|name| format!("--group {}", quoted(&format!("./{root}pyproject.toml:{name}")))),
    );
    arguments
}
