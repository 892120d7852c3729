//! One start of the miner: it chooses changes, has them made into tasks several at a time, and keeps the ledger.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use aiq_evidence::TaskId;
use aiq_files::{counted, some_of};
use aiq_sandbox::{Sandbox, folder_tree};
use aiq_tasks::RETIRED;
use aiq_tasks::authoring::WORKSPACE;
use globset::GlobSet;
use miette::Result;

use super::draft::{self, Definition};
use super::git::Repository;
use super::history::{Change, History};
use super::leaks::Namesakes;
use super::ledger::{Ledger, Settings, Tried};
use super::maker::{Maker, task_id};
use super::paths::{self, Role};
use super::proof::Prover;
use super::required_tests::is_among;
use super::secrets::{self, Secret};
use super::summary::{DroppedChange, MinedTask, Summary};
use super::{Dropped, MiningError, Reason, choice, message, tree, window, writing};

pub struct Request<'a> {
    pub repository: &'a Path,
    pub out: &'a Path,
    /// The most tasks from the commits that are looked at.
    pub limit: Option<NonZero<usize>>,
    pub since: Option<&'a str>,
    pub is_update: bool,
    pub settings: Settings,
    pub has_writer: bool,
    pub allows_secrets: bool,
    pub jobs: NonZero<usize>,
}

pub struct Miner<'a> {
    request: Request<'a>,
    repository: Repository,
    ledger: Mutex<Ledger>,
    _lock: fs_err::File,
    excluded: GlobSet,
    common_folder: Option<String>,
    /// In the order in which they are tried.
    changes: Vec<Change>,
    /// The tasks that this start has put into the corpus.
    added: Mutex<BTreeSet<TaskId>>,
    summary: Summary,
}

/// The changes that wait, and how many more tasks may be begun.
struct Queue<'a> {
    waiting: std::vec::IntoIter<&'a Change>,
    room: usize,
}

impl<'a> Miner<'a> {
    /// Reads the history, and runs nothing of the project.
    pub fn open(request: Request<'a>) -> Result<Self> {
        let repository = Repository::open(request.repository)?;
        let newest =
            repository.resolve("HEAD").ok_or_else(|| MiningError::NoCommit(repository.top.clone()))?;
        window::commits(&repository, &newest, request.since, Some(&newest))?;
        request.settings.exclusions()?;
        let (mut ledger, lock) = Ledger::open(request.out)?;
        let head = advance(&mut ledger, &repository, &request, &newest)?;
        let excluded = ledger.settings.exclusions()?;
        let commits = window::commits(&repository, &head, request.since, ledger.earlier_head.as_deref())?;
        let listed = repository.list(&head)?;
        let all_paths = || listed.iter().map(|it| it.path.as_str());
        let common_folder = choice::common_folder(all_paths().filter(|path| Role::of(path) == Role::Source));
        let changes =
            choice::in_order(History::changes(&repository, &commits, &head)?, common_folder.as_deref());
        let newer = repository.log(&[newest, format!("^{head}"), "--".into()])?.len();
        let has_tests = all_paths().any(|path| Role::of(path) == Role::Test || path.ends_with(".rs"));
        let is_cut = repository.is_shallow() && commits.iter().any(|commit| commit.parents.is_empty());
        let notes = [
            is_cut.then(|| format!("This clone is shallow, and ends after {}. For more, run: git fetch --unshallow", counted(commits.len(), "commit"))),
            repository.has_uncommitted_changes().then(|| "Uncommitted changes are in no task; commit them and use --update.".into()),
            (newer > 0).then(|| format!("The repository has {}; --update adds tasks for those.", counted(newer, "newer commit"))),
            (!has_tests).then(|| "The repository has no tests, by their usual names and folders. Commit changes together with their tests, or write tasks with: aiq task new".into()),
            (has_tests && changes.is_empty() && ledger.changes.is_empty() && !is_cut)
                .then(|| "No commit here changes both source and tests; --since looks further back.".into()),
        ];
        let kept = Vec::from_iter(
            ledger
                .changes
                .iter()
                .filter(|it| it.dropped.is_none() && repository.resolve(&it.commit).is_some()),
        );
        let versions = changes
            .iter()
            .flat_map(|change| [&change.parent, &change.commit])
            .chain(kept.iter().map(|it| &it.commit));
        let mut secrets = secrets::find(&repository, &Vec::from_iter(versions))?;
        // A task is never written again, so it keeps a file that is excluded later.
        let is_held = |path: &str| {
            kept.iter().any(|it| request.out.join(it.task.as_str()).join(WORKSPACE).join(path).exists())
        };
        secrets.retain(|it| !tree::is_excluded(&it.path, &excluded) || is_held(&it.path));
        if request.has_writer && !request.allows_secrets && !secrets.is_empty() {
            return Err(MiningError::SecretsForWriter(some_of(&Vec::from_iter(
                secrets.iter().map(|it| &it.path),
            )))
            .into());
        }
        ledger.save(request.out)?;
        let summary = Summary {
            repository: repository.top.clone(),
            head,
            commits: commits.len(),
            changes: changes.len(),
            secrets,
            notes: notes.into_iter().flatten().collect(),
            ..Summary::default()
        };
        let ledger = ledger.into();
        Ok(Self {
            request,
            repository,
            ledger,
            _lock: lock,
            excluded,
            common_folder,
            changes,
            added: Mutex::default(),
            summary,
        })
    }

