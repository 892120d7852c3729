//! One invocation's work on a run: begin or resume it, dispatch it, and sign it once nothing is pending.

use std::path::{Path, PathBuf};

use aiq_agents::{Agent, Spec};
use aiq_evidence::json::Version;
use aiq_evidence::{
    ARTIFACTS_FOLDER, AgentKind, Artifacts, AtPath, Executable, Plan, Role, Run, RunId, Status, Time, durable,
};
use aiq_sandbox::Sandbox;
use miette::{Result, WrapErr, bail, miette};

use crate::dispatch::Dispatcher;
use crate::journal::{JOURNAL_FILE, Journal};
use crate::ledger::{Beginning, Record};
use crate::state::{PACKAGE_FOLDER, WORK_FOLDER};
use crate::worker::Worker;
use crate::{Control, Event, Hold, Planned, State, package};

/// The unfinished runs of a project, as one plan sees them.
#[derive(Debug, Default)]
pub struct Resumable {
    /// The one that the plan resumes.
    pub same_plan: Option<RunId>,
    pub other_plans: Vec<RunId>,
}

impl Resumable {
    pub fn find(state: &State, plan: &Plan) -> Result<Self> {
        let (mut found, digest) = (Self::default(), plan.digest());
        for folder in state.run_folders()? {
            let journal = folder.join(JOURNAL_FILE);
            let id = RunId::new(folder.file_name().unwrap_or_default().to_string_lossy());
            match Journal::plan_digest(&journal) {
                Ok(planned) if planned == digest => found.same_plan = Some(id),
                Ok(_) => found.other_plans.push(id),
                Err(error) if journal.exists() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(found)
    }
}

/// Where a run stands when an invocation has done what it can.
pub struct Finish {
    pub run: Run,
    /// Null while cells are pending.
    pub package: Option<PathBuf>,
    pub holds: Vec<Hold>,
}

/// A run whose journal this process holds.
pub struct Session {
    pub resumable: Resumable,
    folder: PathBuf,
    journal: Journal,
}

impl Planned {
    /// Refuses whatever would fail only after money is spent.
    fn check_ready(&self, sandbox: &Sandbox, control: &Control, journal: Option<&Journal>) -> Result<()> {
        self.seal.iter().try_for_each(|seal| aiq_tasks::sealing::check_toolchain(seal, sandbox))?;
        let ledger = journal.map(Journal::ledger);
        let prices = ledger.as_ref().map_or(&self.project.prices, |ledger| &ledger.run().prices);
        for (config, spec) in self.plan.configs.iter().zip(self.specs()) {
            let is_bought = ledger.as_ref().is_some_and(|ledger| {
                let mut own = ledger.run().cells.iter().filter(|cell| cell.key.config == config.id);
                self.plan.adaptive.is_none()
                    && own.all(|cell| cell.status != Status::Pending || cell.answer().is_some())
            });
            if is_bought {
                continue;
            }
            check_agent(&*self.agents[&config.id], spec, sandbox)?;
            if control.max_cost_usd.is_some()
                && config.agent != AgentKind::Command
                && config.price(prices).is_none()
            {
                bail!(
                    help = "add the model under [prices] in aiq.toml before the run begins, or drop the cap",
                    "the spending cap cannot hold: {} has a model with no price",
                    config.id
                );
            }
        }
        Ok(())
    }

    fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.project.configs.iter().filter(|spec| self.agents.contains_key(&spec.id))
    }
}

impl Session {
    /// Resumes the unfinished run of this plan, or begins one.
    pub fn open(planned: &Planned, sandbox: &Sandbox, control: &Control) -> Result<Self> {
        let state = &planned.project.state;
        state.create()?;
        state.keys().private(Role::Runner)?;
        let _held = state.lock()?;
        let resumable = Resumable::find(state, &planned.plan)?;
        let resumed = resumable.same_plan.as_ref().map(|id| state.runs_folder().join(id.as_str()));
        let journal = resumed.as_ref().map(|folder| Journal::open(&folder.join(JOURNAL_FILE))).transpose()?;
        planned.check_ready(sandbox, control, journal.as_ref())?;
        let (folder, journal) = resumed.zip(journal).map_or_else(|| begin(planned), Ok)?;
        Ok(Self { resumable, folder, journal })
    }

