//! The steps of a run. `aiq run` takes them all, and `aiq runner` one at a time.
//!
//! Under a permit, each step needs the receipt of the one before and leaves its own.

use std::path::PathBuf;

use aiq_evidence::{ARTIFACTS_FOLDER, Artifacts, Digest, Executable, Run, Status, Time, insist};
use aiq_sandbox::Sandbox;
use miette::Result;

use crate::dispatch::{Dispatcher, Reach};
use crate::ledger::Record;
use crate::official::{Copies, Step, StepReceipt};
use crate::state::{PACKAGE_FOLDER, WORK_FOLDER};
use crate::worker::Worker;
use crate::{Control, Event, Hold, Planned, Project, Session, package};

/// Where a run stands when an invocation has done what it can.
pub struct Finish {
    pub run: Run,
    /// Null until the run is signed.
    pub package: Option<PathBuf>,
    pub holds: Vec<Hold>,
}

/// What the two steps that call models need.
pub struct Means<'a> {
    pub planned: &'a Planned,
    pub sandbox: &'a Sandbox,
    pub control: &'a Control,
    pub observe: &'a mut dyn FnMut(Event),
}

impl Session {
    /// Takes every step that can be taken now.
    pub fn work(&self, means: &mut Means) -> Result<Finish> {
        if !self.is_signed() {
            if self.receipts().is_some() {
                let finish = self.preflight(means)?;
                if self.receipt(Step::Preflight)?.is_none() {
                    return Ok(finish);
                }
            }
            let finish = self.run(means)?;
            if finish.run.count(Status::Pending) > 0 {
                return Ok(finish);
            }
            self.score()?;
        }
        self.package(&means.planned.project)
    }

    /// Tests each configuration, and buys no cell.
    pub fn preflight(&self, means: &mut Means) -> Result<Finish> {
        self.require(Step::AdmitPermissions)?;
        let finish = self.dispatch(Step::Preflight, Reach::Preflights, means)?;
        if !finish.run.plan.configs.iter().any(|config| self.journal.ledger().is_untested(&config.id)) {
            self.finish(Step::Preflight)?;
        }
        Ok(finish)
    }

    /// Buys and evaluates the cells. Without a permit, it takes the preflights too.
    pub fn run(&self, means: &mut Means) -> Result<Finish> {
        self.require(Step::Preflight)?;
        let finish = self.dispatch(Step::Run, Reach::Cells, means)?;
        if finish.run.count(Status::Pending) == 0 {
            self.finish(Step::Run)?;
        }
        Ok(finish)
    }

    /// Fixes the aggregates that will be signed.
    pub fn score(&self) -> Result<()> {
        let Some(receipts) = self.receipts() else { return Ok(()) };
        receipts.write(Step::Score, Digest::of_json(&self.scored()?))
    }

    pub fn package(&self, project: &Project) -> Result<Finish> {
        let (package, receipts) = (self.folder.join(PACKAGE_FOLDER), self.receipts());
        if !self.is_signed() {
            let (run, key) = (self.scored()?, project.signing_key(receipts.is_some())?);
            receipts.iter().try_for_each(|it| it.require(Step::Score, Digest::of_json(&run)).map(drop))?;
            package::sign(run, &self.folder.join(WORK_FOLDER), &package, &key)?;
        }
        let (run, digest) = package::read(&package)?;
        receipts.map_or(Ok(()), |receipts| receipts.write(Step::Package, digest))?;
        Copies::remove(&self.folder)?;
        Ok(Finish { run, package: Some(package), holds: Vec::new() })
    }

    pub fn receipt(&self, step: Step) -> Result<Option<StepReceipt>> {
        self.receipts().map_or(Ok(None), |receipts| receipts.read(step))
    }

    fn dispatch(&self, step: Step, reach: Reach, means: &mut Means) -> Result<Finish> {
        let Means { planned, sandbox, control, .. } = *means;
        let (journal, runner, bank) = (&self.journal, Executable::current()?, planned.bank.clone());
        let (permit, prices) = (self.permit(), journal.ledger().run().prices.clone());
        let artifacts = &Artifacts::at(self.folder.join(WORK_FOLDER).join(ARTIFACTS_FOLDER));
        let worker = Worker { planned, sandbox, journal, artifacts, prices: &prices };
        let mut dispatch = || {
            journal.append(Record::Opened {
                runner: runner.clone(),
                limits: sandbox.limits(),
                bank: bank.clone(),
            })?;
            Dispatcher::new(worker, reach, control, means.observe).run()
        };
        let holds = match permit {
            None => dispatch()?,
            Some(_) if self.receipt(step)?.is_some() => Vec::new(),
            Some(permit) => {
                insist!(
                    permit.plan == planned.plan.whole().digest(),
                    WrongPermit,
                    "the plan has changed since the run was admitted"
                );
                insist!(
                    permit.bank == bank.as_ref().map(Digest::of_json),
                    WrongBank,
                    "the bank has changed since the run was admitted"
                );
                insist!(
                    permit.runner == runner,
                    WrongPermit,
                    "another aiq admitted this run, and only that one may go on"
                );
                Copies::of(planned, &self.folder)?.guard(sandbox, dispatch)?
            }
        };
        let mut run = journal.ledger().run().clone();
        explain(&mut run, &holds);
        Ok(Finish { run, package: None, holds })
    }

    /// The run as it is signed.
    fn scored(&self) -> Result<Run> {
        Copies::require_untainted(&self.folder)?;
        let finished_at = Some(self.require(Step::Run)?.map_or_else(Time::now, |receipt| receipt.at));
        let mut run = Run { finished_at, ..self.journal.ledger().run().clone() };
        run.aggregates = aiq_measure::aggregates(&run);
        Ok(run)
    }

    fn require(&self, step: Step) -> Result<Option<StepReceipt>> {
        self.receipts().map(|receipts| receipts.require(step, self.output(step))).transpose()
    }

    fn finish(&self, step: Step) -> Result<()> {
        self.receipts().map_or(Ok(()), |receipts| receipts.write(step, self.output(step)))
    }

    /// The digest of the part of the journal that a step wrote.
    fn output(&self, step: Step) -> Digest {
        let ledger = self.journal.ledger();
        match step {
            Step::AdmitPermissions => Digest::of_json(&ledger.run().permit),
            Step::Preflight => Digest::of_json(&ledger.run().preflights),
            _ => Digest::of_json(&ledger.run().cells),
        }
    }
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