    /// Whether the folder holds tasks that were mined, or a start at that.
    pub fn has_begun(out: &Path) -> bool {
        Ledger::exists(out)
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.summary.secrets
    }

    /// Proves the changes that have not been tried, up to the limit. `say` gets a line for each.
    pub fn mine(&mut self, sandbox: &Sandbox, say: &(dyn Fn(&str) + Sync)) -> Result<()> {
        let is_kept =
            |change: &&Change| self.ledger().tried(&change.commit).is_some_and(|it| it.dropped.is_none());
        let room = self
            .request
            .limit
            .map_or(usize::MAX, NonZero::get)
            .saturating_sub(self.changes.iter().filter(is_kept).count());
        let waiting = Vec::from_iter(
            self.changes.iter().filter(|change| self.ledger().tried(&change.commit).is_none()),
        );
        let Summary { commits, changes, .. } = self.summary;
        say(&format!(
            "In {}, {} source and tests.",
            counted(commits, "commit"),
            match changes {
                1 => "1 change touches".into(),
                _ => format!("{changes} changes touch"),
            }
        ));
        if room > 0 && !waiting.is_empty() {
            if sandbox.capabilities().isolates && sandbox.shows(&self.repository.git_folder) {
                return Err(MiningError::RepositoryVisible(self.repository.top.clone()).into());
            }
            let notes = self.work_through(Queue { waiting: waiting.into_iter(), room }, sandbox, say)?;
            self.summary.notes.extend(notes);
        }
        self.strike_flaky()?;
        if !self.request.has_writer {
            self.unwritten().iter().try_for_each(|id| self.finish(id, None).map(drop))?;
        }
        self.ledger().is_finished = true;
        self.ledger().save(self.request.out)
    }

    /// The proved tasks that wait for a statement.
    pub fn unwritten(&self) -> Vec<TaskId> {
        let ledger = self.ledger();
        let ids = ledger.changes.iter().filter(|it| it.dropped.is_none()).map(|it| it.task.clone());
        ids.filter(|id| writing::is_waiting(self.request.out, id)).collect()
    }

    /// Writes a corpus that asks an agent for the statements of those.
    pub fn lay_out_requests(&self, corpus: &Path) -> Result<()> {
        writing::lay_out_requests(self.request.out, &self.unwritten(), corpus)
    }

