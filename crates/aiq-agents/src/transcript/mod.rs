//! What an attempt's output shows. It depends on the stored bytes alone, so the verifier can derive it again.

mod event;
mod failure;
mod lines;
mod tally;
mod trajectory;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use aiq_evidence::{
    AgentKind, Artifacts, AtPath, Boundary, Configuration, Effort, Exit, Outcome, Prices, Time, ToolUse,
    Transcript, json,
};
use miette::{IntoDiagnostic, Result};
use serde::Deserialize;
use serde_json::Value;

pub use self::event::*;
pub use self::lines::{LONGEST_STRING, OVERLONG};
use self::tally::{Context, Tally};
pub use self::trajectory::{Turn, turns};
use crate::{claude, codex, command, gemini};

/// The first line of a scrubbed stream. The rest are [`Event`]s.
const SCRUBBED: &str = r#"{"type":"aiq.scrubbed","version":1}"#;
const COMPLAINT_BYTES: u64 = 600;

/// The files that hold an attempt's transcript.
#[derive(Clone, Copy, Debug)]
pub struct Streams<'a> {
    pub stdout: &'a Path,
    pub stderr: &'a Path,
    pub log: Option<&'a Path>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    Log,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub outcome: Outcome,
    pub response: Response,
    pub effort: Effort,
    /// Null where the agent does not report its tool calls.
    pub tools: Option<ToolUse>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    Text(String),
    /// All of standard output, which may not fit in memory.
    Stdout,
}

/// Stands in for the exit of an agent that was stopped or never started. Only its effort is read.
pub const STOPPED: Exit = Exit::Signal(9);

/// [`read`] for a transcript among a run's artifacts.
pub fn read_stored(
    config: &Configuration,
    transcript: Transcript,
    artifacts: &Artifacts,
    exit: Option<Exit>,
    started_at: Time,
    prices: &Prices,
) -> Result<Reading> {
    let [stdout, stderr] = [transcript.stdout, transcript.stderr].map(|digest| artifacts.path(digest));
    let log = transcript.log.map(|digest| artifacts.path(digest));
    let streams = Streams { stdout: &stdout, stderr: &stderr, log: log.as_deref() };
    read(config, streams, exit.unwrap_or(STOPPED), started_at, prices)
}

pub fn read(
    config: &Configuration,
    streams: Streams,
    exit: Exit,
    started_at: Time,
    prices: &Prices,
) -> Result<Reading> {
    let kind = config.agent;
    let status = gemini::status(exit).filter(|_| kind == AgentKind::Gemini);
    let context = Context { config, prices, started_at, status };
    let tally = |stream, path| -> Result<Tally> {
        let mut tally = Tally::default();
        events(kind, stream, path, |event| {
            tally.add(event, context);
            Ok(())
        })?;
        Ok(tally)
    };
    let log = streams.log.map(|path| tally(Stream::Log, path)).transpose()?;
    if kind == AgentKind::Command {
        let outcome = command::outcome(exit, &complaint(kind, streams, exit)?);
        let log = log.filter(|log| !log.gap);
        let (effort, tools) = (effort(log.as_ref(), None), log.and_then(|log| log.tools()));
        return Ok(Reading { outcome, response: Response::Stdout, effort, tools });
    }

    let mut stdout = tally(Stream::Stdout, streams.stdout)?;
    let outcome = match stdout.failure.take() {
        Some(failure) => failure,
        None if stdout.finished && exit == Exit::Code(0) => match stdout.message.trim() {
            "" => Outcome::Empty,
            OVERLONG => Outcome::Stopped { boundary: Boundary::Output },
            _ => Outcome::Answered,
        },
        None => {
            let message =
                format!("{kind} ended with {exit} before it finished{}", complaint(kind, streams, exit)?);
            Outcome::Failed { message }
        }
    };
    // An agent's own record also covers failed turns and delegated agents.
    let fullest = log.as_ref().filter(|log| log.started).or(stdout.started.then_some(&stdout));
    let (effort, tools) = (effort(fullest, Some(&stdout)), fullest.and_then(Tally::tools));
    Ok(Reading { outcome, response: Response::Text(stdout.message), effort, tools })
}

