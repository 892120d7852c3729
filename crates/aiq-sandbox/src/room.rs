use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use aiq_evidence::{Artifacts, AtPath, SandboxMode};
use miette::{Result, bail};

use crate::environment::IMAGE_PATH;
use crate::sandbox::Engine;
use crate::seal::Sealer;
use crate::shell::Shell;
use crate::supervisor::{Launcher, Order};
use crate::{Environment, Finished, Sandbox, Sealed, Secrets, Snapshot, Step, bubblewrap, seatbelt};

/// A folder that a step can write to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Workspace,
    Home,
    Tmp,
    /// The agent's own settings and logs.
    State,
}

impl Place {
    pub const ALL: [Self; 4] = [Self::Workspace, Self::Home, Self::Tmp, Self::State];

    /// The same below a room's root and below bubblewrap's.
    pub(crate) fn relative(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Home => "aiq/home",
            Self::Tmp => "tmp",
            Self::State => "aiq/state",
        }
    }
}

/// A fresh workspace, home and temporary folder, removed on drop.
pub struct Room<'a> {
    sandbox: &'a Sandbox,
    pub(crate) environment: Environment,
    /// Null only while the room is dropped.
    shell: Option<Shell>,
    steps: AtomicU32,
}

impl<'a> Room<'a> {
    pub(crate) fn create(sandbox: &'a Sandbox, shell: Shell, environment: Environment) -> Result<Self> {
        let room = Self { sandbox, environment, shell: Some(shell), steps: AtomicU32::new(0) };
        let workspace = room.host(Place::Workspace);
        fs::create_dir(&workspace).at(&workspace)?;
        Ok(room)
    }

    /// A folder on the host that lasts as long as the room and that no step can see.
    pub fn root(&self) -> &Path {
        self.shell.as_ref().expect("the room is in use").root()
    }

    pub fn host(&self, place: Place) -> PathBuf {
        self.root().join(place.relative())
    }

    /// The path by which a step knows the place.
    pub fn inside(&self, place: Place) -> PathBuf {
        let moved = self.environment.workdir.clone().filter(|_| place == Place::Workspace);
        match self.sandbox.mode() {
            SandboxMode::Bubblewrap => moved.unwrap_or_else(|| Path::new("/").join(place.relative())),
            SandboxMode::Seatbelt | SandboxMode::None => self.host(place),
        }
    }

    /// The read-only paths, beyond the system's, that hold its tools: the user's toolchains, or the folders of its
    /// root filesystem. An agent's own sandbox must show them too.
    pub fn toolchains(&self) -> Result<Vec<PathBuf>> {
        let Some(root) = &self.environment.root else { return Ok(self.sandbox.toolchains.clone()) };
        let folders = fs::read_dir(root)
            .at(root)?
            .flatten()
            .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
        let is_shown = |path: &PathBuf| {
            !bubblewrap::OWN_FOLDERS.iter().any(|own| path == Path::new(own))
                && *path != self.inside(Place::Workspace)
        };
        Ok(folders.map(|folder| Path::new("/").join(folder.file_name())).filter(is_shown).collect())
    }

    pub(crate) fn search_path(&self) -> &OsStr {
        if self.environment.root.is_some() { IMAGE_PATH.as_ref() } else { &self.sandbox.search_path }
    }

    /// Lays out a task's workspace exactly. For an agent's work, use [`Snapshot::restore`].
    pub fn furnish(&self, workspace: &Snapshot) -> Result<()> {
        workspace.write(&self.host(Place::Workspace))
    }

    /// Runs a step to its end. An error is the harness's own, such as a full disk.
    pub fn run(&self, step: &Step) -> Result<Finished> {
        let Some((first, rest)) = step.argv.split_first() else { bail!("a step needs a program") };
        let hidden = step.hidden.as_ref().map(|folder| folder.canonicalize().at(folder)).transpose()?;
        let step = &Step { hidden, ..step.clone() };
        let rules = || self.sandbox.rules_with(&step.read, &self.environment);
        let writable = Place::ALL.map(|place| self.host(place));
        let (launcher, program, arguments) = match &self.sandbox.engine {
            Engine::Bubblewrap { program, etc } => {
                (Launcher::Bubblewrap, program.into(), bubblewrap::arguments(self, etc, &rules()?, step)?)
            }
            Engine::Seatbelt => {
                (Launcher::Direct, seatbelt::PROGRAM.into(), seatbelt::arguments(&writable, &rules()?, step))
            }
            Engine::None => (Launcher::Direct, first.clone(), rest.to_vec()),
        };
        let number = self.steps.fetch_add(1, Ordering::Relaxed);
        let output = |name: &str| self.root().join(format!("{number}.{name}")).into_os_string();
        let order = Order {
            launcher,
            program,
            arguments,
            env: self.variables(step, launcher),
            room: self.root().into(),
            folder: self.host(Place::Workspace).into(),
            watched: writable.map(Into::into).into(),
            stdout: output("stdout"),
            stderr: output("stderr"),
            stdin_bytes: step.stdin.len(),
            limits: self.sandbox.limits(),
            budget: step.budget,
        };
        self.sandbox.supervisors.run(&order, &step.stdin)
    }

    /// Stores how the workspace differs from `base`. `litter` names top-level folders that do not count when empty.
    pub fn seal(
        &self,
        base: &Snapshot,
        litter: &[&str],
        secrets: &Secrets,
        artifacts: &Artifacts,
    ) -> Result<Sealed> {
        let sealer = Sealer { base, artifacts, secrets, litter, limits: self.sandbox.limits() };
        sealer.seal(&self.host(Place::Workspace))
    }

    fn variables(&self, step: &Step, launcher: Launcher) -> Vec<(String, OsString)> {
        let mut env = self.sandbox.env.clone();
        env.retain(|(name, _)| self.environment.root.is_none() || name == "LANG");
        env.push(("PATH".into(), self.search_path().into()));
        env.push(("HOME".into(), self.inside(Place::Home).into()));
        env.push(("TMPDIR".into(), self.inside(Place::Tmp).into()));
        if let Some(hidden) = &step.hidden {
            let inside =
                if launcher == Launcher::Bubblewrap { Path::new(bubblewrap::HIDDEN) } else { hidden };
            env.push(("AIQ_HIDDEN".into(), inside.into()));
        }
        env.extend(step.env.iter().cloned());
        env
    }
}

impl Drop for Room<'_> {
    fn drop(&mut self) {
        if let Some(shell) = self.shell.take().and_then(Shell::vacate) {
            self.sandbox.vacant.lock().expect("no holder panics").push(shell);
        }
    }
}
