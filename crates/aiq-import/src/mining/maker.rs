//! Makes one change into a proved task, or says why it cannot be one.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use aiq_evidence::{Digest, TaskId};
use aiq_files::counted;
use aiq_tasks::{Source, StatementOrigin};
use globset::GlobSet;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use miette::Result;

use super::bindings::Disclosure;
use super::code::words;
use super::draft::{Definition, Draft, RENAMED};
use super::git::Repository;
use super::history::Change;
use super::leaks::Namesakes;
use super::ledger::{Ledger, Settings};
use super::message::{self, Fix};
use super::parts::Parts;
use super::paths::{self, Role};
use super::proof::{Prover, Trial};
use super::statement::{self, Brief};
use super::{Reason, choice, private_names, recipe, writing};

const SLUG_WORDS: usize = 5;
const NEAR_TESTS: &str = "Where the whole suite is slow or does not run, a task runs only the tests near its change. --test chooses them instead.";
const WITHOUT_SETUP: &str = "Some tasks use this machine's own Python packages, since theirs could not be installed. -v says why, and --setup mends it.";

pub struct Maker<'a> {
    pub repository: &'a Repository,
    pub settings: &'a Settings,
    pub excluded: &'a GlobSet,
    pub prover: Prover<'a>,
    /// Among the files of this machine that a room can read.
    pub on_machine: Namesakes,
    pub common_folder: Option<&'a str>,
    pub has_writer: bool,
    pub ledger: &'a Mutex<Ledger>,
    /// Those of the changes that are being made now, or have been.
    pub fingerprints: Mutex<Vec<(Digest, String)>>,
    pub notes: Mutex<BTreeSet<String>>,
}

pub fn task_id(change: &Change) -> TaskId {
    let title = message::title(change).to_lowercase();
    let slug =
        words(&title).flat_map(|it| it.split('_')).filter(|it| it.is_ascii() && (2..=20).contains(&it.len()));
    TaskId::new(Vec::from_iter([&change.commit[..8]].into_iter().chain(slug.take(SLUG_WORDS))).join("-"))
}