/// Usage by request is exact, unless a reported total shows that some requests are missing from it.
fn effort(fullest: Option<&Tally>, stdout: Option<&Tally>) -> Effort {
    let spends = [stdout.and_then(|stdout| stdout.total), fullest.and_then(|tally| tally.requests)];
    let spend = spends.into_iter().flatten().max_by_key(|spend| spend.tokens.input + spend.tokens.output);
    Effort {
        steps: fullest.and_then(|tally| tally.steps),
        tool_calls: fullest.map(|tally| tally.calls.clone()),
        tokens: spend.map(|spend| spend.tokens),
        cost: spend.and_then(|spend| spend.cost),
    }
}

/// Writes one stream without its commands and their output. [`read`] finds the same in the scrubbed streams.
pub fn scrub(
    kind: AgentKind,
    streams: Streams,
    exit: Exit,
    stream: Stream,
    to: &mut dyn Write,
) -> Result<()> {
    let path = match (stream, streams.log) {
        (Stream::Stderr, _) => return to.write_all(&stderr_end(kind, streams, exit)?).into_diagnostic(),
        (Stream::Stdout, _) if kind == AgentKind::Command => {
            return File::open(streams.stdout)
                .and_then(|mut file| io::copy(&mut file, to))
                .map(drop)
                .at(streams.stdout);
        }
        (Stream::Stdout, _) => streams.stdout,
        (Stream::Log, Some(log)) => log,
        (Stream::Log, None) => return Ok(()),
    };
    let mut to = io::BufWriter::new(to);
    writeln!(to, "{SCRUBBED}").into_diagnostic()?;
    events(kind, stream, path, |event| {
        to.write_all(&json::compact(&event)).and_then(|()| to.write_all(b"\n"))
    })?;
    to.flush().into_diagnostic()
}

fn events(
    kind: AgentKind,
    stream: Stream,
    path: &Path,
    mut visit: impl FnMut(Event) -> io::Result<()>,
) -> Result<()> {
    let mut file = File::open(path).at(path)?;
    let mut head = Vec::new();
    (&mut file).take(SCRUBBED.len() as u64).read_to_end(&mut head).at(path)?;
    let mut translator: Box<dyn Translator> = match (kind, stream) {
        _ if head == SCRUBBED.as_bytes() => {
            head.clear();
            Box::new(Scrubbed)
        }
        (AgentKind::Codex, Stream::Log) => Box::<codex::Rollouts>::default(),
        (AgentKind::Codex, _) => Box::<codex::Stream>::default(),
        (AgentKind::Claude, _) => Box::<claude::Stream>::default(),
        (AgentKind::Gemini, _) => Box::<gemini::Stream>::default(),
        (AgentKind::Command, _) => Box::new(command::Reports),
    };
    let mut batch = Vec::new();
    let each = |line: &Value| {
        translator.translate(line, &mut batch);
        batch.drain(..).try_for_each(&mut visit)
    };
    lines::each(BufReader::new(head.as_slice().chain(file)), each).at(path)?;
    translator.finish(&mut batch);
    batch.into_iter().try_for_each(visit).at(path)
}

struct Scrubbed;

impl Translator for Scrubbed {
    fn translate(&mut self, line: &Value, events: &mut Vec<Event>) {
        events.push(Event::deserialize(line).unwrap_or(Event::Gap));
    }
}

/// The end of standard error, where it is all that explains a failure. Once a provider's agent is at work, that
/// stream may quote commands, and its events explain.
fn stderr_end(kind: AgentKind, streams: Streams, exit: Exit) -> Result<Vec<u8>> {
    let mut explained = exit == Exit::Code(0);
    if !explained && kind != AgentKind::Command {
        events(kind, Stream::Stdout, streams.stdout, |event| {
            explained |= event == Event::Started;
            Ok(())
        })?;
    }
    let mut end = Vec::new();
    if !explained {
        let mut file = File::open(streams.stderr).at(streams.stderr)?;
        let start = file.metadata().at(streams.stderr)?.len().saturating_sub(COMPLAINT_BYTES);
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut end)).at(streams.stderr)?;
    }
    Ok(end)
}

fn complaint(kind: AgentKind, streams: Streams, exit: Exit) -> Result<String> {
    let end = stderr_end(kind, streams, exit)?;
    let text = encoding_rs::UTF_8.decode_without_bom_handling(&end).0;
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    Ok(if words.is_empty() { String::new() } else { format!(": {}", words.join(" ")) })
}
