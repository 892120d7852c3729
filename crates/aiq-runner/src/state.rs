//! The `.aiq/` folder beside `aiq.toml`: keys, and one folder for each run.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use aiq_evidence::{
    ARTIFACTS_FOLDER, ATTESTATION_FILE, Artifacts, AtPath, Attestation, Digest, ENVELOPE_FILE, Envelope,
    Keys, Run, RunId, durable,
};
use aiq_measure::Imported;
use miette::{Result, bail};

use crate::journal::{JOURNAL_FILE, Journal};
use crate::package;

pub(crate) const WORK_FOLDER: &str = "work";
pub(crate) const PACKAGE_FOLDER: &str = "package";
/// An empty file in the folder of a run that has expired.
pub(crate) const EXPIRED_FILE: &str = "expired";
/// An empty file in the folder of a shard that was merged.
pub(crate) const MERGED_FILE: &str = "merged";

#[derive(Clone, Debug)]
pub struct State {
    folder: PathBuf,
}

/// A run as it lies on disk.
pub struct StoredRun {
    pub run: Run,
    pub artifacts: Artifacts,
    /// Null while cells are pending.
    pub package: Option<PathBuf>,
    /// Of the package's envelope.
    pub digest: Option<Digest>,
    /// With its file, if one of this project's verifier keys attested exactly this package.
    pub attestation: Option<(Attestation, PathBuf)>,
    pub is_running: bool,
    /// Whether its slot ended before it did, so that it is never resumed.
    pub is_expired: bool,
}

impl StoredRun {
    /// Whether its artifacts were left to the gateway that published it.
    pub fn is_at_gateway(&self) -> bool {
        self.package.is_some() && self.run.permit.is_some() && !self.artifacts.folder().exists()
    }
}

impl State {
    /// The state beside a configuration file, or in the current folder.
    pub fn of_project(config: Option<&Path>) -> Self {
        let folder = config.and_then(Path::parent).unwrap_or(Path::new("")).join(".aiq");
        Self { folder: std::path::absolute(&folder).unwrap_or(folder) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn keys(&self) -> Keys {
        Keys::in_state(&self.folder)
    }

    /// Makes the folder, which keeps itself out of Git.
    pub fn create(&self) -> Result<()> {
        if self.folder.to_str().is_none() {
            bail!(
                help = "rename the folder",
                "{} is not UTF-8, so no report could name it",
                self.folder.display()
            );
        }
        fs::create_dir_all(self.runs_folder()).at(self.runs_folder())?;
        let ignore = self.folder.join(".gitignore");
        if ignore.exists() { Ok(()) } else { durable::write(&ignore, b"*\n").at(&ignore) }
    }

    /// Beside one of this project's own packages; otherwise in a folder of attestations, named by its digest.
    pub fn attestation_file(&self, package: &Path, digest: Digest) -> PathBuf {
        self.beside_own(package)
            .unwrap_or_else(|| self.folder.join("attestations").join(format!("{digest}.json")))
    }

    fn beside_own(&self, package: &Path) -> Option<PathBuf> {
        let package = package.canonicalize().ok()?;
        let is_ours = package.parent()?.parent()? == self.runs_folder().canonicalize().ok()?;
        (is_ours && package.ends_with(PACKAGE_FOLDER)).then(|| package.with_file_name(ATTESTATION_FILE))
    }

    /// A run by its id, the start of its id, `latest`, or the path of its package.
    pub fn find(&self, name: &str) -> Result<StoredRun> {
        if let Some(package) = Self::package_at(Path::new(name)) {
            return self.packaged(&std::path::absolute(package).at(name)?);
        }
        let mut folders = self.run_folders()?;
        if name == "latest" {
            let is_merged = |folder: &PathBuf| folder.join(MERGED_FILE).exists();
            folders = Vec::from_iter(folders.into_iter().rfind(|folder| !is_merged(folder)));
        } else if let Some(exact) = folders.iter().find(|folder| folder.file_name() == Some(name.as_ref())) {
            return self.load(exact);
        } else {
            folders.retain(|it| it.file_name().is_some_and(|id| id.to_string_lossy().starts_with(name)));
        }
        match folders.as_slice() {
            [only] => self.load(only),
            [] => bail!(
                help = "aiq status lists the runs; a package's folder works too",
                "{} holds no run named {name:?}",
                self.folder.display()
            ),
            several => bail!(help = "give more of the id", "{} runs begin with {name:?}", several.len()),
        }
    }

    /// The package that a path names: by its own folder, its envelope, or its run's folder.
    pub fn package_at(path: &Path) -> Option<PathBuf> {
        let beside = path.ends_with(ENVELOPE_FILE).then(|| Path::new(".").join(path).with_file_name(""));
        let mut folders = beside.into_iter().chain([path.into(), path.join(PACKAGE_FOLDER)]);
        folders.find(|folder| folder.join(ENVELOPE_FILE).exists())
    }

    /// Every run by its id, oldest first. One that cannot be read does not hide the others.
    pub fn runs(&self) -> Result<impl Iterator<Item = (String, Result<StoredRun>)>> {
        Ok(self.recent_runs(usize::MAX)?.1)
    }

    /// The same for the newest runs and any unsigned one, with the number that is left out unread.
    pub fn recent_runs(
        &self,
        most: usize,
    ) -> Result<(usize, impl Iterator<Item = (String, Result<StoredRun>)>)> {
        let id = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut folders = self.run_folders()?;
        let older = ..folders.len().saturating_sub(most);
        let left_out = folders.extract_if(older, |folder| folder.join(PACKAGE_FOLDER).exists()).count();
        Ok((left_out, folders.into_iter().map(move |folder| (id(&folder), self.load(&folder)))))
    }

    /// The finished runs, oldest first. A shard is none.
    pub fn history(&self) -> Result<Vec<Run>> {
        let packages = self.run_folders()?.into_iter().map(|folder| folder.join(PACKAGE_FOLDER));
        let runs = packages.filter(|package| package.exists()).map(|package| Ok(package::read(&package)?.0));
        runs.filter(|run: &Result<Run>| !run.as_ref().is_ok_and(|run| run.plan.shard.is_some())).collect()
    }

    pub fn imported(&self) -> Result<Vec<Imported>> {
        Imported::files(&self.folder).into_iter().map(|(id, file)| Imported::read(id, &file)).collect()
    }

    /// The runs that may still get a package and can be read, oldest first.
    pub fn unfinished(&self) -> Vec<StoredRun> {
        let folders = self.run_folders().unwrap_or_default().into_iter();
        let is_open = |it: &PathBuf| !it.join(PACKAGE_FOLDER).exists() && !it.join(EXPIRED_FILE).exists();
        folders.filter(is_open).filter_map(|it| self.load(&it).ok()).collect()
    }

    pub(crate) fn runs_folder(&self) -> PathBuf {
        self.folder.join("runs")
    }

    pub(crate) fn run_folder(&self, id: &RunId) -> PathBuf {
        self.runs_folder().join(id.as_str())
    }

    /// Oldest first.
    pub(crate) fn run_folders(&self) -> Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(self.runs_folder()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.at(self.runs_folder())?,
        };
        let is_run = |it: &PathBuf| it.join(JOURNAL_FILE).exists() || it.join(PACKAGE_FOLDER).exists();
        let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_run).collect();
        folders.sort();
        Ok(folders)
    }

