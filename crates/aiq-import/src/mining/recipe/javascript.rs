//! JavaScript and TypeScript, with npm, pnpm or Yarn.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::project::{Project, Recipe, quoted, within};
use crate::mining::paths::{Language, Role};
use crate::mining::pattern;

const LOCKS: [&str; 4] = ["pnpm-lock.yaml", "yarn.lock", "package-lock.json", "npm-shrinkwrap.json"];
const KINDS: [&str; 5] = ["package", "npm", "yarn", "pnpm", "patches/"];
/// Its store would double the size, and the project's own pin of Node.js would stop it.
const PNPM_OPTIONS: &str = "--store-dir \"$TMPDIR/pnpm\" --config.engine-strict=false";
const MOST_SCRIPTS: usize = 20;

/// Offline, pnpm must neither fetch the release that the project names nor install again.
const PNPM_VARIABLES: [(&str, &str); 4] = [
    ("npm_config_manage_package_manager_versions", "false"),
    ("npm_config_package_manager_strict", "false"),
    ("pnpm_config_pm_on_fail", "ignore"),
    ("pnpm_config_verify_deps_before_run", "false"),
];

struct Manager {
    name: &'static str,
    install: String,
    /// What keeps the project's and its dependencies' own scripts from running.
    without_scripts: &'static str,
    build_all: &'static str,
    variables: &'static [(&'static str, &'static str)],
}

pub fn root<'a>(project: &Project<'a>) -> &'a str {
    let packages = project.folders_with(&["package.json"]);
    let locked = project.folders_with(&LOCKS).first().copied();
    let workspace = packages.iter().copied().find(|folder| is_workspace(project, folder));
    locked.or(workspace).or(packages.first().copied()).unwrap_or_default()
}

/// The package whose script runs the anchor's tests, with its runner and its command.
pub fn suite<'a>(project: &Project<'a>) -> (&'a str, (&'static str, String)) {
    let packages = project.folders_with(&["package.json"]);
    let own = packages.iter().find_map(|folder| Some((*folder, from_scripts(&manifest(project, folder))?)));
    own.unwrap_or_else(|| (root(project), from_dependencies(&manifest(project, root(project)))))
}

fn is_workspace(project: &Project, folder: &str) -> bool {
    !manifest(project, folder)["workspaces"].is_null() || project.has(folder, "pnpm-workspace.yaml")
}