    /// Puts one of those into the corpus. `written` is a writer's id and its text; the result says why that was refused.
    pub fn finish(&self, id: &TaskId, written: Option<(&str, &str)>) -> Result<Option<&'static str>> {
        match writing::finish(self.request.out, id, written) {
            Ok(fault) => {
                self.added.lock().expect("no holder panics").insert(id.clone());
                Ok(fault)
            }
            Err(error) => {
                let mut ledger = self.ledger();
                ledger.drop_task(id, error.downcast()?);
                ledger.save(self.request.out).map(|()| None)
            }
        }
    }

    pub fn into_summary(self) -> Summary {
        let out = self.request.out;
        let unwritten = self.unwritten();
        if unwritten.is_empty() {
            folder_tree::remove(&out.join(writing::DRAFTS));
        }
        let ledger = self.ledger.into_inner().expect("no holder panics");
        let added = self.added.into_inner().expect("no holder panics");
        let kept = ledger.changes.iter().filter(|it| it.dropped.is_none());
        let mut tasks =
            Vec::from_iter(kept.filter_map(|it| MinedTask::read(out, &it.task, added.contains(&it.task))));
        tasks.sort_by(|a, b| (&b.source.date, &a.id).cmp(&(&a.source.date, &b.id)));
        let tried = Vec::from_iter(self.changes.iter().filter_map(|change| ledger.tried(&change.commit)));
        let dropped = tried
            .iter()
            .filter_map(|it| Some(DroppedChange::new(&it.commit, &it.title, it.dropped.clone()?)));
        Summary {
            tasks,
            dropped: dropped.collect(),
            untried: self.changes.len() - tried.len(),
            unwritten,
            ..self.summary
        }
    }

    /// Gives the notes that came up.
    fn work_through(
        &self,
        queue: Queue,
        sandbox: &Sandbox,
        say: &(dyn Fn(&str) + Sync),
    ) -> Result<BTreeSet<String>> {
        let names =
            queue.waiting.as_slice().iter().flat_map(|change| change.paths(Role::Source)).map(paths::name);
        let settings = self.ledger().settings.clone();
        let earlier = Vec::from_iter(
            self.ledger().changes.iter().filter_map(|it| Some((it.fingerprint?, it.commit.clone()))),
        );
        let maker = Maker {
            repository: &self.repository,
            settings: &settings,
            excluded: &self.excluded,
            prover: Prover::new(sandbox),
            on_machine: Namesakes::find(&sandbox.readable_folders(), &names.collect()),
            common_folder: self.common_folder.as_deref(),
            has_writer: self.request.has_writer,
            ledger: &self.ledger,
            fingerprints: earlier.into(),
            notes: Mutex::default(),
        };
        let queue = Mutex::new(queue);
        let queue = || queue.lock().expect("no holder panics");
        let work = || -> Result<()> {
            while let Some(change) = { queue().next() } {
                let is_kept = self
                    .try_change(&maker, change, say)
                    .inspect_err(|_| queue().waiting = Vec::new().into_iter())?;
                queue().room += usize::from(!is_kept);
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers = Vec::from_iter((0..self.request.jobs.get()).map(|_| scope.spawn(work)));
            workers.into_iter().try_for_each(|worker| worker.join().expect("mining does not panic"))
        })?;
        Ok(maker.notes.into_inner().expect("no holder panics"))
    }

    /// Tells whether it gave a task.
    fn try_change(&self, maker: &Maker, change: &Change, say: &(dyn Fn(&str) + Sync)) -> Result<bool> {
        let out = self.request.out;
        let id = task_id(change);
        let folder = writing::draft_folder(out, &id);
        let exists = [out.into(), out.join(RETIRED)].iter().any(|it: &PathBuf| it.join(id.as_str()).exists());
        let made = if exists { Ok(()) } else { maker.make(change, folder.clone()) };
        let dropped = made.err().map(miette::Report::downcast::<Dropped>).transpose()?;
        let title = message::title(change);
        let mut claimed = maker.fingerprints.lock().expect("no holder panics");
        claimed.retain(|(_, commit)| dropped.is_none() || *commit != change.commit);
        let fingerprint = claimed.iter().find(|(_, commit)| *commit == change.commit).map(|(it, _)| *it);
        drop(claimed);
        let mut ledger = self.ledger();
        ledger.changes.push(Tried {
            commit: change.commit.clone(),
            title: title.clone(),
            task: id.clone(),
            fingerprint,
            dropped: dropped.clone(),
        });
        ledger.save(out)?;
        let done = self.changes.iter().filter(|it| ledger.tried(&it.commit).is_some()).count();
        drop(ledger);
        let place = format!("[{done}/{}]", self.changes.len());
        match &dropped {
            Some(dropped) => {
                folder_tree::remove(&folder);
                say(&format!("{place} dropped {} {title}: {dropped}", &change.commit[..8]));
            }
            None => {
                if !exists && !self.request.has_writer {
                    self.finish(&id, None)?;
                }
                say(&format!("{place} kept {id}"));
            }
        }
        Ok(dropped.is_none())
    }

    /// A test can show itself flaky after a task that requires it has been made. Older tasks stay as they are.
    fn strike_flaky(&self) -> Result<()> {
        let out = self.request.out;
        let flaky = self.ledger().flaky.clone();
        let added = self.added.lock().expect("no holder panics").clone();
        let folders = added.into_iter().map(|id| (out.join(id.as_str()), id));
        for (folder, id) in
            folders.chain(self.unwritten().into_iter().map(|id| (writing::draft_folder(out, &id), id)))
        {
            let lists = draft::read_lists(&folder);
            let [fixed, kept] = lists
                .clone()
                .map(|tests| BTreeSet::from_iter(tests.into_iter().filter(|it| !is_among(it, &flaky))));
            if fixed.is_empty() {
                self.ledger().drop_task(&id, Reason::Flaky.alone());
                folder_tree::remove(&folder);
            } else if [&fixed, &kept] != lists.each_ref() {
                draft::write_lists(&folder, &mut Definition::read(&folder)?, [&fixed, &kept])?;
            }
        }
        Ok(())
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().expect("no holder panics")
    }
}

