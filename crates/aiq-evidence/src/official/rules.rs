//! Whether a plan or a run is what its reference pins.

use super::{Permit, Purpose, Reference, Refusal, RefusalCode};
use crate::{CellStatus, Configuration, Digested, Plan, Run, SandboxMode, refuse_unless};

impl Reference {
    /// The checks that need no cell, so that they can come before anything is bought.
    pub fn check_plan(&self, plan: &Plan, purpose: Purpose) -> Result<(), Refusal> {
        check_kind(plan, purpose)?;
        refuse_unless!(plan.shard.is_none(), Incomplete, "this is one shard of a run; aiq merge joins them");
        refuse_unless!(
            plan.method.corpus == self.method.corpus,
            WrongMethod,
            "the run is on another corpus than the reference's"
        );
        refuse_unless!(
            plan.method == self.method,
            WrongMethod,
            "the run's scorer versions are not the reference's"
        );
        let listed = self.tasks.iter().map(|task| (&task.id, &task.domain));
        let is_whole = plan.tasks.iter().map(|task| (&task.id, &task.domain)).eq(listed);
        refuse_unless!(
            is_whole && !plan.chooses_as_it_goes() && plan.only_cells.is_none(),
            Incomplete,
            "the plan does not take the whole corpus"
        );
        let is_once = plan.repeats == 1 || purpose == Purpose::Calibration && plan.repeats > 1;
        refuse_unless!(is_once, WrongMatrix, "only a calibration takes a cell more than once");

        let is_qualification = purpose.qualifier().is_some();
        let due =
            self.matrix.iter().filter(|config| !is_qualification || self.qualification.contains(&config.id));
        for pinned in due.clone() {
            let absent = || {
                RefusalCode::WrongMatrix.because(format!("the plan lacks the configuration {}", pinned.id))
            };
            let found = plan.config(&pinned.id).ok_or_else(absent)?;
            refuse_unless!(
                found == pinned,
                WrongMatrix,
                "{} has {} than the reference pins",
                pinned.id,
                difference(found, pinned)
            );
        }
        refuse_unless!(
            plan.configs.len() == due.count(),
            WrongMatrix,
            "the plan has a configuration that the reference lacks"
        );
        Ok(())
    }

    pub fn check_permit(&self, permit: &Permit, plan: &Digested<Plan>) -> Result<(), Refusal> {
        self.check_plan(plan, permit.purpose)?;
        refuse_unless!(permit.plan == plan.digest(), WrongPermit, "the permit admits another plan");
        refuse_unless!(
            permit.commitment == self.commitment,
            WrongCorpus,
            "the corpus has another seal than the reference's"
        );
        Ok(())
    }

    /// Gives the permit of a run that was made under one and fits this reference. Its cells may lack scores.
    pub fn check_run<'a>(&self, run: &'a Run) -> Result<&'a Digested<Permit>, Refusal> {
        let Some(permit) = &run.permit else {
            check_kind(&run.plan, Purpose::Official)
                .or_else(|_| check_kind(&run.plan, Purpose::Calibration))?;
            return Err(
                RefusalCode::WrongPermit.because("the run has no permit from aiq runner admit-permissions")
            );
        };
        self.check_permit(permit, &run.plan)?;
        refuse_unless!(run.source.is_none(), Reused, "the run grades the answers of another");
        refuse_unless!(permit.run == run.id, Reused, "the permit is that of another run, {}", permit.run);
        refuse_unless!(
            permit.admits(run),
            WrongPermit,
            "the run is not merged from the shards that its permit names"
        );
        refuse_unless!(
            permit.bank == run.bank.as_ref().map(Digested::digest),
            WrongBank,
            "the run's bank is not the permit's"
        );
        let is_admitted = run.runners.iter().all(|runner| *runner == permit.runner);
        refuse_unless!(is_admitted, WrongPermit, "another aiq than the permit's worked on the run");
        let is_own = run.attempts().all(|(_, attempt)| attempt.started_at >= permit.admitted_at);
        refuse_unless!(
            is_own,
            Reused,
            "a cell began before the run was admitted, so it belongs to another run"
        );
        Ok(permit)
    }

    /// Gives the permit of a run that qualifies the plumbing, once the permit's verifier has replayed it.
    pub fn check_qualification<'a>(&self, run: &'a Run) -> Result<&'a Digested<Permit>, Refusal> {
        let permit = self.check_run(run)?;
        refuse_unless!(
            permit.purpose.qualifier().is_some(),
            WrongClass,
            "the run was not declared as a qualification"
        );
        check_complete(run)?;
        Ok(permit)
    }
}

/// Refuses a run unless each cell of its plan is there once, with a score.
pub fn check_complete(run: &Run) -> Result<(), Refusal> {
    let size = run.plan.size();
    let scored = run.cells.iter().filter(|cell| cell.status == CellStatus::Scored);
    let scored = scored.filter_map(|cell| cell.score()).count();
    refuse_unless!(
        scored == size,
        Incomplete,
        "the run is incomplete: {scored} of its {size} cells are scored"
    );
    let is_planned = run.plan.cells().take(size + 1).eq(run.cells.iter().map(|cell| cell.key.clone()));
    refuse_unless!(
        is_planned && run.finished_at.is_some(),
        Incomplete,
        "the run's cells are not those of its plan"
    );
    Ok(())
}

fn check_kind(plan: &Plan, purpose: Purpose) -> Result<(), Refusal> {
    let class = plan.class;
    let wanted = purpose.class();
    refuse_unless!(class == wanted, WrongClass, "a run of class {class} cannot count as {wanted}");
    refuse_unless!(plan.sandbox != SandboxMode::None, Unsandboxed, "the run was made without the sandbox");
    Ok(())
}

fn difference(found: &Configuration, pinned: &Configuration) -> &'static str {
    if found.executables != pinned.executables {
        "other executables"
    } else if found.endpoint != pinned.endpoint {
        "another provider endpoint"
    } else if (&found.agent, &found.model, &found.effort) != (&pinned.agent, &pinned.model, &pinned.effort) {
        "another agent, model or effort"
    } else {
        "other settings"
    }
}
