//! The crate's interface on recorded output. The real executables are tested through `aiq run`.

mod command;
mod prices;
mod specs;
mod streams;

use std::fs;

use aiq_agents::{Reading, Stream, Streams};
use aiq_evidence::{AgentKind, ConfigId, Configuration, Exit, Time};

/// An attempt's output, made up or recorded.
#[derive(Clone)]
struct Output {
    kind: AgentKind,
    model: &'static str,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    log: Option<Vec<u8>>,
    exit: i32,
}

impl Output {
    fn new(kind: AgentKind, stdout: impl Into<Vec<u8>>, exit: i32) -> Self {
        Self { kind, model: "gpt-5.6-sol", stdout: stdout.into(), stderr: Vec::new(), log: None, exit }
    }

    fn with_log(self, log: impl Into<Vec<u8>>) -> Self {
        Self { log: Some(log.into()), ..self }
    }

    fn on_disk<T>(&self, look: impl FnOnce(Streams) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, bytes: &[u8]| {
            let path = folder.path().join(name);
            fs::write(&path, bytes).unwrap();
            path
        };
        let (stdout, stderr) = (write("stdout", &self.stdout), write("stderr", &self.stderr));
        let log = self.log.as_ref().map(|log| write("log", log));
        look(Streams { stdout: &stdout, stderr: &stderr, log: log.as_deref() })
    }

    fn scrubbed(&self) -> Self {
        self.on_disk(|streams| {
            let scrub = |stream| {
                let mut bytes = Vec::new();
                aiq_agents::scrub(self.kind, streams, Exit::Code(self.exit), stream, &mut bytes).unwrap();
                bytes
            };
            let log = self.log.as_ref().map(|_| scrub(Stream::Log));
            Self { stdout: scrub(Stream::Stdout), stderr: scrub(Stream::Stderr), log, ..*self }
        })
    }

    fn mentions(&self, text: &str) -> bool {
        let streams = [&self.stdout, &self.stderr].into_iter().chain(&self.log);
        streams.into_iter().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
    }

    /// The reading, which must be the same after scrubbing.
    #[track_caller]
    fn read(&self) -> Reading {
        let config = Configuration {
            id: ConfigId::new("test"),
            agent: self.kind,
            model: Some(self.model.into()),
            effort: None,
            endpoint: None,
            command: Vec::new(),
            env: Vec::new(),
            read: Vec::new(),
            executables: Vec::new(),
            instructions: None,
            settings: None,
            preflight: false,
        };
        let (exit, started_at) = (Exit::Code(self.exit), time("2030-03-16T20:00:30Z"));
        let read =
            |streams: Streams| aiq_agents::read(&config, streams, exit, started_at, &aiq_agents::prices());
        let reading = self.on_disk(read).unwrap();
        assert!(self.scrubbed().on_disk(read).unwrap() == reading, "scrubbing changed {:?}", reading.outcome);
        reading
    }
}

fn time(text: &str) -> Time {
    Time(text.parse().unwrap())
}

fn lines(values: impl IntoIterator<Item = serde_json::Value>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}
