//! Hands a run's shards to a cluster's own engine, and follows them. The engine never retries: a shard goes on from
//! its journal, in a new job.

mod kubernetes;
mod slurm;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, thread};

use aiq_evidence::{AtPath, RunId, Shard, Status, durable};
use aiq_sandbox::Sandbox;
use miette::{IntoDiagnostic, Result, bail, miette};

pub use self::kubernetes::Kubernetes;
pub use self::slurm::Slurm;
use crate::journal::{JOURNAL_FILE, Journal};
use crate::state::PACKAGE_FOLDER;
use crate::{Control, Planned, Resumable, Session, State};

/// How often one invocation submits a shard that is killed each time.
const SUBMISSIONS: usize = 3;
const TICK: Duration = Duration::from_millis(100);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// Engines ask not to be polled often.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// In a shard's folder: its progress, and the JSON with which its last start ended.
const LOG_FILE: &str = "shard.log";
const RESULT_FILE: &str = "shard-result.json";

pub trait Engine {
    fn name(&self) -> &'static str;

    /// Starts `count` copies of a shell script, each with its number from 0 in `$AIQ_INDEX`. Gives the job's id.
    fn submit(&self, script: &str, count: usize) -> Result<String>;

    /// Whether any copy still waits or runs. A job that the engine has forgotten does not.
    fn is_active(&self, job: &str) -> Result<bool>;

    /// The command that cancels the job.
    fn cancel_command(&self, job: &str) -> String;
}

/// One invocation's work on the shards of a plan.
pub struct Fleet<'a> {
    pub engine: &'a dyn Engine,
    pub state: &'a State,
    pub shards: &'a [RunId],
    /// The project's settings, as an absolute path.
    pub file: &'a Path,
    /// Flags for each shard's `aiq runner finish`.
    pub flags: &'a [String],
    pub control: &'a Control,
    pub say: &'a dyn Fn(&str),
}

/// Why a shard has no package.
#[derive(serde::Serialize)]
pub struct Unfinished {
    pub run: RunId,
    pub reason: String,
}

/// Finds or begins the journal of each shard, so that a node can only go on with this very plan.
pub fn prepare(planned: &mut Planned, sandbox: &Sandbox) -> Result<Vec<RunId>> {
    let mut shards = Vec::new();
    // The nodes sign with this key, and must not each make one.
    planned.project.signing_key(planned.charter.is_some())?;
    for shard in Shard::all(planned.plan.shard.map_or(1, Shard::count)) {
        planned.plan.shard = Some(shard);
        let known = Resumable::find(&planned.project.state, &planned.plan)?.same_plan;
        let is_running =
            |id: &RunId| Journal::is_in_use(&planned.project.state.run_folder(id).join(JOURNAL_FILE));
        shards.push(match known.filter(is_running) {
            Some(id) => id,
            None => Session::admit(planned, sandbox)?.id(),
        });
    }
    Ok(shards)
}

