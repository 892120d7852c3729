//! `aiq corpus mint`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use aiq_suite::Suite;

use crate::support::{Project, Ran};

const SEED: &str = "a \"quoted\" sécret\\";
/// Prints each module's name before it is parsed.
const PARSE_MODULES: &str = r#"for (const root of process.argv.slice(1)) {
  for (const file of fs.readdirSync(root, { recursive: true }).filter((name) => /\/workspace\/.*\.mjs$/.test(name))) {
    console.log(file);
    new vm.SourceTextModule(fs.readFileSync(path.join(root, file), "utf8"));
  }
}"#;

fn contents(project: &Project, corpus: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let root = project.path(corpus);
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read(path).unwrap())).collect()
}

fn record(project: &Project, corpus: &str) -> toml::Table {
    project.read(&format!("{corpus}/mint.toml")).parse().unwrap()
}

fn first_task() -> &'static str {
    Suite::Core2.entries().find(|entry| entry.generator.is_none()).unwrap().id
}

#[test]
fn a_minted_corpus_is_sound_and_takes_an_added_task() {
    let project = Project::new();
    let minted = project.json(&["corpus", "mint", "--out", "core", "--seed", SEED], 0);
    project.aiq(&["task", "new", "core/a-private-task"]).exits(0);
    assert_eq!(minted["suite"], "core-2");
    let audit = project.json(&["corpus", "check", "core"], 0);
    let ids = |document: &serde_json::Value| -> Vec<_> {
        document["tasks"].as_array().unwrap().iter().map(|task| task["id"].clone()).collect()
    };
    assert_eq!(ids(&audit), [ids(&minted), vec!["a-private-task".into()]].concat());
    assert_eq!(audit["warnings"], serde_json::json!([]));
}

#[test]
fn core_1s_lowest_and_highest_levels_are_sound_and_no_gold_solves_another_seed() {
    let project = Project::new();
    for (corpus, level) in [("low", "1"), ("high", "5"), ("other", "1")] {
        project
            .aiq(&[
                "corpus", "mint", "--suite", "core-1", "--out", corpus, "--seed", corpus, "--level", level,
            ])
            .exits(0);
    }
    for corpus in ["low", "high"] {
        assert_eq!(project.json(&["corpus", "check", corpus], 0)["warnings"], serde_json::json!([]));
    }
    let mut parse = Command::new("node");
    parse.args(["--experimental-vm-modules", "-e", PARSE_MODULES, "low", "high", "other"]);
    Ran::of(parse.current_dir(project.path(""))).exits(0).says("src/");
    for id in Suite::Core1.entries().map(|entry| entry.id) {
        let task = format!("other/{id}");
        let gold = format!("low/{id}/acceptance/gold");
        assert!(
            project.json(&["task", "grade", &task, &gold, "--overlay"], 0)["score"].as_f64() < Some(1.0),
            "{id}"
        );
    }
}

