//! Go. The packages that the project imports are compiled once, and none of its own.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::project::{Project, Recipe, in_each, quoted, with_paths};
use crate::mining::paths::{self, Language};
use crate::mining::pattern;

const TEST: &str = "go test -vet=off";
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^(?:import |\t)(?:[\w.]+ )?"([\w./~-]+)"\r?$"#));

pub fn recipes(project: &Project) -> Vec<Recipe> {
    let changed =
        project.others().chain([*project]).filter_map(|it| it.folders_with(&["go.mod"]).first().copied());
    let mut modules = BTreeSet::from_iter(changed);
    if modules.is_empty() {
        return vec![without_module(project)];
    }
    for work in project.folders_with(&["go.work"]) {
        let is_used = |module: &&str| {
            project.text(work, "go.work").contains(module[work.len()..].trim_end_matches('/'))
        };
        modules.extend(project.packages(work, &["go.mod"]).into_iter().filter(is_used));
    }
    let mut inputs = project.manifests("", &["go."]);
    let name = |path: &String| {
        project
            .files
            .text(path)
            .lines()
            .find_map(|line| Some(line.strip_prefix("module ")?.trim().trim_matches('"')))
    };
    let own = Vec::from_iter(inputs.iter().filter_map(name));
    let vendored = modules.iter().filter(|module| project.has(module, "vendor/modules.txt"));
    inputs.extend(vendored.map(|module| format!("{module}vendor")));
    let changed =
        project.parts.hidden.paths().chain(project.parts.sources.iter().map(|file| file.path.as_str()));
    let changed =
        BTreeSet::from_iter(changed.filter_map(|path| path.split("testdata/").next()).map(paths::folder));
    let near = |module: &&str| {
        let is_nearest =
            |folder: &&&str| modules.iter().filter(|it| folder.starts_with(**it)).max() == Some(module);
        let packages = Vec::from_iter(
            changed.iter().filter(is_nearest).map(|folder| format!("./{}", &folder[module.len()..])),
        );
        Some((module.to_string(), with_paths(TEST, &Vec::from_iter(packages.iter().map(String::as_str)))?))
    };
    let shared = Recipe {
        setup: Some(in_each(
            modules.iter().map(|module| (module.to_string(), install(project, module, &own))),
        )),
        inputs,
        test: in_each(modules.iter().map(|module| (module.to_string(), format!("{TEST} ./...")))),
        near_test: Some(in_each(modules.iter().filter_map(near))).filter(|it| !it.is_empty()),
        runner: Some("go"),
        ..Recipe::default()
    };
    vec![shared.clone(), Recipe { inputs: Vec::new(), ..shared }]
}

/// `own` names the project's modules.
fn install(project: &Project, module: &str, own: &[&str]) -> String {
    let is_source = |path: &&str| {
        path.starts_with(module) && Language::of(path) == Some(Language::Go) && !path.contains("vendor/")
    };
    let imports = project
        .files
        .paths()
        .filter(is_source)
        .flat_map(|path| IMPORT.captures_iter(project.files.text(path)));
    let mut imported = BTreeSet::from_iter(imports.filter_map(|it| Some(it.get(1)?.as_str())));
    imported.retain(|name| {
        *name != "C" && !name.starts_with(['.', '-']) && !own.iter().any(|it| name.starts_with(it))
    });
    imported.extend(["testing", "testing/internal/testdeps"]);
    let names = Vec::from_iter(imported.into_iter().map(quoted)).join(" ");
    let download = if project.has(module, "vendor/modules.txt") { "" } else { "go mod download\n" };
    // A package that only another system has does not compile, and no test needs it.
    format!("{download}go list -e -export -f '' {names} || true")
}

/// A commit from before modules gets one, under the name by which it imports its own packages.
fn without_module(project: &Project) -> Recipe {
    let sources =
        || project.files.paths().chain(project.parts.hidden.paths()).filter(|path| path.ends_with(".go"));
    let folders = BTreeSet::from_iter(sources().map(|path| paths::folder(path).trim_end_matches('/')));
    let package = sources().filter(|path| !path.contains('/')).find_map(|path| {
        project
            .files
            .text(path)
            .lines()
            .find_map(|line| Some(line.strip_prefix("package ")?.trim().trim_end_matches("_test")))
    });
    let texts = sources()
        .map(|path| project.files.text(path))
        .chain(project.parts.sources.iter().map(|file| file.after.as_str()));
    let imports =
        texts.flat_map(|text| IMPORT.captures_iter(text)).filter_map(|it| Some(it.get(1)?.as_str()));
    let own_name = |import: &str| {
        let above = folders.iter().find_map(|folder| import.strip_suffix(&format!("/{folder}")));
        above
            .or(package.and_then(|it| import.ends_with(it).then_some(import)))
            .filter(|it| it.contains('.'))
            .map(String::from)
    };
    let name = imports.into_iter().find_map(own_name).unwrap_or("project".into());
    let setup = format!("go mod init {}\ngo mod tidy -e\ngo build testing", quoted(&name));
    Recipe {
        setup: Some(setup),
        inputs: Vec::new(),
        test: format!("{TEST} ./..."),
        runner: Some("go"),
        ..Recipe::default()
    }
}