impl Fleet<'_> {
    /// Returns once every shard is signed, or with those that a new job would not help now.
    pub fn follow(&self) -> Result<Vec<Unfinished>> {
        let (record, engine) =
            (self.folder(&self.shards[0]).join(format!("{}-job", self.engine.name())), self.engine);
        let lock = File::open(self.folder(&self.shards[0])).at(&record)?;
        lock.try_lock().map_err(|_| miette!("another aiq process is following these shards"))?;
        let mut job = fs::read_to_string(&record).ok();
        for submissions in 0..=SUBMISSIONS {
            if let Some(job) = &job
                && !self.await_end(job)?
            {
                let reason = format!("the job {job} goes on; {} ends it", engine.cancel_command(job));
                return Ok(self
                    .unsigned()
                    .map(|run| Unfinished { run: run.clone(), reason: reason.clone() })
                    .collect());
            }
            let was_killed =
                |id: &&RunId| fs::read(self.folder(id).join(RESULT_FILE)).is_ok_and(|it| it.is_empty());
            let due: Vec<_> = self.unsigned().filter(|id| submissions == 0 || was_killed(id)).collect();
            if due.is_empty() || submissions == SUBMISSIONS {
                break;
            }
            due.iter().for_each(|id| _ = fs::remove_file(self.folder(id).join(RESULT_FILE)));
            let id = job.insert(engine.submit(&self.script(&due)?, due.len())?);
            durable::write(&record, id.as_bytes()).at(&record)?;
            (self.say)(&format!(
                "Submitted {} of {} shards to {} as job {id}",
                due.len(),
                self.shards.len(),
                engine.name()
            ));
        }
        Ok(self.unsigned().map(|run| Unfinished { run: run.clone(), reason: self.reason(run) }).collect())
    }

    /// False if Ctrl-C came first.
    fn await_end(&self, job: &str) -> Result<bool> {
        let (mut pause, mut told) = (FIRST_PAUSE, String::new());
        while self.engine.is_active(job)? {
            let progress = self.progress();
            if progress != told {
                (self.say)(&progress);
                told = progress;
            }
            let (asked, unsigned) = (Instant::now(), self.unsigned().count());
            while asked.elapsed() < pause && self.unsigned().count() == unsigned {
                if self.control.drain.load(Ordering::Relaxed) {
                    return Ok(false);
                }
                thread::sleep(TICK);
            }
            pause =
                if self.unsigned().count() == 0 { FIRST_PAUSE } else { (pause * 3 / 2).min(LONGEST_PAUSE) };
        }
        Ok(true)
    }

    /// It takes no lock, which a node that is just starting would mistake for another runner's.
    fn progress(&self) -> String {
        let ledgers =
            self.shards.iter().filter_map(|id| Journal::read(&self.folder(id).join(JOURNAL_FILE)).ok());
        let (pending, cells) = ledgers.fold((0, 0), |(pending, cells), ledger| {
            (pending + ledger.run().count(Status::Pending), cells + ledger.run().cells.len())
        });
        let (all, signed) = (self.shards.len(), self.shards.len() - self.unsigned().count());
        format!("{}/{cells} cells, {signed}/{all} shards signed", cells - pending)
    }

    fn script(&self, due: &[&RunId]) -> Result<String> {
        let quote = |text: &str| shlex::try_quote(text).map(String::from).into_diagnostic();
        let path =
            |path: &Path| quote(path.to_str().ok_or_else(|| miette!("{} is not UTF-8", path.display()))?);
        let (ids, flags) =
            (due.iter().map(|id| quote(id.as_str())), self.flags.iter().map(|flag| quote(flag)));
        Ok(format!(
            "set -- {}\nshift \"$AIQ_INDEX\"\ncd {}/\"$1\" || exit\n\
             exec {} runner finish \"$1\" --config {} --json {} >{RESULT_FILE} 2>>{LOG_FILE}\n",
            ids.collect::<Result<Vec<_>>>()?.join(" "),
            path(&self.state.runs_folder())?,
            path(&env::current_exe().into_diagnostic()?)?,
            path(self.file)?,
            flags.collect::<Result<Vec<_>>>()?.join(" "),
        ))
    }

    fn reason(&self, run: &RunId) -> String {
        let Ok(log) = fs::read_to_string(self.folder(run).join(LOG_FILE)) else {
            return "it never started: the job was cancelled, or its node cannot see this folder".into();
        };
        let result = fs::read(self.folder(run).join(RESULT_FILE)).unwrap_or_default();
        let result: serde_json::Value = serde_json::from_slice(&result).unwrap_or_default();
        let holds: Vec<crate::Hold> = serde_json::from_value(result["holds"].clone()).unwrap_or_default();
        let said =
            result["error"]["message"].as_str().map(String::from).or(holds.first().map(ToString::to_string));
        said.unwrap_or_else(|| {
            format!(
                "it was killed, or never started; its log ends: {}",
                log.lines().last().unwrap_or_default()
            )
        })
    }

    fn unsigned(&self) -> impl Iterator<Item = &RunId> {
        self.shards.iter().filter(|id| !self.folder(id).join(PACKAGE_FOLDER).exists())
    }

    fn folder(&self, shard: &RunId) -> PathBuf {
        self.state.run_folder(shard)
    }
}

/// Runs an engine's own command, without AIQ's secrets, and gives what it prints.
fn call(command: &mut Command, input: &str) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    for name in env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .filter(|it| aiq_evidence::secret::is_own(it))
    {
        command.env_remove(name);
    }
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().at(&program)?;
    // A command that fails at once reads nothing, and says why itself.
    let _ = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
    let output = child.wait_with_output().at(&program)?;
    if !output.status.success() {
        let help = "nothing is lost; the same command takes the shards up again";
        bail!(help = help, "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}
