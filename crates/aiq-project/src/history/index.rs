//! Every finished and imported run of a project. Each is checked once, and then read from a cache until it changes.

use std::collections::{HashMap, HashSet};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use aiq_evidence::{Digest, RunId, Time, json};
use aiq_measure::ExportedRun;
use miette::Result;
use rayon::prelude::*;

use super::cache::{self, CacheFile};
use super::listing::{ListedCell, ListedRun};
use crate::error::SignedFileError;
use crate::runs::{RunReader, StoredRun};
use crate::state::RunFolder;

/// Each holds a whole package in memory.
const MOST_THREADS: usize = 4;
const ENTRY_EXTENSION: &str = "run";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IndexAccess {
    Update,
    /// For a command that promises to write nothing.
    ReadOnly,
}

/// Told how many of the runs that must be checked are done. It is not called if there are none.
pub type IndexProgress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct RunIndex {
    /// Oldest first. The project's own are in the order in which they were made, and imported ones lie between
    /// them by their times.
    pub runs: Vec<IndexedRun>,
    pub passed_over: Vec<PassedOver>,
}

pub struct IndexedRun {
    pub listed: ListedRun,
    /// Whether `aiq forget` took it out, or the run that bought its answers.
    pub is_forgotten: bool,
    cells: CellStore,
}

/// A file that gives no run.
#[derive(Clone, Debug)]
pub struct PassedOver {
    /// Null unless it is one of the project's own runs.
    pub run: Option<RunId>,
    pub reason: String,
    pub is_forgotten: bool,
}

enum CellStore {
    Cached(Candidate),
    Encoded(Vec<u8>),
}

#[derive(Clone)]
enum RunFiles {
    Own(RunFolder),
    Imported(RunId, PathBuf),
}

#[derive(Clone)]
struct Candidate {
    reader: Arc<RunReader>,
    files: RunFiles,
    /// The stamp of the one file that holds the cells.
    cells_stamp: Digest,
    cache: CacheFile,
}

impl RunIndex {
    pub fn read(reader: &RunReader, access: IndexAccess, progress: IndexProgress) -> Result<Self> {
        let (candidates, strays) = candidates(reader)?;
        let mut found: Vec<_> = candidates.par_iter().map(|candidate| candidate.cached().map(Ok)).collect();
        let due: Vec<usize> = (0..found.len()).filter(|&at| found[at].is_none()).collect();
        tracing::debug!(runs = found.len(), to_check = due.len(), "reading the index");
        for (at, run) in in_parallel(&due, progress, |at| candidates[at].check(access)) {
            found[at] = Some(run);
        }
        if access == IndexAccess::Update {
            remove_orphans(reader, &candidates);
        }

        let mut index = Self { runs: Vec::new(), passed_over: strays };
        let mut imported = Vec::new();
        for (Candidate { files, .. }, run) in candidates.iter().zip(found.into_iter().flatten()) {
            let is_forgotten = reader.state.is_forgotten(files.id());
            match (run, files) {
                (Ok(run), RunFiles::Imported(..)) => imported.push(IndexedRun { is_forgotten, ..run }),
                (Ok(run), RunFiles::Own(_)) => {
                    let is_forgotten = is_forgotten || reader.state.is_forgotten(run.listed.origin());
                    index.runs.push(IndexedRun { is_forgotten, ..run });
                }
                (Err(error), _) => {
                    let run = matches!(files, RunFiles::Own(_)).then(|| files.id().clone());
                    index.passed_over.push(PassedOver { run, reason: format!("{error:#}"), is_forgotten });
                }
            }
        }
        index.add_imported(imported);
        Ok(index)
    }

    /// Differs once [`RunIndex::read`] would give anything else.
    pub fn stamp(reader: &RunReader) -> Result<Digest> {
        let (candidates, strays) = candidates(reader)?;
        let runs = candidates.iter().map(|it| (it.cache.stamp, reader.state.is_forgotten(it.files.id())));
        let strays = strays.iter().map(|stray| &stray.reason);
        let marks = (reader.state.forgotten_stamp(), reader.state.accepted()?);
        Ok(Digest::of(cache::encode(&(Vec::from_iter(runs), Vec::from_iter(strays), marks))))
    }

