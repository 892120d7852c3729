//! Rust. The dependencies are compiled once against empty crates, so nothing that is built comes from the project.

use std::collections::BTreeSet;

use super::project::{Project, Recipe, quoted, within};
use crate::mining::paths;
use crate::mining::unit_tests;

const KINDS: [&str; 3] = ["Cargo.", ".cargo/", "rust-toolchain"];
const TARGETS: [(&str, &str); 4] =
    [("bin", "src/bin"), ("test", "tests"), ("bench", "benches"), ("example", "examples")];

pub fn root<'a>(project: &Project<'a>) -> Option<&'a str> {
    let crates = project.folders_with(&["Cargo.toml"]);
    let is_workspace = |folder: &&&str| project.toml(folder, "Cargo.toml").get("workspace").is_some();
    crates.iter().find(is_workspace).or(crates.first()).copied()
}

pub fn recipes(project: &Project) -> Vec<Recipe> {
    let Some(root) = root(project) else { return Vec::new() };
    let inputs = project.manifests(root, &KINDS);
    let stubs =
        Vec::from_iter(stubs(project, &inputs).iter().map(|path| quoted(&path[root.len()..]))).join(" ");
    let recipe = |features: &str, is_shared: bool| {
        let test = format!("cargo test --workspace{features}");
        // Each stub names a file that no room has, so Cargo never takes its build for that of the real crate.
        let with_stubs = format!(
            r#"export CARGO_TARGET_DIR="$PWD/target"
cp -R . "$TMPDIR/stubs" && cd "$TMPDIR/stubs" && touch only-here
for file in {stubs}; do
  mkdir -p "$(dirname "./$file")"
  echo "const _: &str = include_str!(\"$PWD/only-here\"); fn main() {{}}" > "./$file"
done
{test} --no-run
[ -e "$CARGO_TARGET_DIR/../Cargo.lock" ] || cp Cargo.lock "$CARGO_TARGET_DIR/..""#
        );
        Recipe {
            setup: Some(within(root, &if is_shared { with_stubs } else { format!("{test} --no-run") })),
            inputs: if is_shared { inputs.clone() } else { Vec::new() },
            variables: [("CARGO_PROFILE_DEV_DEBUG", "0"), ("CARGO_INCREMENTAL", "0")].into(),
            test: within(root, &test),
            near_test: near_targets(project).map(|targets| within(root, &format!("{test} {targets}"))),
            own_test: None,
            runner: Some("cargo"),
            junit: Vec::new(),
        }
    };
    let has_features = inputs.iter().any(|path| project.files.text(path).contains("[features]"));
    let all_features = has_features.then(|| recipe(" --all-features", true));
    all_features.into_iter().chain([recipe("", true), recipe("", false)]).collect()
}

/// The files without which Cargo refuses these manifests, or leaves dependencies out.
fn stubs(project: &Project, manifests: &[String]) -> BTreeSet<String> {
    let mut stubs = BTreeSet::new();
    for folder in manifests.iter().filter_map(|path| path.strip_suffix("Cargo.toml")) {
        let manifest = project.toml(folder, "Cargo.toml");
        let text = |value: Option<&toml::Value>, key: &str| Some(value?.get(key)?.as_str()?.to_owned());
        let mut own = Vec::from(["src/lib.rs", "src/main.rs", "build.rs"].map(String::from));
        own.retain(|path| project.has(folder, path) || project.parts.gold.has(&format!("{folder}{path}")));
        own.extend(
            text(manifest.get("lib"), "path").into_iter().chain(text(manifest.get("package"), "build")),
        );
        for (kind, usual) in TARGETS {
            let targets = manifest.get(kind).and_then(toml::Value::as_array).into_iter().flatten();
            own.extend(targets.filter_map(|it| {
                text(Some(it), "path").or_else(|| Some(format!("{usual}/{}.rs", text(Some(it), "name")?)))
            }));
        }
        if own.is_empty() && manifest.get("package").is_some() {
            own.push("src/lib.rs".into());
        }
        stubs.extend(own.iter().map(|path| format!("{folder}{path}")));
    }
    stubs
}

/// The options that choose the changed tests' targets.
fn near_targets(project: &Project) -> Option<String> {
    let target = |path: &str| {
        let path = path.trim_start_matches(unit_tests::FOLDER);
        let folder = paths::folders_above(path).find(|folder| project.has(folder, "Cargo.toml"))?;
        let has =
            |name: &str| project.has(folder, name) || project.parts.hidden.has(&format!("{folder}{name}"));
        Some(match Vec::from_iter(path[folder.len()..].split('/'))[..] {
            ["tests", file] if file.ends_with(".rs") => format!("--test {}", quoted(paths::stem(file))),
            ["tests", own, ..] if has(&format!("tests/{own}/main.rs")) => format!("--test {}", quoted(own)),
            ["src", ..] if has("src/lib.rs") => "--lib".into(),
            _ => "--tests".into(),
        })
    };
    let targets = BTreeSet::from_iter(project.parts.tests.iter().filter_map(|file| target(&file.path)));
    (!targets.is_empty()).then(|| Vec::from_iter(targets).join(" "))
}
