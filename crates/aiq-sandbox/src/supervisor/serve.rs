//! The supervisor's side: runs each order, and leaves no process behind.

use std::io::{self, BufRead, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use aiq_evidence::{Exit, json};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, FdFlags};
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::family::{self, Family};
use super::pump::{Drain, Feed};
use super::watch::Watch;
use super::{ARGUMENT, Account, Launcher, Order, Reply};
use crate::{End, scratch};

/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_millis(500);

/// Serves as a supervisor and exits, if this process was started as one. Call it first in `main`.
pub fn serve_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT) {
        std::process::exit(Server::start().and_then(Server::serve).is_err().into());
    }
}

struct Server {
    /// Readable after a child has ended.
    deaths: UnixStream,
    buffer: Vec<u8>,
}

/// Why the supervisor stopped attending to a step.
enum Halt {
    Exited(Exit),
    Stopped(End),
    Orphaned,
}

impl Server {
    fn start() -> io::Result<Self> {
        process::setsid()?;
        // Processes that lose their parent become ours, so none can slip away by forking twice.
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
        let (deaths, notifier) = UnixStream::pair()?;
        deaths.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, notifier)?;
        Ok(Self { deaths, buffer: vec![0; 1 << 16] })
    }

    fn serve(mut self) -> io::Result<()> {
        let (mut orders, mut line) = (io::stdin().lock(), String::new());
        while orders.read_line(&mut line)? > 0 {
            let order: Order = serde_json::from_str(&std::mem::take(&mut line))?;
            let mut stdin = vec![0; order.stdin_bytes];
            orders.read_exact(&mut stdin)?;
            let Some(reply) = self.run(&order, &stdin).transpose() else {
                // The room may hold a copy of a credential.
                scratch::remove(Path::new(&order.room));
                break;
            };
            let reply: Reply = reply.map_err(|error| error.to_string());
            io::stdout().write_all(&[json::compact(&reply), b"\n".into()].concat())?;
        }
        Ok(())
    }

    /// `None` if the parent died.
    fn run(&mut self, order: &Order, stdin: &[u8]) -> io::Result<Option<Account>> {
        let mut watch = Watch::new(order);
        let began = Instant::now();
        let (mut child, status) = match spawn(order) {
            Ok(spawned) => spawned,
            Err(error) => {
                let end = End::NotStarted(format!("{}: {error}", order.program.display()));
                let (wall, cpu) = (began.elapsed(), Duration::ZERO);
                return Ok(Some(Account { end, wall, cpu, peak_memory: 0, printed: [0; 2] }));
            }
        };
        let leader = Pid::from_child(&child);
        let feed = Feed::new(child.stdin.take().expect("it was piped"), stdin)?;
        let mut drains = [
            Drain::new(child.stdout.take().expect("it was piped"), &order.stdout)?,
            Drain::new(child.stderr.take().expect("it was piped"), &order.stderr)?,
        ];
        let halt = self.attend(leader, feed, &mut drains, &mut watch);
        let wall = began.elapsed();
        if !matches!(halt, Ok(Halt::Exited(_))) {
            self.ask_to_leave();
        }
        self.clear(leader, order.launcher);
        for drain in &mut drains {
            while drain.advance(&mut self.buffer)? {}
        }
        let printed = drains.map(|drain| drain.bytes);
        let excess = watch.conclude(printed.iter().sum());
        let end = match (halt?, excess, status) {
            (Halt::Orphaned, ..) => return Ok(None),
            (Halt::Stopped(end), ..) | (_, Some(end), _) => end,
            (Halt::Exited(exit), None, None) => End::Exited(exit),
            (Halt::Exited(Exit::Signal(signal)), None, Some(_)) => End::Killed(signal),
            (Halt::Exited(exit), None, Some(status)) => bubblewrap_end(exit, status, order)?,
        };
        Ok(Some(Account { end, wall, cpu: watch.cpu, peak_memory: watch.peak_memory, printed }))
    }

    fn attend(
        &mut self,
        leader: Pid,
        mut feed: Feed,
        drains: &mut [Drain; 2],
        watch: &mut Watch,
    ) -> io::Result<Halt> {
        let lifeline = io::stdin();
        loop {
            feed.advance();
            let pipes = [feed.interest(), drains[0].interest(), drains[1].interest()];
            let always = [(lifeline.as_fd(), PollFlags::IN), (self.deaths.as_fd(), PollFlags::IN)];
            let ready = wait(always.into_iter().chain(pipes.into_iter().flatten()), watch.patience());
            if ready[0] {
                return Ok(Halt::Orphaned);
            }
            for drain in drains.iter_mut() {
                drain.advance(&mut self.buffer)?;
            }
            if ready[1]
                && let Some(exit) = self.reap(Some(leader)).0
            {
                return Ok(Halt::Exited(exit));
            }
            if let Some(end) = watch.look(drains[0].bytes + drains[1].bytes) {
                return Ok(Halt::Stopped(end));
            }
        }
    }

    /// Collects ended children. Gives the leader's exit if it is among them, and whether any child remains.
    fn reap(&mut self, leader: Option<Pid>) -> (Option<Exit>, bool) {
        let _ = self.deaths.read(&mut self.buffer);
        let mut exit = None;
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if Some(pid) == leader => {
                    exit = status
                        .exit_status()
                        .map(Exit::Code)
                        .or(status.terminating_signal().map(Exit::Signal));
                }
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => return (exit, true),
                Err(_) => return (exit, false),
            }
        }
    }

    /// Waits for the last child to end, and says whether it did.
    fn outlast(&mut self, patience: Duration) -> bool {
        let deadline = Instant::now() + patience;
        while self.reap(None).1 {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return false };
            wait([(self.deaths.as_fd(), PollFlags::IN)], left);
        }
        true
    }

    fn ask_to_leave(&mut self) {
        Family::of(process::getpid()).signal(Signal::TERM);
        self.outlast(GRACE);
    }

    /// Returns when nothing is left. On Linux that is when no child is, since orphans become our children.
    fn clear(&mut self, leader: Pid, launcher: Launcher) {
        // Bubblewrap's PID namespace is already ending by itself, which is cheaper than a search.
        let patience = if launcher == Launcher::Bubblewrap { GRACE } else { Duration::ZERO };
        if self.outlast(patience) && cfg!(target_os = "linux") {
            return;
        }
        let _ = process::kill_process_group(leader, Signal::KILL);
        loop {
            family::kill_all(process::getpid());
            if self.outlast(Duration::from_millis(10)) {
                return;
            }
        }
    }
}