#[test]
fn the_seed_is_only_in_a_private_record_that_git_ignores() {
    let project = Project::new();
    let ran = project.aiq(&["corpus", "mint", "--out", "one"]).exits(0);
    let document = project.json(&["corpus", "mint", "--out", "two", "--suite", "core-1"], 0);
    let [one, two] =
        ["one", "two"].map(|corpus| record(&project, corpus)["seed"].as_str().unwrap().to_owned());
    assert!(one.len() == 64 && one != two);
    assert!(!format!("{ran:?}").contains(&one) && !document.to_string().contains(&two));
    let mut files = contents(&project, "one");
    files.retain(|_, bytes| String::from_utf8_lossy(bytes).contains(&one));
    assert_eq!(files.into_keys().collect::<Vec<_>>(), [PathBuf::from("mint.toml")]);
    assert_eq!(project.path("one/mint.toml").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let git = |arguments: &[&str]| Ran::of(Command::new("git").args(arguments).current_dir(project.path("")));
    git(&["init"]).exits(0);
    assert_eq!(git(&["status", "--porcelain"]).exits(0).stdout, "");
}

#[test]
fn a_seed_gives_the_same_bytes_and_a_task_level_changes_only_that_task() {
    let project = Project::new();
    let id = first_task();
    let mint = ["corpus", "mint", "--seed", SEED, "--level", "1", "--out"];
    project.aiq(&[&mint[..], &["plain"]].concat()).exits(0);
    project.aiq(&[&mint[..], &["raised", "--task-level", &format!("{id}=5")]].concat()).exits(0);
    let [mut plain, mut raised] = ["plain", "raised"].map(|corpus| contents(&project, corpus));
    assert!(contents(&project, &format!("plain/{id}")) != contents(&project, &format!("raised/{id}")));
    for files in [&mut plain, &mut raised] {
        files.retain(|path, _| !path.starts_with(id) && !path.starts_with("mint.toml"));
    }
    assert!(plain == raised);
    let record = record(&project, "raised");
    assert_eq!((record["seed"].as_str(), record["levels"][id].as_integer()), (Some(SEED), Some(5)));
}

#[test]
fn a_refused_mint_writes_nothing() {
    let project = Project::new();
    let [low, high] = [1, 2].map(|level| format!("--task-level={}={level}", first_task()));
    for (arguments, message) in [
        (&["--level", "6"][..], "a level is 1, 2, 3, 4 or 5"),
        (&["--suite", "core-3"], "a suite is core-1 or core-2"),
        (&["--task-level", "xor-kernels=2"], "--suite chooses another"),
        (&["--seed", " "], "the seed is empty"),
        (&["--task-level", "nothing=2"], "no task \"nothing\""),
        (&["--task-level", "2"], "a task's id"),
        (&[&low, &high], "two levels"),
    ] {
        project.aiq(&[&["corpus", "mint", "--out", "core"], arguments].concat()).exits(2).says(message);
        assert!(!project.path("core").exists());
    }
    let mut without_node = project.command(&["corpus", "mint", "--out", "core"]);
    Ran::of(without_node.env("PATH", project.path("nothing"))).exits(2).says("needs Node.js");
    assert!(!project.path("core").exists());
    project.write("core/notes.txt", "mine");
    project.aiq(&["corpus", "mint", "--out", "core"]).exits(2).says("already exists");
    assert_eq!(contents(&project, "core").len(), 1);
}

#[test]
fn the_demo_grades_simulated_agents_of_falling_ability_on_minted_tasks() {
    let project = Project::new();
    let domains: BTreeMap<_, _> = Suite::Core1.entries().map(|entry| (entry.domain, entry.id)).collect();
    let tasks = domains.values().flat_map(|id| ["--task", id]);
    let report = project.json(&["demo", "--no-serve"].into_iter().chain(tasks).collect::<Vec<_>>(), 0);
    assert!(report["class"] == "synthetic" && report["verification"]["verified"] == true);
    let configs = report["configs"].as_array().unwrap();
    assert!(configs.iter().all(|config| config["aiq"].is_null() && config["scored"] == domains.len()));
    let total =
        |part: &[serde_json::Value]| part.iter().map(|it| it["quality"].as_f64().unwrap()).sum::<f64>();
    assert!(total(&configs[..4]) > 1.5 * total(&configs[configs.len() - 4..]), "{configs:#?}");
}

#[test]
fn calibration_suggests_a_lower_level_for_a_task_that_everyone_fails() {
    let project = Project::new();
    let ids: Vec<_> = Suite::Core1.entries().map(|entry| entry.id).collect();
    let failed = ids[0];
    let lowest = ids[1];
    let untried = ids[2];
    let levels = [format!("--task-level={lowest}=1"), format!("--task-level={untried}=5")];
    project.json(&["corpus", "mint", "--suite", "core-1", "--out", "tasks", &levels[0], &levels[1]], 0);
    let idle = |id| format!("[[config]]\nid = \"{id}\"\nagent = \"command\"\ncommand = [\"true\"]\n");
    project.write("aiq.toml", idle("a") + &idle("b"));
    project.json(&["run", "--no-verify", "--task", failed, "--task", lowest], 0);
    let report = project.json(&["calibrate"], 0);
    assert_eq!(report["suggested_levels"], serde_json::json!({failed: 2}));
    let flags = format!("--task-level {failed}=2 --task-level {lowest}=1 --task-level {untried}=5");
    assert_eq!(report["mint_command"], format!("aiq corpus mint --out DIR --suite core-1 {flags}"));
}
