//! Go. The packages that the project imports are compiled once, and none of its own.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Project, Recipe, quoted, with_paths, within};
use crate::mining::paths::{self, Language};
use crate::mining::pattern;

const TEST: &str = "go test -vet=off";
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^(?:import |\t)(?:[\w.]+ )?"([\w./~-]+)"\r?$"#));

pub fn recipes(project: &Project) -> Vec<Recipe> {
    let Some(&module) = project.folders_with(&["go.mod"]).first() else {
        return vec![without_module(project)];
    };
    let mut inputs = project.manifests("", &["go."]);
    let own = Vec::from_iter(inputs.iter().filter_map(|path| {
        project
            .files
            .text(path)
            .lines()
            .find_map(|line| Some(line.strip_prefix("module ")?.trim().trim_matches('"')))
    }));

    let sources = project
        .files
        .paths()
        .filter(|path| path.starts_with(module) && Language::of(path) == Some(Language::Go));
    let imported = sources
        .filter(|path| !path.contains("vendor/"))
        .flat_map(|path| IMPORT.captures_iter(project.files.text(path)));
    let mut imported = BTreeSet::from_iter(imported.filter_map(|it| Some(it.get(1)?.as_str())));
    imported.retain(|name| {
        *name != "C" && !name.starts_with(['.', '-']) && !own.iter().any(|it| name.starts_with(it))
    });
    imported.extend(["testing", "testing/internal/testdeps"]);
    inputs.extend(project.has(module, "vendor/modules.txt").then(|| format!("{module}vendor")));
    let names = Vec::from_iter(imported.into_iter().map(quoted)).join(" ");
    let download = if project.has(module, "vendor/modules.txt") { "" } else { "go mod download\n" };
    // A package that only another system has does not compile, and no test needs it.
    let setup = within(module, &format!("{download}go list -e -export -f '' {names} || true"));
    let changed =
        project.parts.hidden.paths().chain(project.parts.sources.iter().map(|file| file.path.as_str()));
    let packages = changed.filter_map(|path| path.strip_prefix(module)?.split("testdata/").next());
    let packages = BTreeSet::from_iter(packages.map(|path| format!("./{}", paths::folder(path))));

    let shared = Recipe {
        setup: Some(setup),
        inputs,
        test: within(module, &format!("{TEST} ./...")),
        near_test: with_paths(TEST, &Vec::from_iter(packages.iter().map(String::as_str)))
            .map(|it| within(module, &it)),
        runner: Some("go"),
        ..Recipe::default()
    };
    vec![shared.clone(), Recipe { inputs: Vec::new(), ..shared }]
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
