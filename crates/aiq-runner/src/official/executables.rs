//! Private copies of the agents' executables, so that an upgrade in the middle of a run changes nothing.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use aiq_evidence::{AtPath, Digest, SandboxMode, durable};
use aiq_sandbox::Sandbox;
use miette::{Result, bail};

use crate::Planned;

const FOLDER: &str = "executables";
/// Left in a run's folder once an executable has changed under it.
const TAINT: &str = "executable-changed";

pub struct Copies {
    run_folder: PathBuf,
    /// The digest of each program, by its real path.
    programs: BTreeMap<PathBuf, Digest>,
}

impl Copies {
    /// Makes the copies that are missing, and checks each against the plan.
    pub fn of(planned: &Planned, run_folder: &Path) -> Result<Self> {
        let mut copies = Self { run_folder: run_folder.into(), programs: BTreeMap::new() };
        for config in &planned.plan.configs {
            for (path, executable) in planned.agents[&config.id].programs().iter().zip(&config.executables) {
                copies.programs.insert(path.canonicalize().at(path)?, executable.sha256);
            }
        }
        let folder = run_folder.join(FOLDER);
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).at(&folder)?;
        for (program, &digest) in &copies.programs {
            let copy = copies.path(digest);
            if Digest::of_file(&copy).ok() != Some(digest) {
                fs::copy(program, &copy).at(&copy)?;
                if Digest::of_file(&copy).at(&copy)? != digest {
                    bail!("{} changed while it was being copied", program.display());
                }
            }
        }
        Ok(copies)
    }

    /// Runs `work` with the copies in the originals' places, and hashes what ran again afterwards.
    pub fn guard<T>(&self, sandbox: &Sandbox, work: impl FnOnce() -> Result<T>) -> Result<T> {
        Self::require_untainted(&self.run_folder)?;
        sandbox.stand_in(
            self.programs.iter().map(|(program, &digest)| (program.clone(), self.path(digest))).collect(),
        );
        let result = work();
        for (program, &digest) in &self.programs {
            // Seatbelt cannot mount, so there the originals ran.
            let ran = if sandbox.mode() == SandboxMode::Bubblewrap { &self.path(digest) } else { program };
            if Digest::of_file(ran).ok() != Some(digest) {
                let taint = self.run_folder.join(TAINT);
                durable::write(&taint, program.as_os_str().as_encoded_bytes()).at(&taint)?;
            }
        }
        Self::require_untainted(&self.run_folder).and(result)
    }

    pub fn require_untainted(run_folder: &Path) -> Result<()> {
        match fs::read_to_string(run_folder.join(TAINT)) {
            Ok(program) => bail!(
                help = "find out what changed it; this run cannot be signed",
                "the executable of {program} changed during the run"
            ),
            Err(_) => Ok(()),
        }
    }

    pub fn remove(run_folder: &Path) -> Result<()> {
        let folder = run_folder.join(FOLDER);
        if folder.exists() { fs::remove_dir_all(&folder).at(&folder) } else { Ok(()) }
    }

    fn path(&self, digest: Digest) -> PathBuf {
        self.run_folder.join(FOLDER).join(digest.to_string())
    }
}
