//! Supervisors: copies of this executable that each run one step at a time, in a process session of their own.
//!
//! A supervisor's standard input carries its orders and is also its lifeline. When the pipe closes, because the
//! parent died in any way, it ends every process of the step and exits.

mod family;
mod pool;
mod pump;
mod serve;
mod watch;

use std::ffi::OsString;
use std::time::Duration;

use aiq_evidence::Limits;
use serde::{Deserialize, Serialize};

pub use pool::Pool;
pub use serve::serve_if_asked;

use crate::{Budget, End};

/// The first argument that makes the executable a supervisor.
const ARGUMENT: &str = "--internal-supervisor";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Launcher {
    Bubblewrap,
    Direct,
}

/// One line of JSON, followed by the step's standard input. Paths are `OsString`s because they need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub launcher: Launcher,
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    pub room: OsString,
    pub folder: OsString,
    /// Folders that are each held to the workspace boundaries.
    pub watched: Vec<OsString>,
    /// Created only if the step prints something.
    pub stdout: OsString,
    pub stderr: OsString,
    pub stdin_bytes: usize,
    pub limits: Limits,
    pub budget: Budget,
}

#[derive(Serialize, Deserialize)]
struct Account {
    end: End,
    wall: Duration,
    cpu: Duration,
    peak_memory: u64,
    /// Bytes of standard output and of standard error.
    printed: [u64; 2],
}

type Reply = Result<Account, String>;
