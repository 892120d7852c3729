//! One invocation's hold on a run, which it begins or resumes.

use std::path::PathBuf;

use aiq_agents::{Agent, Spec};
use aiq_evidence::official::Permit;
use aiq_evidence::{AgentKind, Class, Configuration, Plan, Prices, Role, RunId, Status, insist};
use aiq_sandbox::Sandbox;
use aiq_tasks::Corpus;
use miette::{Result, WrapErr, bail};

use crate::journal::{JOURNAL_FILE, Journal};
use crate::official::{Receipts, Step};
use crate::state::{EXPIRED_FILE, PACKAGE_FOLDER};
use crate::{Control, Planned, Project, Selection, SlotRun, State, admission};

/// The unfinished runs of a project, as one plan sees them.
#[derive(Debug, Default)]
pub struct Resumable {
    /// The one that the plan resumes.
    pub same_plan: Option<RunId>,
    pub other_plans: Vec<RunId>,
}

impl Resumable {
    pub fn find(state: &State, plan: &Plan) -> Result<Self> {
        let mut found = Self::default();
        for folder in state.run_folders()?.into_iter().filter(|it| !it.join(EXPIRED_FILE).exists()) {
            let journal = folder.join(JOURNAL_FILE);
            let id = RunId::new(folder.file_name().unwrap_or_default().to_string_lossy());
            match Journal::plan(&journal) {
                Ok(planned) if planned == *plan => found.same_plan = Some(id),
                Ok(planned) if planned.shard.is_some() && planned.whole() == plan.whole() => {}
                Ok(_) => found.other_plans.push(id),
                Err(error) if journal.exists() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(found)
    }
}

/// A run whose journal this process holds.
pub struct Session {
    pub resumable: Resumable,
    pub(crate) folder: PathBuf,
    pub(crate) journal: Journal,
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
            control.max_cost_usd.map_or(Ok(()), |_| check_price(config, prices))?;
        }
        Ok(())
    }

    /// Takes the checks that give a run its permit, and begins nothing.
    pub fn rehearse(&self) -> Result<()> {
        let sandbox = self.project.sandbox(&self.corpus)?;
        self.charter.iter().try_for_each(|charter| charter.permit(self, &sandbox, RunId::new("")).map(drop))
    }

    fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.project.configs.iter().filter(|spec| self.agents.contains_key(&spec.id))
    }
}

impl Session {
    /// Resumes the unfinished run of this plan, or begins one, if it has all that it will need.
    pub fn open(planned: &Planned, sandbox: &Sandbox, control: &Control) -> Result<Self> {
        planned.project.signing_key(planned.charter.is_some())?;
        Self::enter(planned, sandbox, Some(control))
    }

    /// The same for a run whose steps are taken apart, so it needs no signing key and no provider's credential.
    pub fn admit(planned: &Planned, sandbox: &Sandbox) -> Result<Self> {
        Self::enter(planned, sandbox, None)
    }

    /// Takes up an unfinished run by its name.
    pub fn resume(state: &State, name: &str) -> Result<Self> {
        let folder = state.run_folder(&state.find(name)?.run.id);
        let _held = state.lock()?;
        if !folder.join(JOURNAL_FILE).exists() {
            bail!(
                help = "aiq runner submit hands it on",
                "the run at {} is signed, and a package is made once",
                folder.display()
            );
        }
        if folder.join(EXPIRED_FILE).exists() {
            bail!("the run at {} expired with its slot, and buys nothing more", folder.display());
        }
        Ok(Self {
            resumable: Resumable::default(),
            journal: Journal::open(&folder.join(JOURNAL_FILE))?,
            folder,
        })
    }

    /// The run's own plan, made again from the project as it is now, with its agents ready to start.
    pub fn replan(&self, project: Project, corpus: Corpus, control: &Control) -> Result<(Planned, Sandbox)> {
        let plan = self.plan();
        let qualifier = self.permit().and_then(|permit| permit.purpose.qualifier());
        let mut selection = Selection {
            repeats: plan.repeats,
            slot: plan.slot,
            qualifier,
            shard: plan.shard,
            ..Selection::everything(plan.class)
        };
        if !plan.class.is_strict() {
            selection.only = plan.configs.iter().map(|config| config.id.to_string()).collect();
            selection.tasks = plan.tasks.iter().map(|task| task.id.to_string()).collect();
        }
        let planned = Planned::new(Project { jobs: control.jobs, ..project }, corpus, &selection)?;
        insist!(planned.plan == plan, WrongPermit, "the plan has changed since the run was admitted");
        let sandbox = planned.project.sandbox(&planned.corpus)?;
        planned.check_ready(&sandbox, control, Some(&self.journal))?;
        Ok((planned, sandbox))
    }

    fn enter(planned: &Planned, sandbox: &Sandbox, control: Option<&Control>) -> Result<Self> {
        let (state, plan) = (&planned.project.state, &planned.plan);
        plan.slot.map_or(Ok(()), |slot| SlotRun::require_free(state, slot, plan))?;
        let held = state.lock()?;
        let resumable = Resumable::find(state, plan)?;
        let resumed = resumable.same_plan.as_ref().map(|id| state.run_folder(id));
        let journal = resumed.as_ref().map(|folder| Journal::open(&folder.join(JOURNAL_FILE))).transpose()?;
        if journal.is_none() && plan.class == Class::Official {
            planned.project.gateway(Role::Runner)?;
        }
        control.map_or(Ok(()), |control| planned.check_ready(sandbox, control, journal.as_ref()))?;
        let (folder, journal) =
            resumed.zip(journal).map_or_else(|| admission::begin(planned, sandbox), Ok)?;
        let session = Self { resumable, folder, journal };
        // Shards that start side by side take turns until one of them has admitted all.
        let _held = plan.shard.is_some().then_some(held);
        if let Some(permit) = session.permit()
            && session.receipt(Step::AdmitPermissions)?.is_none()
        {
            admission::complete(planned, permit)?;
        }
        Ok(session)
    }

    pub fn id(&self) -> RunId {
        self.journal.ledger().run().id.clone()
    }

    pub fn plan(&self) -> Plan {
        self.journal.ledger().run().plan.clone()
    }

    pub fn permit(&self) -> Option<Permit> {
        self.journal.ledger().run().permit.clone()
    }

    pub(crate) fn receipts(&self) -> Option<Receipts> {
        self.permit().map(|permit| Receipts::new(&self.folder, permit.digest()))
    }

    pub(crate) fn is_signed(&self) -> bool {
        self.folder.join(PACKAGE_FOLDER).exists()
    }

    /// Call this last, once the result is delivered: until then the same command repeats the result for free. A
    /// shard stays so until it is merged.
    pub fn close(self) -> Result<()> {
        if self.is_signed() && self.plan().shard.is_none() { self.journal.close() } else { Ok(()) }
    }
}

pub(crate) fn check_agent(agent: &dyn Agent, spec: &Spec, sandbox: &Sandbox) -> Result<()> {
    let read: Vec<_> = spec.read.iter().map(|path| aiq_agents::resolve(&spec.project, path)).collect();
    agent
        .ready()
        .and_then(|()| sandbox.check_readable(&read))
        .wrap_err_with(|| format!("{} cannot run", spec.id))
}

/// For a run with a spending cap.
pub(crate) fn check_price(config: &Configuration, prices: &Prices) -> Result<()> {
    if config.agent != AgentKind::Command && config.price(prices).is_none() {
        bail!(
            help = "add the model under [prices] in aiq.toml before the run begins, or drop the cap",
            "the spending cap cannot hold: {} has a model with no price",
            config.id
        );
    }
    Ok(())
}
