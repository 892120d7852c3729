//! Any program: the prompt on standard input, the workspace as its folder, the response on standard output.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aiq_evidence::{Configuration, Executable, Exit, Outcome, Pause, Tokens, ToolUse};
use miette::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::transcript::{Event, Translator};
use crate::{Agent, Launch, Places, Spec, environment, executable, records};

const EVENTS_FILE: &str = "events.jsonl";
/// `EX_TEMPFAIL` of sysexits.h.
const TRY_LATER: i32 = 75;

pub struct Command {
    spec: Spec,
    argv: Vec<OsString>,
    files: Vec<PathBuf>,
    executables: Vec<Executable>,
    programs: Vec<PathBuf>,
}

impl Command {
    pub fn new(spec: &Spec) -> Result<Self> {
        let mut agent = Self {
            spec: spec.clone(),
            argv: Vec::new(),
            files: Vec::new(),
            executables: Vec::new(),
            programs: Vec::new(),
        };
        let (name, arguments) = spec.command.split_first().expect("an empty command is a mistake");
        let help =
            "`command` lists the program and each argument apart, as in [\"sh\", \"-c\", \"my-agent --yes\"]";
        let program = executable::find(spec, Path::new(name), help)?;
        if executable::is_bare(Path::new(name)) {
            agent.executables.push(executable::bind(name, &program)?);
            agent.argv.push(name.into());
            agent.programs.push(program);
        } else {
            agent.add_file(name, program)?;
        }
        for argument in arguments {
            match own_file(spec, argument) {
                Some(path) => agent.add_file(argument, path)?,
                None => agent.argv.push(argument.into()),
            }
        }
        Ok(agent)
    }

    fn add_file(&mut self, name: &str, path: PathBuf) -> Result<()> {
        self.executables.push(executable::bind(name, &path)?);
        self.argv.push(path.clone().into());
        self.programs.push(path.clone());
        self.files.push(path);
        Ok(())
    }
}

/// The file of the agent's that an argument names. Any other argument is left to mean something in the workspace.
fn own_file(spec: &Spec, argument: &str) -> Option<PathBuf> {
    let path = spec.path(argument);
    let explicit = ["./", "../", "~/"].iter().any(|start| argument.starts_with(start));
    let readable = spec.read.iter().any(|folder| path.starts_with(spec.path(folder)));
    ((explicit || readable) && path.is_file()).then(|| path.canonicalize().ok())?
}

impl Agent for Command {
    fn configuration(&self) -> Configuration {
        Configuration { executables: self.executables.clone(), ..self.spec.configuration() }
    }

    fn programs(&self) -> Vec<PathBuf> {
        self.programs.clone()
    }

    fn ready(&self) -> Result<()> {
        environment::launch(&self.spec).map(drop)
    }

    fn launch(&self, places: &Places) -> Result<Launch> {
        let mut launch = environment::launch(&self.spec)?;
        launch.args(&self.argv);
        launch.read.extend_from_slice(&self.files);
        launch.set("AIQ_EVENTS", places.state.inside.join(EVENTS_FILE));
        Ok(launch)
    }

    fn log(&self, places: &Places, to: &mut dyn Write) -> io::Result<bool> {
        records::copy(&places.state.host.join(EVENTS_FILE), to)
    }
}

/// `complaint` is the end of standard error, after a colon.
pub fn outcome(exit: Exit, complaint: &str) -> Outcome {
    match exit {
        Exit::Code(0) => Outcome::Answered,
        Exit::Code(TRY_LATER) => Outcome::Paused {
            cause: Pause::Requested,
            until: None,
            message: format!("the agent asked to be tried later{complaint}"),
        },
        _ => Outcome::Failed { message: format!("the agent ended with {exit}{complaint}") },
    }
}

/// One line of `$AIQ_EVENTS`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Report {
    Tool {
        name: String,
        command: Option<String>,
    },
    Usage {
        model: Option<String>,
        input: u64,
        cached_input: Option<u64>,
        cache_write_input: Option<u64>,
        output: u64,
        reasoning: Option<u64>,
    },
    #[serde(other)]
    Other,
}

pub struct Reports;

impl Translator for Reports {
    fn translate(&mut self, line: &Value, events: &mut Vec<Event>) {
        events.push(match Report::deserialize(line) {
            Ok(Report::Tool { name, command }) => {
                Event::Tool { name, command: command.as_deref().map(ToolUse::command_digest) }
            }
            Ok(Report::Usage { model, input, cached_input, cache_write_input, output, reasoning }) => {
                Event::Request {
                    model,
                    tokens: Tokens { input, cached_input, cache_write_input, output, reasoning },
                }
            }
            Ok(Report::Other) => return,
            Err(_) => Event::Gap,
        });
    }
}