    /// Held for a moment by whoever looks for a journal or touches its lock.
    pub(crate) fn lock(&self) -> Result<File> {
        File::open(self.runs_folder()).and_then(|file| file.lock().map(|()| file)).at(self.runs_folder())
    }

    pub(crate) fn load(&self, folder: &Path) -> Result<StoredRun> {
        if folder.join(PACKAGE_FOLDER).exists() {
            return self.packaged(&folder.join(PACKAGE_FOLDER));
        }
        let journal = folder.join(JOURNAL_FILE);
        let is_running = self.lock().map(|_held| Journal::is_in_use(&journal))?;
        let run = Journal::read(&journal)?.into_run(is_running);
        let artifacts = Artifacts::at(folder.join(WORK_FOLDER).join(ARTIFACTS_FOLDER));
        let is_expired = folder.join(EXPIRED_FILE).exists();
        Ok(StoredRun {
            run,
            artifacts,
            package: None,
            digest: None,
            attestation: None,
            is_running,
            is_expired,
        })
    }

    fn packaged(&self, package: &Path) -> Result<StoredRun> {
        let (run, digest) = package::read(package)?;
        Ok(StoredRun {
            run,
            artifacts: Artifacts::at(package.join(ARTIFACTS_FOLDER)),
            package: Some(package.into()),
            digest: Some(digest),
            attestation: self.attestation(package, digest),
            is_running: false,
            is_expired: false,
        })
    }

    fn attestation(&self, package: &Path, digest: Digest) -> Option<(Attestation, PathBuf)> {
        let file = self.attestation_file(package, digest);
        let envelope = Envelope::parse(&Envelope::read_bytes(&file).ok()?).ok()?;
        let keys = self.keys().trust().ok()?.verifiers;
        let statement = keys.iter().find_map(|key| envelope.open::<Attestation>(key).ok())?;
        (statement.predicate.package == digest).then_some((statement.predicate, file))
    }
}