/// Sleeps until a descriptor is ready or the time is up, and says which are ready.
fn wait<'a>(
    interests: impl IntoIterator<Item = (BorrowedFd<'a>, PollFlags)>,
    patience: Duration,
) -> Vec<bool> {
    let mut polled: Vec<PollFd> =
        interests.into_iter().map(|(fd, flags)| PollFd::from_borrowed_fd(fd, flags)).collect();
    let _ = poll(&mut polled, Timespec::try_from(patience).ok().as_ref());
    polled.iter().map(|fd| !fd.revents().is_empty()).collect()
}

/// Starts the step. For bubblewrap it also gives the pipe on which that reports.
fn spawn(order: &Order) -> io::Result<(Child, Option<io::PipeReader>)> {
    // Given a full path, the standard library starts a program without copying this process.
    let path = order.env.iter().rev().find(|(name, _)| name == "PATH").map(|(_, path)| path);
    let found = which::which_in(&order.program, path, &order.folder);
    let mut command = Command::new(found.map_or(order.program.clone(), Into::into));
    command.arg0(&order.program);
    let status = (order.launcher == Launcher::Bubblewrap).then(io::pipe).transpose()?;
    if let Some((_, writer)) = &status {
        rustix::io::fcntl_setfd(writer, FdFlags::empty())?;
        command.arg("--json-status-fd").arg(writer.as_raw_fd().to_string());
    }
    command.args(&order.arguments).env_clear().envs(order.env.iter().cloned()).current_dir(&order.folder);
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok((command.spawn()?, status.map(|(reader, _)| reader)))
}

/// Bubblewrap exits 1 for its own failures too. It reports an exit code only for a program that it started.
fn bubblewrap_end(exit: Exit, status: io::PipeReader, order: &Order) -> io::Result<End> {
    if io::read_to_string(status)?.contains("\"exit-code\"") {
        return Ok(End::Exited(exit));
    }
    let said = std::fs::read(&order.stderr).unwrap_or_default();
    Ok(End::NotStarted(match String::from_utf8_lossy(&said).trim() {
        "" => format!("bubblewrap ended with {exit}"),
        said => said.into(),
    }))
}
