//! The example tasks, and the two projects made of them: a starter and a demonstration.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use aiq_agents::Spec;
use aiq_evidence::{AgentKind, AtPath, Class, ConfigId, Digest, durable};
use aiq_sandbox::{Isolation, Sandbox};
use aiq_tasks::{CASE_FILE, Case, Corpus, Coverage, Task, toml_file};
use include_dir::{Dir, include_dir};
use miette::{Result, bail};
use serde_json::json;

use crate::{CONFIG_FILE, Planned, Project, Selection};

static TASKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../examples/tasks");

/// Each simulated agent hands in these acceptance cases by turns.
const SIMULATED: [(&str, &[&str]); 3] = [
    ("simulated-careful", &["gold", "alternate_correct"]),
    ("simulated-hasty", &["gold", "partial"]),
    ("simulated-careless", &["partial", "adversarial_format", "empty"]),
];

/// Writes a commented `aiq.toml`, and the examples unless the corpus folder exists. Says whether it wrote them.
pub fn init(file: &Path) -> Result<bool> {
    let folder = file.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).at(folder)?;
    match durable::create(file, include_bytes!("../data/aiq.toml"), 0o666) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!(help = "aiq doctor checks it", "{} already exists, and nothing was changed", file.display())
        }
        created => created.at(file)?,
    }
    let corpus = Project::defaults(file).corpus;
    let is_new = fs::symlink_metadata(&corpus).is_err();
    if is_new {
        extract(&corpus)?;
    }
    Ok(is_new)
}

/// A synthetic run of simulated agents on the examples, with its state in the current folder.
pub fn demo(isolation: Isolation) -> Result<(Planned, Sandbox)> {
    let mut project = Project { isolation, ..Project::defaults(Path::new(CONFIG_FILE)) };
    project.state.create()?;
    let folder = project.state.folder().join("demo");
    if folder.exists() {
        fs::remove_dir_all(&folder).at(&folder)?;
    }
    project.corpus = folder.join("tasks");
    extract(&project.corpus)?;
    let corpus = Corpus::load(&project.corpus)?;
    for (id, cases) in SIMULATED {
        let answers = folder.join(id);
        for (task, case) in corpus.tasks().iter().zip(cases.iter().cycle()) {
            prepare_answer(task, case, &answers.join(Digest::of(&task.prompt).to_string()))?;
        }
        let answers = answers.to_string_lossy();
        project.configs.push(Spec {
            command: ["sh", "-c", include_str!("../data/simulated.sh"), id, &answers].map(Into::into).into(),
            read: vec![answers.into()],
            ..Spec::new(ConfigId::new(id), AgentKind::Command, ".")
        });
    }
    // The prepared answers lie in the state folder, so only its other parts can be concealed.
    let conceal = [project.corpus.clone(), project.state.runs_folder(), project.state.folder().join("keys")];
    let sandbox = Sandbox::new(isolation, project.limits, &conceal)?;
    Ok((Planned::new(project, corpus, &Selection::everything(Class::Synthetic))?, sandbox))
}

fn extract(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).and_then(|()| TASKS.extract(folder)).at(folder)
}

fn prepare_answer(task: &Task, case: &str, answer: &Path) -> Result<()> {
    let (case, workspace) = (task.folder.join("acceptance").join(case), answer.join("workspace"));
    fs::create_dir_all(&workspace).at(&workspace)?;
    Case::read(task, &case, Coverage::Overlay)?.work.workspace().restore(&workspace)?;
    let declared = |root: &toml_file::Table| Some((root.get("response"), root.one_or_more("commands")));
    let file = Some(case.join(CASE_FILE)).filter(|file| file.exists());
    let (response, commands): (Option<String>, Option<Vec<String>>) =
        file.map(|file| toml_file::read(&file, declared)).transpose()?.unwrap_or_default();
    let event = |command| format!("{}\n", json!({"type": "tool", "name": "command", "command": command}));
    let events: String = commands.into_iter().flatten().map(event).collect();
    fs::write(answer.join("events"), events).at(answer)?;
    fs::write(answer.join("response"), response.unwrap_or_default()).at(answer)
}
