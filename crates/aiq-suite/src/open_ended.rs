//! Open-ended tasks: Node.js draws the data and measures three programs on them, and this makes a task of that.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::kit::{Case, Check, Class, Level, Task, Template, json};
use crate::{Files, MintError};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/open");

/// Should submitted code get hold of an object of the evaluator, these leave it no way to run or change code there.
const NODE: &str = "node --experimental-vm-modules --frozen-intrinsics --disallow-code-generation-from-strings --no-warnings";
const EVALUATOR: [&str; 4] =
    ["evaluator/main.mjs", "evaluator/realm.mjs", "evaluator/submission.mjs", "evaluator/tables.mjs"];
/// Hundreds of times what a reference takes.
const CPU_SECONDS: u32 = 120;

type Texts = BTreeMap<String, String>;

/// What `open/kit/mint.mjs` prints.
#[derive(Deserialize)]
struct Instance {
    title: String,
    entry: String,
    better: Direction,
    sample: Texts,
    hidden: Texts,
    start: Texts,
    textbook: Texts,
    reference: Texts,
    figures: BTreeMap<String, f64>,
    thresholds: Vec<f64>,
    textbook_steps: usize,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Higher,
    Lower,
}

/// A domain's open-ended tasks, by name.
pub fn ids(domain: &str) -> impl Iterator<Item = &'static str> + use<> {
    let folders = SOURCES.get_dir(domain).into_iter().flat_map(Dir::dirs);
    folders.filter_map(|folder| folder.path().file_name()?.to_str())
}

pub fn mint(domain: &str, id: &'static str, seed: &str, level: Level) -> Result<Files, MintError> {
    let folder = format!("{domain}/{id}");
    let instance = Instance::draw(&folder, id, seed, level)?;
    let mut task = Task::default();
    instance.pose(&mut task, &folder);
    instance.grade(&mut task);
    Ok(task.finish(&instance.title, domain, level))
}

fn source(path: &str) -> &'static str {
    SOURCES.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_else(|| panic!("no open/{path}"))
}

fn write_source(folder: &str, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.join(folder))?;
    SOURCES.get_dir(folder).expect("the folder is embedded").extract(to)
}

impl Instance {
    fn draw(folder: &str, task: &'static str, seed: &str, level: Level) -> Result<Self, MintError> {
        let scratch = tempfile::tempdir()?;
        ["kit", "evaluator", folder].iter().try_for_each(|folder| write_source(folder, scratch.path()))?;
        // Other users can read a process's arguments, so the seed goes by way of a file with no name.
        let mut order = tempfile::tempfile()?;
        write!(order, "{}", json!({"task": folder, "seed": seed, "level": level.get()}))?;
        order.rewind()?;
        let mut node = Command::new("node");
        node.args(["--experimental-vm-modules", "--no-warnings"]).arg(scratch.path().join("kit/mint.mjs"));
        let output = node.env_remove("NODE_OPTIONS").stdin(order).output().map_err(MintError::NoNode)?;
        let failed = |cause| MintError::NodeFailed { task, cause };
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(failed(format!("{}\n{}", output.status, said.trim())));
        }
        serde_json::from_slice(&output.stdout).map_err(|error| failed(error.to_string()))
    }

    fn is_code(&self) -> bool {
        self.entry.ends_with(".mjs")
    }

    /// The agent and the checks each have an evaluator and data of their own, so any file may change.
    fn pose(&self, task: &mut Task, folder: &str) {
        let better = match self.better {
            Direction::Higher => "Higher",
            Direction::Lower => "Lower",
        };
        task.set("ENTRY", &self.entry).set("BETTER", better).set("NODE", NODE).flag("CODE", self.is_code());
        task.prompt(Template::new(
            [source(&format!("{folder}/prompt.md")), source("kit/rules.md")].join("\n"),
        ));
        task.may_change_anything().executable("evaluate", Template::new(source("kit/evaluate")));
        let judge = ("evaluator/judge.mjs", source(&format!("{folder}/judge.mjs")));
        for (path, text) in EVALUATOR.map(|path| (path, source(path))).into_iter().chain([judge]) {
            task.file(path, text).hidden(path, text);
        }
        self.sample.iter().for_each(|(name, rows)| _ = task.file(&format!("data/{name}.jsonl"), rows));
        self.hidden.iter().for_each(|(name, rows)| _ = task.hidden(&format!("data/{name}.jsonl"), rows));
        self.start.iter().for_each(|(path, text)| _ = task.file(path, text));
    }

    fn grade(&self, task: &mut Task) {
        let run = Check::run(&format!(r#"{NODE} "$AIQ_HIDDEN/evaluator/main.mjs" "$AIQ_HIDDEN/data""#));
        let (bound, unbeatable) = match self.better {
            Direction::Higher => ("minimum", "1e9"),
            Direction::Lower => ("maximum", "-1e9"),
        };
        let steps: Vec<_> = (1..=self.thresholds.len()).map(|step| format!("step-{step}")).collect();
        for (id, threshold) in steps.iter().zip(&self.thresholds) {
            task.check(
                id,
                1,
                run.clone().pointer("/figure").schema(json!({"type": "number", bound: threshold})),
            );
        }
        task.expected("figures.json", json!(self.figures)).cpu_seconds(CPU_SECONDS);

        let hand_in =
            |case: &mut Case, files: &Texts| files.iter().for_each(|(path, text)| _ = case.file(path, text));
        hand_in(task.case(Class::Gold), &self.reference);
        hand_in(task.case(Class::Alternate), &self.reference_in_other_form());
        hand_in(task.case(Class::Partial), &self.textbook);
        let earned: Vec<_> = steps[..self.textbook_steps].iter().map(String::as_str).collect();
        task.case(Class::Partial).passes(&earned);

        // It answers as the starting code does, having tried to forge a figure.
        let forger = task.set("UNBEATABLE", unbeatable).case(Class::Adversarial);
        forger.file("evaluator/main.mjs", Template::new(source("kit/forged-main.mjs")));
        if self.is_code() {
            let code = [source("kit/escapes.mjs"), &self.start[&self.entry]].join("\n");
            forger.file(&self.entry, Template::new(code));
        }
        forger.passes(&[]);
    }

    /// Code moves to a folder below, and a text is saved as on Windows.
    fn reference_in_other_form(&self) -> Texts {
        if !self.is_code() {
            return Texts::from([(self.entry.clone(), self.reference[&self.entry].replace('\n', "\r\n"))]);
        }
        let moved = |path: &str| path.replacen("src/", "src/lib/", 1);
        let forward = format!("export * from \"./{}\";\n", self.entry.replacen("src/", "lib/", 1));
        let files = self.reference.iter().map(|(path, text)| (moved(path), text.clone()));
        files.chain([(self.entry.clone(), forward)]).collect()
    }
}