impl<'a> Queue<'a> {
    fn next(&mut self) -> Option<&'a Change> {
        self.room = self.room.checked_sub(1)?;
        self.waiting.next()
    }
}

/// Takes in this start's settings and head, and forgets the failures that may now go otherwise. Gives the head.
fn advance(ledger: &mut Ledger, repository: &Repository, request: &Request, newest: &str) -> Result<String> {
    let known = ledger.head.as_deref().and_then(|head| repository.resolve(head));
    let has_tasks = ledger.changes.iter().any(|it| it.dropped.is_none());
    if known.is_none() && has_tasks && ledger.repository != repository.top {
        return Err(MiningError::OtherRepository {
            out: request.out.into(),
            other: ledger.repository.clone(),
        }
        .into());
    }
    let head = known.clone().filter(|_| has_tasks && !request.is_update).unwrap_or(newest.into());
    if has_tasks && ledger.is_finished && known.as_ref() != Some(&head) {
        ledger.earlier_head = known;
    }
    let settings = request.settings.over(&ledger.settings);
    let is_changed = settings != ledger.settings || !has_tasks;
    ledger.changes.retain(|it| {
        it.dropped.as_ref().is_none_or(|Dropped { reason, detail }| {
            let awaits_writer = request.has_writer && *reason == Reason::ThinMessage && detail.is_none();
            !is_changed && !reason.may_pass() && !awaits_writer
        })
    });
    ledger.repository = repository.top.clone();
    ledger.head = Some(head.clone());
    ledger.is_finished = false;
    ledger.settings = settings;
    Ok(head)
}
