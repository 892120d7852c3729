use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use aiq_evidence::{AtPath, Exit, Limits, SandboxMode};
use miette::{IntoDiagnostic, Result, bail, ensure, miette};

use crate::policy::{Policy, Rule};
use crate::scratch::Scratch;
use crate::shell::Shell;
use crate::supervisor::Pool;
use crate::toolchains::Toolchains;
use crate::{End, Environment, Room, Step, bubblewrap, etc, seatbelt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// The platform's sandbox, or an error that says how to get it.
    Required,
    /// Fresh folders and supervision only.
    None,
}

impl Isolation {
    pub fn mode(self) -> SandboxMode {
        match self {
            Self::None => SandboxMode::None,
            Self::Required if cfg!(target_os = "macos") => SandboxMode::Seatbelt,
            Self::Required => SandboxMode::Bubblewrap,
        }
    }
}

pub(crate) enum Engine {
    Bubblewrap { program: PathBuf, etc: PathBuf },
    Seatbelt,
    None,
}

/// A source of rooms that share one policy.
pub struct Sandbox {
    mode: SandboxMode,
    limits: Limits,
    rooms: AtomicU64,
    policy: Policy,
    /// The same with nothing readable yet, for a root filesystem.
    bare: Policy,
    rules: Vec<(PathBuf, Rule)>,
    pub(crate) toolchains: Vec<PathBuf>,
    stand_ins: Mutex<Vec<(PathBuf, PathBuf)>>,
    pub(crate) search_path: OsString,
    pub(crate) engine: Engine,
    pub(crate) env: Vec<(String, OsString)>,
    pub(crate) supervisors: Pool,
    pub(crate) vacant: Mutex<Vec<Shell>>,
    scratch: Scratch,
}

impl Sandbox {
    /// Proves that the sandbox works. Nothing in the `conceal` folders can be read from it, wherever they lie.
    pub fn new(isolation: Isolation, limits: Limits, conceal: &[PathBuf]) -> Result<Self> {
        let temporary = std::env::temp_dir();
        let scratch = Scratch::create(&temporary).map_err(|error| {
            let help = "set TMPDIR to a folder that you can write to";
            miette!(help = help, "no scratch folder can be made in {}: {error}", temporary.display())
        })?;
        let mode = isolation.mode();
        let system: &[&str] = if cfg!(target_os = "macos") { &seatbelt::SYSTEM } else { &bubblewrap::SYSTEM };
        let system: Vec<PathBuf> = system.iter().map(PathBuf::from).collect();
        let found = Toolchains::find(|name| std::env::var_os(name), &system);
        let private: Vec<PathBuf> =
            std::env::home_dir().into_iter().chain([temporary, "/tmp".into()]).collect();
        let mut policy =
            Policy::new(&[conceal, &[scratch.path().into()]].concat(), &[private, found.hide].concat());
        let bare = policy.clone();
        for path in system.iter().chain(&found.read) {
            // A folder that is absent or concealed is simply not offered.
            let _ = policy.allow(path);
        }
        let rules = policy.rules();
        let added = rules.iter().filter(|(path, rule)| *rule != Rule::Hide && !system.contains(path));
        let search_path = std::env::join_paths(&found.path).into_diagnostic()?;
        let sandbox = Self {
            mode,
            limits,
            rooms: AtomicU64::new(0),
            toolchains: added.map(|(path, _)| path.clone()).collect(),
            stand_ins: Mutex::default(),
            engine: Engine::prepare(mode, scratch.path())?,
            env: [("LANG".into(), LANGUAGE.into())].into_iter().chain(found.env).collect(),
            search_path,
            policy,
            bare,
            rules,
            supervisors: Pool::default(),
            vacant: Mutex::default(),
            scratch,
        };
        sandbox.prove()?;
        Ok(sandbox)
    }