    pub fn run(&self, id: &RunId) -> Option<&IndexedRun> {
        self.runs.iter().find(|run| run.listed.id == *id)
    }

    /// Lists the runs that have no package yet, whose answers a new package could keep.
    pub fn add_unfinished(&mut self, runs: &[StoredRun]) {
        self.runs.extend(runs.iter().map(|stored| {
            let (listed, cells) = ListedRun::of_stored(stored);
            IndexedRun { listed, is_forgotten: false, cells: CellStore::Encoded(cache::encode(&cells)) }
        }));
    }

    /// An export of a run that is here already would count its cells twice.
    fn add_imported(&mut self, mut imported: Vec<IndexedRun>) {
        imported.sort_by_key(|run| (run.listed.started_at, run.is_forgotten));
        let mut starts: HashMap<Time, RunId> =
            self.runs.iter().map(|run| (run.listed.started_at, run.listed.origin().clone())).collect();
        let mut names: HashSet<RunId> = self.runs.iter().map(|run| run.listed.id.clone()).collect();
        for run in imported {
            let ListedRun { id, started_at, .. } = &run.listed;
            let reason = match starts.get(started_at) {
                Some(other) => {
                    format!("the imported run {id} repeats a run that began at the same moment, {other}")
                }
                None if !names.insert(id.clone()) => {
                    format!("the imported run {id} has the name of another run")
                }
                None => {
                    starts.insert(*started_at, id.clone());
                    let is_earlier = |other: &IndexedRun| {
                        other.listed.source.is_none() && other.listed.started_at < *started_at
                    };
                    let after = self.runs.iter().rposition(is_earlier);
                    self.runs.insert(after.map_or(0, |at| at + 1), run);
                    continue;
                }
            };
            self.passed_over.push(PassedOver { run: None, reason, is_forgotten: run.is_forgotten });
        }
    }
}

impl IndexedRun {
    pub fn cells(&self) -> Result<Vec<ListedCell>> {
        let decode = |bytes: &[u8]| postcard::from_bytes(bytes).expect("this build encoded them");
        match &self.cells {
            CellStore::Encoded(bytes) => Ok(decode(bytes)),
            CellStore::Cached(candidate) => match candidate.cache.read::<Vec<u8>>() {
                Some((_, bytes)) => Ok(decode(&bytes)),
                // Another command, such as one that trusts other keys, has replaced the entry since.
                None => candidate.read_cells_again(),
            },
        }
    }
}

impl RunFiles {
    fn id(&self) -> &RunId {
        let (Self::Own(RunFolder { id, .. }) | Self::Imported(id, _)) = self;
        id
    }

    fn with_cells(&self) -> PathBuf {
        match self {
            Self::Own(folder) => folder.envelope(),
            Self::Imported(_, file) => file.clone(),
        }
    }
}

impl Candidate {
    fn cached(&self) -> Option<IndexedRun> {
        let (listed, _) = self.cache.read::<Vec<u8>>()?;
        let listed = postcard::from_bytes(&listed).ok()?;
        Some(IndexedRun { listed, is_forgotten: false, cells: CellStore::Cached(self.clone()) })
    }

    fn read(&self) -> Result<(ListedRun, Vec<ListedCell>)> {
        Ok(match &self.files {
            RunFiles::Own(folder) => ListedRun::of_stored(&self.reader.read_trusted(folder)?),
            RunFiles::Imported(id, file) => ListedRun::of_export(&ExportedRun::read(id.clone(), file)?),
        })
    }

    fn read_cells_again(&self) -> Result<Vec<ListedCell>> {
        let (_, cells) = self.read()?;
        let file = self.files.with_cells();
        if cache::stamp(&[], [&file]) != self.cells_stamp {
            return Err(SignedFileError::Changed(file).into());
        }
        Ok(cells)
    }