    pub fn id(&self) -> RunId {
        self.journal.ledger().run().id.clone()
    }

    pub fn work(
        &self,
        planned: &Planned,
        sandbox: &Sandbox,
        control: &Control,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Finish> {
        let package = self.folder.join(PACKAGE_FOLDER);
        if package.exists() {
            return Ok(Finish { run: package::read(&package)?.0, package: Some(package), holds: Vec::new() });
        }
        let (journal, work) = (&self.journal, self.folder.join(WORK_FOLDER));
        let (runner, bank) = (Executable::current()?, planned.bank.clone());
        journal.append(Record::Opened { runner, limits: sandbox.limits(), bank })?;
        let (artifacts, prices) =
            (Artifacts::at(work.join(ARTIFACTS_FOLDER)), journal.ledger().run().prices.clone());
        let worker = Worker { planned, sandbox, journal, artifacts: &artifacts, prices: &prices };
        let holds = Dispatcher::new(worker, control, observe).run()?;

        let mut run = journal.ledger().run().clone();
        if run.count(Status::Pending) > 0 {
            explain(&mut run, &holds);
            return Ok(Finish { run, package: None, holds });
        }
        run.finished_at = Some(Time::now());
        run.aggregates = aiq_measure::aggregates(&run);
        let run = package::sign(run, &work, &package, &planned.project.state.keys().private(Role::Runner)?)?;
        Ok(Finish { run, package: Some(package), holds: Vec::new() })
    }

    /// Call this last, once the result is delivered: until then the same command repeats the result for free.
    pub fn close(self) -> Result<()> {
        if self.folder.join(PACKAGE_FOLDER).exists() { self.journal.close() } else { Ok(()) }
    }
}

pub(crate) fn check_agent(agent: &dyn Agent, spec: &Spec, sandbox: &Sandbox) -> Result<()> {
    let read: Vec<_> = spec.read.iter().map(|path| aiq_agents::resolve(&spec.project, path)).collect();
    agent
        .ready()
        .and_then(|()| sandbox.check_readable(&read))
        .wrap_err_with(|| format!("{} cannot run", spec.id))
}

fn begin(planned: &Planned) -> Result<(PathBuf, Journal)> {
    let (runs, started_at) = (planned.project.state.runs_folder(), Time::now());
    let random = getrandom::u32().map_err(|error| miette!("no randomness for a run's id: {error}"))?;
    let id = RunId::new(format!("{}{:05x}", started_at.0.strftime("%Y%m%d-%H%M%S-%3f"), random >> 12));
    let folder = runs.join(id.as_str());
    let artifacts = Artifacts::create(folder.join(WORK_FOLDER).join(ARTIFACTS_FOLDER))?;
    let above = artifacts.folder().ancestors().skip(1).take(4);
    above.into_iter().try_for_each(|folder: &Path| durable::sync_folder(folder).at(folder))?;
    let (plan, prices) = (planned.plan.clone(), planned.project.prices.clone());
    let beginning = Beginning { version: Version, id, started_at, plan, prices };
    Journal::create(&folder.join(JOURNAL_FILE), beginning).map(|journal| (folder, journal))
}

/// Gives pending cells the evaluator fault that holds them up.
fn explain(run: &mut Run, holds: &[Hold]) {
    for hold in holds {
        let Hold::Evaluator { task, .. } = hold else { continue };
        for cell in
            run.cells.iter_mut().filter(|cell| cell.status == Status::Pending && cell.key.task == *task)
        {
            cell.reason = Some(hold.to_string());
        }
    }
}