    pub fn mode(&self) -> SandboxMode {
        self.mode
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Where a step would find a program.
    pub fn which(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        let mut found = which::which_in_global(program, Some(&self.search_path)).ok()?;
        found.find(|path| self.mode == SandboxMode::None || shows(&self.rules, path))
    }

    /// Refuses extra read-only paths that are missing or would expose too much.
    pub fn check_readable(&self, paths: &[PathBuf]) -> Result<()> {
        self.rules_with(paths, &Environment::USUAL).map(drop)
    }

    /// Under bubblewrap, a step that can read one of these files gets its copy instead. Each pair is a real path
    /// and its copy.
    pub fn stand_in(&self, copies: Vec<(PathBuf, PathBuf)>) {
        if self.mode == SandboxMode::Bubblewrap {
            *self.stand_ins.lock().expect("no holder panics") = copies;
        }
    }

    pub fn room(&self) -> Result<Room<'_>> {
        self.room_in(&Environment::USUAL)
    }

    pub fn room_in(&self, environment: &Environment) -> Result<Room<'_>> {
        let is_possible = self.mode == SandboxMode::Bubblewrap || *environment == Environment::USUAL;
        ensure!(is_possible, "a task's [environment] needs the bubblewrap sandbox");
        let vacant = self.vacant.lock().expect("no holder panics").pop();
        let new = || {
            Shell::create(self.scratch.path().join(self.rooms.fetch_add(1, Ordering::Relaxed).to_string()))
        };
        Room::create(self, vacant.map_or_else(new, Ok)?, environment.clone())
    }

    /// A new private folder that is removed with the sandbox, or by the next one after a crash.
    pub fn scratch_folder(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.scratch.path()).at(self.scratch.path())
    }

    pub(crate) fn rules_with(
        &self,
        read: &[PathBuf],
        environment: &Environment,
    ) -> Result<Vec<(PathBuf, Rule)>> {
        let mut rules = if environment.root.is_some() {
            // The host's copy of a system program would not fit the root's libraries.
            let is_shadowed = |path: &Path| {
                bubblewrap::SYSTEM.iter().any(|it| path.starts_with(it)) && environment.has(path)
            };
            let mut policy = self.bare.clone();
            read.iter().filter(|path| !is_shadowed(path)).try_for_each(|path| policy.allow(path))?;
            policy.rules()
        } else if read.is_empty() || self.mode == SandboxMode::None {
            self.rules.clone()
        } else {
            let mut policy = self.policy.clone();
            read.iter().try_for_each(|path| policy.allow(path))?;
            policy.rules()
        };
        for (file, copy) in self.stand_ins.lock().expect("no holder panics").iter() {
            if shows(&rules, file) {
                rules.push((file.clone(), Rule::StandIn(copy.clone())));
            }
        }
        Ok(rules)
    }

    fn prove(&self) -> Result<()> {
        let room = self.room()?;
        let finished = room.run(&Step::new(["/bin/sh", "-c", ":"]))?;
        let cause = match finished.end {
            End::Exited(Exit::Code(0)) => return Ok(()),
            End::NotStarted(cause) => cause,
            end => format!("{end:?} {}", fs::read_to_string(&finished.stderr).unwrap_or_default().trim()),
        };
        let help = match self.mode {
            SandboxMode::Bubblewrap => bubblewrap::REFUSED_HELP,
            SandboxMode::Seatbelt => "Seatbelt does not nest: run aiq outside any other sandbox",
            SandboxMode::None => "check that /bin/sh runs, and the [limits] in aiq.toml",
        };
        bail!(help = help, "the sandbox does not start: {cause}")
    }
}

fn shows(rules: &[(PathBuf, Rule)], path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let rule = rules.iter().rev().find(|(above, _)| real.starts_with(above));
    rule.is_some_and(|(_, rule)| *rule == Rule::Read)
}

const LANGUAGE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

impl Engine {
    fn prepare(mode: SandboxMode, scratch: &Path) -> Result<Self> {
        Ok(match mode {
            SandboxMode::None => Self::None,
            SandboxMode::Seatbelt => Self::Seatbelt,
            SandboxMode::Bubblewrap => {
                let program = which::which("bwrap").map_err(|_| {
                    miette!(
                        help = bubblewrap::MISSING_HELP,
                        "the sandbox needs bubblewrap, and bwrap is not on PATH"
                    )
                })?;
                let etc = scratch.join("etc");
                etc::build(&etc).at(&etc)?;
                Self::Bubblewrap { program, etc }
            }
        })
    }
}