    fn check(&self, access: IndexAccess) -> Result<IndexedRun> {
        let (listed, cells) = self.read()?;
        let cells = cache::encode(&cells);
        let is_cached = access == IndexAccess::Update && self.cache.write(&cache::encode(&listed), &cells);
        let cells = if is_cached { CellStore::Cached(self.clone()) } else { CellStore::Encoded(cells) };
        Ok(IndexedRun { listed, is_forgotten: false, cells })
    }
}

/// Also gives the files among the imported runs that can be none.
fn candidates(reader: &RunReader) -> Result<(Vec<Candidate>, Vec<PassedOver>)> {
    let trust = json::compact(&reader.trust);
    let shared = Arc::new(reader.clone());
    let candidate = |files: RunFiles, context: &[u8], beside: &[PathBuf]| {
        let file = files.with_cells();
        let name = Digest::of(file.as_os_str().as_encoded_bytes()).to_string();
        let path = reader.state.index_folder().join(name).with_extension(ENTRY_EXTENSION);
        let cache = CacheFile { path, stamp: cache::stamp(context, [&file].into_iter().chain(beside)) };
        Candidate { reader: shared.clone(), files, cells_stamp: cache::stamp(&[], [file]), cache }
    };
    let mut candidates = Vec::new();
    for folder in reader.state.run_folders()?.into_iter().filter(RunFolder::is_signed) {
        let verdicts = [folder.attestation(), folder.rejection()];
        candidates.push(candidate(RunFiles::Own(folder), &trust, &verdicts));
    }
    let mut strays = Vec::new();
    for (id, file) in reader.state.imported_files() {
        match id {
            Some(id) => candidates.push(candidate(RunFiles::Imported(id, file), &[], &[])),
            None => {
                let reason = format!("{} is not a run that aiq export wrote as CSV", file.display());
                strays.push(PassedOver { run: None, reason, is_forgotten: false });
            }
        }
    }
    Ok((candidates, strays))
}

fn in_parallel<T: Send>(
    due: &[usize],
    progress: IndexProgress,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<(usize, T)> {
    let next = AtomicUsize::new(0);
    let done = AtomicUsize::new(0);
    let take_all = || {
        let mut results = Vec::new();
        while let Some(&at) = due.get(next.fetch_add(1, Ordering::Relaxed)) {
            progress(done.load(Ordering::Relaxed), due.len());
            results.push((at, work(at)));
            done.fetch_add(1, Ordering::Relaxed);
        }
        results
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS).min(due.len());
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(take_all)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("reading does not panic")).collect()
    })
}

fn remove_orphans(reader: &RunReader, candidates: &[Candidate]) {
    let wanted: HashSet<_> = candidates.iter().map(|candidate| &candidate.cache.path).collect();
    for file in
        fs_err::read_dir(reader.state.index_folder()).into_iter().flatten().flatten().map(|it| it.path())
    {
        if file.extension().is_some_and(|extension| extension == ENTRY_EXTENSION) && !wanted.contains(&file) {
            let _ = fs_err::remove_file(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StateFolder;

    #[test]
    fn cells_outlast_their_entry_and_not_their_file() {
        let folder = tempfile::tempdir().unwrap();
        let state = StateFolder::beside(&folder.path().join("aiq.toml"));
        let export = |score: &str| {
            let header = "config,task,score,slot,aiq_method";
            let row = format!("a,t,{score},2026-01-01T00:00:00Z,{}/2/1/1", Digest::of("corpus"));
            fs_err::create_dir_all(state.imported_folder()).unwrap();
            fs_err::write(state.imported_folder().join("run.csv"), format!("{header}\n{row}\n")).unwrap();
        };
        export("1");
        let reader = RunReader { state: state.clone(), trust: Default::default() };
        let index = RunIndex::read(&reader, IndexAccess::Update, &|_, _| ()).unwrap();

        fs_err::remove_dir_all(state.index_folder()).unwrap();
        assert_eq!(index.runs[0].cells().unwrap()[0].score, Ok(1.0));
        export("0.5");
        assert!(index.runs[0].cells().unwrap_err().to_string().contains("run.csv changed"));
    }
}
