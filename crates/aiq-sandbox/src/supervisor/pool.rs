//! The parent's side: idle supervisors, kept because starting one costs more than a short step.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use aiq_evidence::json;
use miette::{Result, miette};
use rustix::process::Pid;

use super::{ARGUMENT, Account, Order, Reply, family};
use crate::{End, Finished};

#[derive(Default)]
pub struct Pool {
    idle: Mutex<Vec<Supervisor>>,
}

impl Pool {
    pub fn run(&self, order: &Order, stdin: &[u8]) -> Result<Finished> {
        let broken = |error: io::Error| miette!("the supervisor failed: {error}");
        // The kernel keeps one memory peak for all of a process's children, so a memory budget needs a new parent.
        let is_reusable = order.budget.memory_mb.is_none();
        let idle = if is_reusable { self.take() } else { None };
        let mut supervisor = idle.map_or_else(Supervisor::start, Ok).map_err(broken)?;
        let began = Instant::now();
        let account = match supervisor.ask(order, stdin) {
            Ok(reply) => {
                let account = reply.map_err(|error| miette!(error))?;
                if is_reusable {
                    self.idle.lock().expect("no holder panics").push(supervisor);
                }
                account
            }
            Err(error) => {
                let signal = supervisor.bury().ok_or(error).map_err(broken)?;
                let size = |path: &OsString| std::fs::metadata(path).map_or(0, |it| it.len());
                Account {
                    end: End::Killed(signal),
                    wall: began.elapsed(),
                    cpu: Duration::ZERO,
                    peak_memory: 0,
                    printed: [size(&order.stdout), size(&order.stderr)],
                }
            }
        };
        let file = |path: &OsString, bytes| if bytes == 0 { PathBuf::from("/dev/null") } else { path.into() };
        Ok(Finished {
            end: account.end,
            wall: account.wall,
            cpu: account.cpu,
            peak_memory: account.peak_memory,
            stdout: file(&order.stdout, account.printed[0]),
            stderr: file(&order.stderr, account.printed[1]),
        })
    }

    fn take(&self) -> Option<Supervisor> {
        let mut idle = self.idle.lock().expect("no holder panics");
        std::iter::from_fn(|| idle.pop())
            .find_map(|mut it| matches!(it.child.try_wait(), Ok(None)).then_some(it))
    }
}

struct Supervisor {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Supervisor {
    fn start() -> io::Result<Self> {
        // On Linux this stays the running executable even after an upgrade replaces the file.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        command.arg(ARGUMENT).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let replies = BufReader::new(child.stdout.take().expect("it was piped"));
        Ok(Self { child, replies })
    }

    fn ask(&mut self, order: &Order, stdin: &[u8]) -> io::Result<Reply> {
        let lifeline = self.child.stdin.as_mut().expect("it was piped");
        lifeline.write_all(&[&json::compact(order), &b"\n"[..], stdin].concat())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    /// Ends what a dead supervisor left in its session, and gives the signal that killed it.
    fn bury(&mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        family::kill_all(Pid::from_child(&self.child));
        self.child.wait().ok()?.signal()
    }
}

impl Drop for Supervisor {
    /// Waiting closes the lifeline first.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
