//! Runs a change's tests before and after it, to learn which it fixes and which must keep passing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use aiq_evidence::Digest;
use aiq_files::some_of;
use aiq_sandbox::Sandbox;
use aiq_tasks::authoring::{SuiteRun, excerpt, run_suites, runs_without_hidden};
use aiq_tasks::{Case, Coverage, Task};
use miette::Result;

use super::diagnosis::{diagnose, gist, why_nothing_is_fixed};
use super::draft::{Draft, GOLD, RENAMED};
use super::parts::Parts;
use super::paths::Role;
use super::recipe::Recipe;
use super::required_tests::{changed_tests, is_among, sort_out};
use super::{Dropped, Reason, test_cases};

/// A suite that takes more CPU time gives way to the tests near the change.
const SLOW: Duration = Duration::from_secs(20);
/// The budget under which that is found out, and the one under which any other suite is first run.
const PROBE_SECONDS: u64 = 25;
const TRIAL_SECONDS: u64 = 1800;
/// A task's budget is so many times what gold takes, and never under the least.
const HEADROOM: u64 = 30;
const LEAST_SECONDS: u64 = 600;
/// Runs with the change, and without. A quick or a flaky suite gets more.
const ROUNDS: [usize; 2] = [3, 2];
const MORE_ROUNDS: [usize; 2] = [6, 3];
const QUICK: Duration = Duration::from_secs(1);
/// Once the other tests have passed so often, at any commit, only the changed files are run again.
const STEADY_PASSES: usize = 5;

pub struct Prover<'a> {
    pub sandbox: &'a Sandbox,
    /// How often a suite has been slow: the whole of it at 0, and the tests near a change at 1.
    slow_suites: Mutex<HashMap<(String, usize), usize>>,
    /// How often each test has passed.
    passes: Mutex<HashMap<String, usize>>,
    /// By script and manifests.
    failed_setups: Mutex<HashMap<Digest, Dropped>>,
}

/// A recipe under which some test fails before the change and passes after.
pub struct Trial {
    pub task: Task,
    pub recipe: Recipe,
    /// The recipe's command that is used.
    pub tests: String,
    pub fixed: BTreeSet<String>,
    pub kept: BTreeSet<String>,
    /// Those whose result changed from one run to the next.
    pub flaky: BTreeSet<String>,
    after: SuiteRun,
    before: SuiteRun,
}