pub fn recipes(project: &Project) -> Vec<Recipe> {
    let root = root(project);
    let (_, (runner, _)) = suite(project);
    let members = project
        .packages(root, &["package.json"])
        .into_iter()
        .filter(|it| *it != root && is_workspace(project, root));
    let members = members.filter_map(|folder| Some((folder, from_scripts(&manifest(project, folder))?)));
    let suites = project.others().chain([*project]).map(|it| suite(&it)).chain(members);
    let placed = |(folder, (_, command)): (&'_ str, (&str, String))| match folder {
        "" => command,
        _ => format!(r#"PATH="$PWD/node_modules/.bin:$PATH" && {command}"#),
    };
    let suites = suites.filter(|(_, (own, _))| *own == runner).map(|it| (it.0, placed(it))).collect();
    let is_test = |path: &str| {
        let is_helper =
            ["fixtures", "helpers", ".test-d.", ".config.", "setup"].iter().any(|it| path.contains(it));
        Role::of(path) == Role::Test && Language::of(path) == Some(Language::JavaScript) && !is_helper
    };
    let plain = Recipe { runner: Some(runner), ..project.tests(&suites, is_test, without_selection) };
    let manifests = project.manifests(root, &KINDS);
    let has_dependencies = manifests.iter().filter(|path| path.ends_with("package.json")).any(|path| {
        let text = project.files.text(path);
        text.contains("ependencies\"") || text.contains("\"workspaces\"")
    });
    if !has_dependencies {
        return vec![plain];
    }
    let manager = manager(project, root);
    let patches = project.files.paths().filter(|path| path.starts_with(&format!("{root}patches/")));
    let shared = Recipe {
        setup: Some(within(root, &format!("{} {}", manager.install, manager.without_scripts))),
        inputs: manifests.into_iter().chain(patches.map(String::from)).collect(),
        variables: manager.variables.iter().copied().collect(),
        ..plain
    };
    let own_build = manifest(project, root)["scripts"]["build"].is_string();
    let build = match () {
        () if own_build => Some(format!("{} run build", manager.name)),
        () => is_workspace(project, root).then(|| manager.build_all.into()),
    };
    // An answer that breaks the build has failed, unless the real change does not build here either.
    let built = |or_else: &str| {
        let after_build = |test: &String| {
            build.as_ref().map_or(test.clone(), |it| format!("({}){or_else}\n{test}", within(root, it)))
        };
        Recipe {
            test: after_build(&shared.test),
            near_test: shared.near_test.as_ref().map(after_build),
            own_test: shared.own_test.as_ref().map(after_build),
            ..shared.clone()
        }
    };
    let install = manager.install.replace("npm ci", "npm install --legacy-peer-deps");
    let whole = Recipe { setup: Some(within(root, &install)), inputs: Vec::new(), ..built("") };
    vec![shared.clone(), built(" || exit"), whole]
}

fn manifest(project: &Project, folder: &str) -> Value {
    serde_json::from_str(project.text(folder, "package.json")).unwrap_or_default()
}

/// pnpm and Yarn are installed in the room's home, in the version that wrote the lock file.
fn manager(project: &Project, root: &str) -> Manager {
    let declared = manifest(project, root)["packageManager"].as_str().unwrap_or_default().to_owned();
    let version = |name: &str| declared.strip_prefix(name)?.strip_prefix('@')?.split('+').next();
    let with = |package: &str, version: &str, install: &str| {
        format!(
            "npm install --prefix \"$HOME\" --no-save {} && \"$HOME\"/node_modules/.bin/{install}",
            quoted(&format!("{package}@{version}"))
        )
    };
    let without_scripts = "--ignore-scripts";
    if project.has(root, LOCKS[0]) || project.has(root, "pnpm-workspace.yaml") {
        let format = project
            .text(root, LOCKS[0])
            .lines()
            .next()
            .and_then(|line| line.chars().find(char::is_ascii_digit));
        let usual = match format {
            Some('5') => "7",
            Some('6') => "8",
            _ => "10",
        };
        let frozen = if format.is_some() { "pnpm install --frozen-lockfile" } else { "pnpm install" };
        // Early releases of a version do not work with later releases of Node.js.
        let major = version("pnpm").and_then(|it| it.split('.').next()).unwrap_or(usual);
        let install = with("pnpm", major, &format!("{frozen} {PNPM_OPTIONS}"));
        return Manager {
            name: "pnpm",
            install,
            without_scripts,
            build_all: "pnpm -r run build",
            variables: &PNPM_VARIABLES,
        };
    }
    if project.text(root, LOCKS[1]).contains("__metadata") {
        let install = with("@yarnpkg/cli-dist", version("yarn").unwrap_or("4"), "yarn install");
        let build_all = "yarn workspaces foreach -At run build";
        return Manager {
            name: "yarn",
            install,
            without_scripts: "--mode=skip-build",
            build_all,
            variables: &[("YARN_NODE_LINKER", "node-modules")],
        };
    }
    if project.has(root, LOCKS[1]) && !project.has(root, LOCKS[2]) {
        let install = with(
            "yarn",
            "1",
            "yarn install --frozen-lockfile --ignore-engines --cache-folder \"$TMPDIR/yarn\"",
        );
        return Manager {
            name: "yarn",
            install,
            without_scripts,
            build_all: "yarn workspaces run build",
            variables: &[],
        };
    }
    let install = match LOCKS[2..].iter().any(|name| project.has(root, name)) {
        true => "npm ci".into(),
        false => format!("npm install --no-package-lock --before {}", project.installed_at),
    };
    let install = format!("{install} --no-audit --cache \"$TMPDIR/npm\"");
    Manager {
        name: "npm",
        install,
        without_scripts,
        build_all: "npm run build --workspaces --if-present",
        variables: &[],
    }
}

/// The one command of the `test` script, or of those that it starts, that runs tests. Linters and coverage are left out.
fn from_scripts(manifest: &Value) -> Option<(&'static str, String)> {
    static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:^|[\s/])(jest|vitest|_?mocha|react-scripts test)(?:\.js)?(?:\s|$)|(?:^|\s)(?:node|tsx)\s(?:.*\s)?--test(?:\s|$)",
        )
    });
    static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:nyc|c8|istanbul cover)\s(?:.*?\s)?(_?mocha|node|jest)\b|\b(?:npx|pnpm exec|yarn) (\w)|\s--(?:coverage|watch|typecheck)\S*",
        )
    });
    let scripts = manifest["scripts"].as_object()?;
    let mut names = vec!["test"];
    names.extend(
        scripts
            .keys()
            .map(String::as_str)
            .filter(|name| ["test:unit", "unit", "tests", "test-only"].contains(name)),
    );
    let mut position = 0;
    while let Some(name) = names.get(position).filter(|_| position < MOST_SCRIPTS) {
        let script = scripts.get(*name).and_then(Value::as_str).unwrap_or_default();
        let commands = Vec::from_iter(script.split("&&").flat_map(|it| it.split(';')).map(str::trim));
        let runs_tests = |(_, command): &(usize, &&str)| {
            !command.split(' ').any(|word| ["typecheck", "--typecheck.only", "bench"].contains(&word))
        };
        if let Some((at, found)) = commands
            .iter()
            .enumerate()
            .filter(runs_tests)
            .find_map(|(at, it)| Some((at, RUNNER.captures(it)?)))
        {
            let runner = match found.get(1).map(|it| it.as_str()) {
                None => "node",
                Some("vitest") => "vitest",
                Some("mocha" | "_mocha") => "mocha",
                Some(_) => "jest",
            };
            let mut command = WRAPPER.replace_all(commands[at], "$1$2").replace("vitest watch", "vitest");
            if runner == "vitest" && !command.contains("run") {
                command = command.replacen("vitest", "vitest run", 1);
            }
            let compiles = commands[..at].iter().filter(|it| it.starts_with("tsc") && !it.contains("noEmit"));
            return Some((runner, String::from_iter(compiles.map(|it| format!("{it}; "))) + &command));
        }
        let started =
            script.split_whitespace().filter(|word| scripts.contains_key(*word) && !names.contains(word));
        position += 1;
        names.splice(position..position, Vec::from_iter(started));
    }
    None
}