impl Maker<'_> {
    /// Leaves it in `folder`, with its brief. An error that is a [`super::Dropped`] concerns only this change.
    pub fn make(&self, change: &Change, folder: PathBuf) -> Result<()> {
        let files = change.paths(Role::Source).count();
        if change.source_lines() > choice::MOST_LINES || files > choice::MOST_FILES {
            let size =
                format!("{} in {}", counted(change.source_lines(), "line"), counted(files, "source file"));
            return Err(Reason::TooLarge.with(size).into());
        }
        let mut parts = Parts::of(self.repository, change, self.excluded)?;
        self.notes.lock().expect("no holder panics").extend(parts.workspace.lacking.iter().cloned());
        self.claim(parts.fingerprint(), change)?;
        if let Some(copy) = self.on_machine.giving_away(&parts, |path| self.prover.sandbox.shows(path)) {
            return Err(Reason::FixIsReadable.with(copy.to_string_lossy()).into());
        }
        let private = private_names::of(&parts);
        let bound = private_names::drop_uses(&mut parts, &private);
        let mut draft = Draft::lay_out(folder, &parts, self.definition(change, &parts))?;
        if !bound.is_empty() {
            draft.add_case(RENAMED, &private_names::renamed(&parts.gold, &bound), &parts.deleted)?;
        }
        let Settings { setup, test, .. } = self.settings;
        let recipes =
            recipe::recipes(&parts, self.installed_at(change, &parts)?, setup.as_deref(), test.as_deref())?;
        let mut trial = self.prover.first_trial(&mut draft, &parts, &recipes).map_err(|error| {
            let is_emptied =
                error.downcast_ref::<super::Dropped>().is_some_and(|it| it.reason == Reason::NothingFixed)
                    && parts.tests.iter().flat_map(|file| &file.code).any(|code| code.language.is_compiled());
            let names = aiq_files::some_of(&Vec::from_iter(&bound));
            if is_emptied && !bound.is_empty() { Reason::PrivateNames.with(names).into() } else { error }
        })?;
        refuse_leak(&trial, &parts)?;
        let fix = Fix::of(&parts, &private);
        let mut brief = Brief {
            description: message::description(change, &parts, &fix),
            disclosure: Disclosure::of(&parts, &private),
            examples: statement::examples(&parts, &trial.fixed, &fix),
            compares_outputs: statement::compares_outputs(&parts),
            test_command: trial.recipe.test.clone(),
            has_new_manifests: parts.has_new_manifests,
            fix,
        };
        let require_statement =
            |brief: &Brief| match self.has_writer || brief.statement(&brief.description).is_some() {
                true => Ok(()),
                false => Err(Reason::ThinMessage.alone()),
            };
        require_statement(&brief)?;
        let known_flaky = self.ledger.lock().expect("no holder panics").flaky.clone();
        let confirmed = self.prover.confirm(&mut draft, &parts, &mut trial, &known_flaky);
        self.ledger.lock().expect("no holder panics").flaky.extend(trial.flaky.iter().cloned());
        confirmed?;
        brief.examples = statement::examples(&parts, &trial.fixed, &brief.fix);
        require_statement(&brief)?;
        let notes = [
            (trial.tests != trial.recipe.test).then_some(NEAR_TESTS),
            (trial.recipe.setup.is_none() && recipes[0].setup.is_some()).then_some(WITHOUT_SETUP),
        ];
        self.notes.lock().expect("no holder panics").extend(notes.into_iter().flatten().map(String::from));
        draft.require([&trial.fixed, &trial.kept], trial.cpu_seconds())?;
        let paths =
            parts.gold.paths().chain(parts.hidden.paths()).chain(parts.deleted.iter().map(String::as_str));
        let patch = || self.repository.patch(&change.parent, &change.commit, &Vec::from_iter(paths));
        let patch = self.has_writer.then(patch).transpose()?;
        writing::leave_brief(&draft.folder, &brief, patch.as_deref())
    }

    fn claim(&self, fingerprint: Digest, change: &Change) -> Result<()> {
        let mut claimed = self.fingerprints.lock().expect("no holder panics");
        if let Some((_, other)) = claimed.iter().find(|(own, _)| *own == fingerprint) {
            return Err(Reason::Duplicate.with(&other[..8]).into());
        }
        claimed.push((fingerprint, change.commit.clone()));
        Ok(())
    }

    fn definition(&self, change: &Change, parts: &Parts) -> Definition {
        let lines = parts.source_lines();
        let source = Source {
            commit: change.commit.clone(),
            parent: change.parent.clone(),
            commits: change.commits.iter().map(|commit| commit.id.clone()).collect(),
            date: change.time.to_zoned_datetime(TimeZone::UTC).date().to_string(),
            lines,
            files: change.paths(Role::Source).count() as u64,
            statement: StatementOrigin::Message,
            writer: None,
        };
        Definition::new(
            message::title(change),
            choice::area(change, self.common_folder),
            choice::level(lines),
            source,
        )
    }

    /// No later than the change, and the same for most changes near it, so that those share their dependencies.
    fn installed_at(&self, change: &Change, parts: &Parts) -> Result<Timestamp> {
        let manifests = parts.workspace.paths().filter(|path| Role::of(path) == Role::Manifest).take(200);
        let selection = ["-1", &change.commit, "--"].into_iter().chain(manifests).chain(["pyproject.toml"]);
        let last = self.repository.log(&Vec::from_iter(selection.map(String::from)))?;
        let date = change.time.to_zoned_datetime(TimeZone::UTC).date();
        let quarter =
            civil::date(date.year(), (date.month() - 1) / 3 * 3 + 1, 1).to_zoned_datetime(TimeZone::UTC);
        Ok(last.iter().map(|it| it.time).chain(quarter.map(|it| it.timestamp())).max().unwrap_or(change.time))
    }
}

fn refuse_leak(trial: &Trial, parts: &Parts) -> Result<()> {
    let folders = Vec::from_iter(trial.task.environment_parts().iter().map(|part| part.files()));
    let names = parts.sources.iter().map(|file| paths::name(&file.path)).collect();
    let Some(copy) = Namesakes::find(&folders, &names).giving_away(parts, |_| true) else { return Ok(()) };
    let inside = folders.iter().find_map(|folder| copy.strip_prefix(folder).ok()).unwrap_or(&copy);
    Err(Reason::FixIsReadable.with(format!("the dependencies hold {}", inside.display())).into())
}