impl<'a> Prover<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self {
            sandbox,
            slow_suites: Mutex::default(),
            passes: Mutex::default(),
            failed_setups: Mutex::default(),
        }
    }

    /// Of several failures, the one that came furthest is given.
    pub fn first_trial(&self, draft: &mut Draft, parts: &Parts, recipes: &[Recipe]) -> Result<Trial> {
        let mut furthest = Reason::UnknownProject.alone();
        for recipe in recipes {
            let dropped = match self.try_recipe(draft, parts, recipe) {
                Ok(trial) => return Ok(trial),
                Err(error) => error.downcast::<Dropped>()?,
            };
            tracing::debug!(task = %draft.id(), setup = ?recipe.setup, test = recipe.test, ?dropped, "a recipe failed");
            // Without its dependencies a suite says nothing new.
            let is_telling = recipe.setup.is_some() || recipes[0].setup.is_none();
            if dropped.reason == Reason::NothingFixed || dropped.reason == Reason::NeedsService && is_telling
            {
                return Err(dropped.into());
            }
            if dropped.reason > furthest.reason && is_telling {
                furthest = dropped;
            }
        }
        Err(furthest.into())
    }

    /// Runs both sides again, and takes out what is flaky or binds a private name.
    pub fn confirm(
        &self,
        draft: &mut Draft,
        parts: &Parts,
        trial: &mut Trial,
        known_flaky: &BTreeSet<String>,
    ) -> Result<()> {
        let first = [&trial.after, &trial.before].map(|run| BTreeSet::from_iter(run.passed.iter().cloned()));
        let changed = changed_tests(parts);
        let is_changed = |name: &String| changed.iter().any(|own| test_cases::is_named(name, own));
        let own_test =
            trial.recipe.own_test.as_ref().filter(|own| **own != trial.tests && trial.after.cpu >= QUICK);
        let mut own_task = own_test
            .map(|tests| self.load(draft, parts, &trial.recipe, tests, trial.trial_seconds()))
            .transpose()?;
        draft.load(&trial.recipe, &trial.tests, trial.trial_seconds())?;
        let mut done = [1, 1];
        loop {
            let wanted =
                if trial.after.cpu < QUICK || !trial.flaky.is_empty() { MORE_ROUNDS } else { ROUNDS };
            let Some(side) = (0..2).find(|&side| done[side] < wanted[side]) else { break };
            let passes = self.passes.lock().expect("no holder panics");
            let is_steady = trial
                .kept
                .iter()
                .all(|name| is_changed(name) || passes.get(name).is_some_and(|&it| it >= STEADY_PASSES));
            drop(passes);
            let narrow = own_task.as_ref().filter(|_| is_steady && (side == 0 || done[0] > 1));
            let again = self.run(draft, narrow.unwrap_or(&trial.task), [Some(GOLD), None][side])?;
            let passed = BTreeSet::from_iter(again.passed);
            if narrow.is_some() && side == 0 && !trial.fixed.is_subset(&passed) {
                own_task = None;
                continue;
            }
            let is_compared =
                |name: &String| narrow.is_none() || passed.contains(name) || again.failed.contains(name);
            trial.flaky.extend((&first[side] ^ &passed).into_iter().filter(is_compared));
            done[side] += 1;
        }
        trial.keep(Reason::Flaky, |name, flaky| !is_among(name, flaky) && !is_among(name, known_flaky))?;
        if draft.case_folder(RENAMED).exists() {
            let passed = HashSet::<String>::from_iter(self.run(draft, &trial.task, Some(RENAMED))?.passed);
            trial.keep(Reason::PrivateNames, |name, _| passed.contains(name))?;
        }
        Ok(())
    }

    /// Gold's run of the most tests that are quick enough and give results, with its command.
    fn widest_run<'r>(
        &self,
        draft: &mut Draft,
        parts: &Parts,
        recipe: &'r Recipe,
    ) -> Result<(&'r String, SuiteRun)> {
        let slow_suites = || self.slow_suites.lock().expect("no holder panics");
        let mut commands =
            Vec::from_iter([&recipe.test].into_iter().chain(&recipe.near_test).chain(&recipe.own_test));
        commands.dedup();
        let fewest = commands.pop().expect("there is the whole suite");
        for (width, tests) in commands.into_iter().enumerate() {
            let key = (recipe.test.clone(), width);
            // The tests near a change differ each time, so they get a second chance.
            if slow_suites().get(&key).is_some_and(|&times| times > width) {
                continue;
            }
            let task = self.load(draft, parts, recipe, tests, PROBE_SECONDS)?;
            let run = self.run(draft, &task, Some(GOLD))?;
            if run.cpu > SLOW
                || run.doubt.as_ref().is_some_and(|it| it.contains("exceeded the task's budget"))
            {
                *slow_suites().entry(key).or_default() += 1;
            } else if !run.passed.is_empty() {
                return Ok((tests, run));
            }
        }
        let task = self.load(draft, parts, recipe, fewest, TRIAL_SECONDS)?;
        Ok((fewest, self.run(draft, &task, Some(GOLD))?))
    }

    fn try_recipe(&self, draft: &mut Draft, parts: &Parts, recipe: &Recipe) -> Result<Trial> {
        let (tests, after) = self.widest_run(draft, parts, recipe)?;
        if after.passed.is_empty() {
            return Err(diagnose(
                &after,
                if after.failed.is_empty() { Reason::TestsDoNotRun } else { Reason::TestsFail },
            )
            .into());
        }

        let task = self.load(draft, parts, recipe, tests, seconds_after(&after))?;
        let before = self.run(draft, &task, None)?;
        let [fixed, kept] = sort_out(parts, &after, &before);
        if fixed.is_empty() {
            return Err(why_nothing_is_fixed(parts, &after).into());
        }
        let had_tests = parts.tests.iter().any(|file| !file.before.is_empty());
        if parts.has_new_manifests
            && had_tests
            && before.passed.is_empty()
            && !self.parent_works(draft, parts, recipe, tests)?
        {
            return Err(Reason::NothingFixed
                .with("the parent does not work with the change's manifests")
                .into());
        }
        Ok(Trial {
            task,
            recipe: recipe.clone(),
            tests: tests.clone(),
            fixed,
            kept,
            flaky: BTreeSet::new(),
            after,
            before,
        })
    }

    /// A command for a few tests may name files that the parent lacks, and then says nothing of it.
    fn parent_works(&self, draft: &mut Draft, parts: &Parts, recipe: &Recipe, tests: &str) -> Result<bool> {
        let names_new_files = tests != recipe.test && parts.tests.iter().any(|file| file.before.is_empty());
        Ok(names_new_files
            || runs_without_hidden(&self.load(draft, parts, recipe, tests, TRIAL_SECONDS)?, self.sandbox)?)
    }

    fn load(
        &self,
        draft: &mut Draft,
        parts: &Parts,
        recipe: &Recipe,
        tests: &str,
        seconds: u64,
    ) -> Result<Task> {
        let manifests = parts.workspace.paths().filter(|path| Role::of(path) == Role::Manifest);
        let manifests = Vec::from_iter(manifests.map(|path| parts.workspace.text(path)));
        let key = Digest::of_json(&(&recipe.setup, recipe.inputs.is_empty(), manifests));
        let failed = || self.failed_setups.lock().expect("no holder panics");
        if let Some(dropped) = failed().get(&key) {
            return Err(dropped.clone().into());
        }
        let task = draft.load(recipe, tests, seconds).map_err(|error| {
            match error.downcast::<aiq_files::Problems>() {
                Ok(problems) => Reason::TestsDoNotRun.with(&problems.0[0].message).into(),
                Err(other) => other,
            }
        })?;
        if let Err(error) = task.build_environment(self.sandbox) {
            self.sandbox.require_space()?;
            let said = error.chain().last().map(ToString::to_string).unwrap_or_default();
            let dropped = Reason::SetupFails.with(gist(said.split_once('\n').map_or(&said, |(_, log)| log)));
            return Err(failed().entry(key).or_insert(dropped).clone().into());
        }
        match task.lacks(self.sandbox) {
            Some(lack) => Err(Reason::SetupFails.with(format!("it needs {lack}")).into()),
            None => Ok(task),
        }
    }

    /// Without a case, on the untouched workspace.
    fn run(&self, draft: &Draft, task: &Task, case: Option<&str>) -> Result<SuiteRun> {
        let case = match case {
            Some(name) => Case::read(task, &draft.case_folder(name), Coverage::Overlay, self.sandbox)?,
            None => Case::untouched(task),
        };
        let (_, run) = run_suites(task, self.sandbox, &case.work)?.remove(0);
        tracing::debug!(task = %task.id, passed = run.passed.len(), failed = run.failed.len(), cpu = ?run.cpu, doubt = run.doubt, "ran the tests");
        let mut passes = self.passes.lock().expect("no holder panics");
        run.passed.iter().for_each(|name| *passes.entry(name.clone()).or_default() += 1);
        self.sandbox.require_space().map(|()| run)
    }
}

impl Trial {
    pub fn cpu_seconds(&self) -> u64 {
        (self.after.cpu.as_secs() * HEADROOM).next_multiple_of(LEAST_SECONDS).max(LEAST_SECONDS)
    }

    fn trial_seconds(&self) -> u64 {
        seconds_after(&self.after)
    }

    /// `is_sound` gets a test's name, and the flaky ones.
    fn keep(
        &mut self,
        reason: Reason,
        is_sound: impl Fn(&String, &BTreeSet<String>) -> bool,
    ) -> Result<(), Dropped> {
        let lost = Vec::from_iter(self.fixed.extract_if(.., |name| !is_sound(name, &self.flaky)));
        self.kept.retain(|name| is_sound(name, &self.flaky));
        if self.fixed.is_empty() { Err(reason.with(excerpt(&some_of(&lost)))) } else { Ok(()) }
    }
}

/// The budget for further runs. What a change fixes can be an endless loop.
fn seconds_after(gold: &SuiteRun) -> u64 {
    (gold.cpu.as_secs() * 10).max(3 * PROBE_SECONDS)
}
