//! Turns other benchmarks into corpora. A task is imported whole and proved, or else listed with the reason.

pub mod exercism;
pub mod harbor;
pub mod humaneval;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, thread};

use aiq_evidence::{AtPath, Fraction, Limits, TaskId};
use aiq_sandbox::{Isolation, Sandbox, Snapshot};
use miette::{Result, bail, miette};
use serde::Serialize;

use crate::execution::Execution;
use crate::layout::ACCEPTANCE;
use crate::text::excerpt;
use crate::{Case, Coverage, Task, Verdict, new_folder};

/// The CPU budget under which a task is first tried, and the least that it gets.
const TRIAL_SECONDS: u64 = 600;
const LEAST_SECONDS: u64 = 60;
/// Three times what `aiq corpus check` asks for, so that it holds on a slower machine too.
const HEADROOM: u32 = 300;

#[derive(Debug, Default, Serialize)]
pub struct Import {
    pub tasks: Vec<TaskId>,
    /// Tasks whose assertions run beside the solution, because they have no single expected value.
    pub in_process: Vec<TaskId>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub id: TaskId,
    pub reason: String,
}

pub struct Options<'a> {
    pub source: &'a Path,
    pub out: &'a Path,
    pub isolation: Isolation,
    /// Gets the tasks done and the tasks in all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Options<'_> {
    /// `convert` gets a task's source and its new folder. Its error is the reason for leaving the task out.
    fn convert_all(
        &self,
        sources: &[(String, PathBuf)],
        convert: impl Fn(&Path, &Path, &Sandbox) -> Result<()> + Sync,
    ) -> Result<Import> {
        let import = Mutex::new(Import::default());
        new_folder::create(self.out, |staging| {
            let sandbox =
                &Sandbox::new(self.isolation, Limits::default(), &[self.source.into(), staging.into()])?;
            let queue = Mutex::new(sources.iter());
            let next = || queue.lock().expect("no holder panics").next();
            let work = || {
                while let Some((id, source)) = next() {
                    let (folder, id) = (staging.join(id), TaskId::new(id));
                    let converted =
                        fs::create_dir(&folder).map_err(|_| miette!("another task has the same name"));
                    let converted = converted.and_then(|()| {
                        convert(source, &folder, sandbox).inspect_err(|_| drop(fs::remove_dir_all(&folder)))
                    });
                    let mut import = import.lock().expect("no holder panics");
                    match converted {
                        Ok(()) => import.tasks.push(id),
                        Err(error) => {
                            let reason = format!("{error:#}").replace(&format!("{}/", folder.display()), "");
                            import.skipped.push(Skipped { id, reason });
                        }
                    }
                    (self.progress)(import.tasks.len() + import.skipped.len(), sources.len());
                }
            };
            let threads = thread::available_parallelism().map_or(1, NonZero::get);
            thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
            let mut import = import.lock().expect("no holder panics");
            import.tasks.sort();
            import.skipped.sort_by(|a, b| a.id.cmp(&b.id));
            import.in_process = import.tasks.clone();
            if import.tasks.is_empty() {
                let reasons: String =
                    import.skipped.iter().map(|it| format!("\n{}: {}", it.id, it.reason)).collect();
                bail!("no task of {} can be imported:{reasons}", self.source.display());
            }
            Ok(())
        })?;
        Ok(import.into_inner().expect("no holder panics"))
    }
}

/// The folders in a folder, by name.
fn folders(parent: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = fs::read_dir(parent).at(parent)?.flatten().filter(|entry| entry.path().is_dir());
    let mut found: Vec<_> =
        entries.map(|it| (it.file_name().to_string_lossy().into_owned(), it.path())).collect();
    found.retain(|(name, _)| !name.starts_with('.'));
    found.sort();
    Ok(found)
}

fn write_snapshot(snapshot: &Snapshot, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).at(folder)?;
    snapshot.restore(folder)?;
    let written = Snapshot::of(folder)?;
    match snapshot.tree().keys().find(|path| !written.tree().contains_key(path)) {
        Some(lost) => bail!("{lost} is a special file, or a link that leads out of its folder"),
        None => Ok(()),
    }
}

fn load(folder: &Path, sandbox: &Sandbox) -> Result<Task> {
    let task = Task::load(TaskId::new(folder.file_name().unwrap_or_default().to_string_lossy()), folder)?;
    task.require_runtime(sandbox).map(|()| task)
}

/// What a script made of the gold solution.
struct Gold {
    printed: String,
    log: Option<String>,
    /// The budget that follows from what it took.
    cpu_seconds: u64,
}

fn try_gold(task: &Task, script: &str, sandbox: &Sandbox) -> Result<Gold> {
    let gold = Case::read(task, &task.folder.join(ACCEPTANCE).join("gold"), Coverage::Overlay)?;
    let Execution { output, log, usage, .. } = Execution::of(script, task, sandbox, gold.work.workspace())?;
    let failed = |end| miette!("its tests fail on its own solution here, with {end}: {}", gist(log.clone()));
    let cpu_seconds = (usage.cpu * HEADROOM).as_secs().next_multiple_of(LEAST_SECONDS).max(LEAST_SECONDS);
    Ok(Gold { printed: output.text.map_err(failed)?.trim().into(), log, cpu_seconds })
}

/// The first line that names a fault, or else the last.
fn gist(log: Option<String>) -> String {
    let log = log.unwrap_or_default();
    let names_fault = |line: &&str| {
        ["rror", "not found", "annot", "denied", "Read-only"].iter().any(|it| line.contains(it))
    };
    excerpt(log.lines().find(names_fault).or(log.lines().last()).unwrap_or("no output").trim())
}

fn require_work_needed(task: &Task, sandbox: &Sandbox) -> Result<()> {
    match task.grade(sandbox, &Case::untouched(task).work)? {
        Verdict::Graded { score: Fraction::ZERO, .. } => Ok(()),
        Verdict::Graded { score, .. } => bail!("doing nothing already scores {score}"),
        _ => bail!("its tests cross a safety boundary"),
    }
}

fn quoted(word: &str) -> Result<String> {
    shlex::try_quote(word).map(Into::into).map_err(|_| miette!("{word:?} holds a NUL character"))
}