fn from_dependencies(manifest: &Value) -> (&'static str, String) {
    let runners = [("vitest", "vitest run"), ("jest", "jest"), ("mocha", "mocha --recursive")];
    let has =
        |name: &str| ["devDependencies", "dependencies"].iter().any(|key| !manifest[key][name].is_null());
    let (runner, command) =
        runners.into_iter().find(|(name, _)| has(name)).unwrap_or(("node", "node --test"));
    (runner, command.into())
}

/// Without the words that choose test files.
fn without_selection(command: &str) -> String {
    let words = Vec::from_iter(command.split(' '));
    let is_selection = |at: usize| {
        let word = words[at].trim_matches(['\'', '"']).trim_start_matches("./");
        let follows_option =
            ["--require", "-r", "--import", "--config", "-c", "--file", "--exclude", "--ignore", "--dir"]
                .contains(&words[at.saturating_sub(1)]);
        let is_tests =
            word.contains('*') || Role::of(&format!("{}/any", word.trim_end_matches('/'))) == Role::Test;
        !word.starts_with('-')
            && !word.contains('=')
            && !follows_option
            && is_tests
            && words[at.saturating_sub(1)] != "react-scripts"
    };
    Vec::from_iter((0..words.len()).filter(|&at| !is_selection(at)).map(|at| words[at])).join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_test_command_is_the_part_of_the_scripts_that_runs_tests() {
        for (script, whole, bare) in [
            ("node --test && npm run lint", "node --test", "node --test"),
            ("npm run lint && npm run spec", "mocha -r test/env.js test/", "mocha -r test/env.js"),
            ("vitest --coverage", "vitest run", "vitest run"),
            ("vitest --run typecheck && vitest run --typecheck", "vitest run", "vitest run"),
            ("TZ=UTC npx jest 'src/**/*.js'", "TZ=UTC jest 'src/**/*.js'", "TZ=UTC jest"),
        ] {
            let scripts = json!({"test": script, "lint": "eslint .", "spec": "nyc --reporter=html mocha -r test/env.js test/"});
            let (_, command) = from_scripts(&json!({"scripts": scripts})).unwrap();
            assert_eq!([&command, &without_selection(&command)], [whole, bare]);
        }
    }
}
