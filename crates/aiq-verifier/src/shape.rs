//! Checks that a run is the whole of its plan, on this corpus, with no answer bought twice.

use std::collections::{BTreeMap, HashSet};

use aiq_agents::Reader;
use aiq_evidence::{Cell, CellKey, CellStatus, Class, Digest, Method, Plan, Run, SandboxMode};
use aiq_tasks::{Corpus, TaskScorer};

use crate::failure::{Because, Cause, Failure, require};

pub fn check_method(run: &Run, corpus: &Corpus) -> Result<(), Failure> {
    let plan = &run.plan;
    let local: BTreeMap<_, _> = corpus.tasks().iter().map(|task| (&task.id, task.planned())).collect();
    let differing = plan.tasks.iter().find(|task| local.get(&task.id) != Some(task));
    // A practice run needs only its own tasks, so that adding another does not void it.
    if differing.is_some() || plan.class.is_strict() && plan.method.corpus != corpus.digest() {
        let detail = differing.map_or("tasks were added, changed or reordered".into(), |task| {
            format!(
                "its task {} {}",
                task.id,
                if local.contains_key(&task.id) { "differs" } else { "is absent" }
            )
        });
        let [signed, given] = [plan.method.corpus, corpus.digest()].map(|digest| digest.short());
        return Err(Cause::Corpus
            .because(format!("the package is of corpus {signed}, and this is {given}: {detail}")));
    }
    let is_asked =
        |(id, question): (_, &Digest)| corpus.task(id).is_some_and(|task| task.question == *question);
    require!(run.questions.iter().all(is_asked), Plan, "the package misstates what a task gave its agent");
    let known = Method { task_scorer: plan.method.task_scorer, ..Method::current(plan.method.corpus) };
    require!(
        plan.method == known && TaskScorer::of_version(known.task_scorer).is_ok(),
        Method,
        "the package has scorer versions that this aiq lacks; upgrade aiq"
    );
    for config in &plan.configs {
        Reader::newest(&config.agent).map_err(|unknown| Cause::Method.because(unknown))?;
    }
    if let Some(bank) = &run.bank {
        let tasks: Vec<_> = plan.tasks.iter().map(|task| task.id.clone()).collect();
        aiq_measure::check_bank(bank, &known, &tasks).map_err(|error| Cause::Method.because(error))?;
    }
    if plan.class.is_strict() {
        let is_whole =
            plan.tasks.len() == local.len() && !plan.chooses_as_it_goes() && plan.only_cells.is_none();
        require!(
            run.source.is_none(),
            Plan,
            "a run of class {} cannot grade the answers of another",
            plan.class
        );
        require!(is_whole, Plan, "a run of class {} must take the whole corpus", plan.class);
        let is_tested =
            plan.configs.iter().all(|config| config.preflight || !aiq_agents::calls_provider(&config.agent));
        require!(is_tested, Plan, "a run of class {} cannot skip a preflight", plan.class);
    }
    if plan.class == Class::Official {
        require!(plan.sandbox != SandboxMode::None, Plan, "an Official run needs the sandbox");
        let barred = plan.configs.iter().find_map(aiq_agents::official_bar);
        barred.map_or(Ok(()), |bar| {
            Err(Cause::Plan.because(format!("an agent is barred from Official runs: {bar}")))
        })?;
        let is_sound =
            run.bank.as_ref().is_some_and(|bank| bank.method.is_some() && bank.failed_gates.is_empty());
        require!(is_sound, Plan, "an Official run needs a bank of its corpus that passed every gate");
        require!(
            run.permit.is_some() && plan.slot.is_some(),
            Plan,
            "an Official run needs a permit and a slot"
        );
    }
    if let Some(permit) = &run.permit {
        require!(permit.admits(run), Plan, "the permit admits another run or plan");
    }
    Ok(())
}

pub fn check_cells(run: &Run) -> Result<(), Failure> {
    let plan = &run.plan;
    require!(run.finished_at.is_some(), Cells, "the run is not finished");
    check_plan(plan)?;
    let tested = plan.configs.iter().filter(|config| config.preflight).map(|config| &config.id);
    let is_tested = tested.eq(run.preflights.iter().map(|preflight| &preflight.config));
    require!(is_tested, Cells, "the preflights are not those of the plan");

    let mut present = HashSet::new();
    for key in run.cells.iter().map(|cell| &cell.key) {
        require!(present.insert(key), Cells, "the cell {key} appears twice");
    }
    if plan.adaptive.is_some() {
        check_choices(run)?;
    } else if plan.until_decided.is_some() {
        check_steering(run)?;
    } else if let Some(key) = plan.cells().find(|key| !present.contains(key)) {
        return Err(
            Cause::Cells.because(format!("the cell {key} is in the plan and missing from the package"))
        );
    }
    require!(run.cells.len() == run.size(), Cells, "the package holds cells that are not in the plan");

    let halt = run.halt();
    for cell in &run.cells {
        check_attempts(cell, plan.class)?;
        let (status, reason) = run.status(cell, halt.as_deref());
        let key = &cell.key;
        require!(status != CellStatus::Pending, Cells, "the cell {key} is still pending");
        require!(
            status == cell.status,
            Cells,
            "the cell {key} is signed as {}, and its attempts make it {status}",
            cell.status
        );
        require!(
            reason.is_some() == cell.reason.is_some(),
            Cells,
            "the cell {key} has a reason that does not fit its status"
        );
    }
    Ok(())
}

fn check_plan(plan: &Plan) -> Result<(), Failure> {
    let configs: HashSet<_> = plan.configs.iter().map(|config| &config.id).collect();
    let tasks: HashSet<_> = plan.tasks.iter().map(|task| &task.id).collect();
    require!(plan.shard.is_none() || !plan.chooses_as_it_goes(), Plan, "an adaptive run has no shards");
    require!(
        plan.adaptive.is_none() || plan.until_decided.is_none(),
        Plan,
        "the plan chooses its cells in two ways"
    );
    let listed: HashSet<_> = plan.only_cells.iter().flatten().collect();
    let is_in_matrix = |key: &&CellKey| {
        configs.contains(&key.config) && tasks.contains(&key.task) && (1..=plan.repeats).contains(&key.repeat)
    };
    let is_sound = |cells: &Vec<CellKey>| {
        cells.len() == listed.len() && plan.shard.is_none() && !plan.chooses_as_it_goes()
    };
    require!(
        listed.iter().all(is_in_matrix) && plan.only_cells.as_ref().is_none_or(is_sound),
        Plan,
        "the plan lists cells that are not of its matrix"
    );
    let is_distinct = configs.len() == plan.configs.len() && tasks.len() == plan.tasks.len();
    require!(
        is_distinct && plan.size() > 0,
        Plan,
        "the plan is empty, or names a configuration or a task twice"
    );
    Ok(())
}

/// Each task of an adaptive run must be the one that the bank picks from the scores before it.
fn check_choices(run: &Run) -> Result<(), Failure> {
    let plan = &run.plan;
    let is_bound = plan.adaptive.map(|adaptive| adaptive.bank) == run.bank.as_ref().map(Digest::of_json);
    require!(is_bound, Plan, "the package's bank is not the one in its plan");
    require!(run.cells.len() >= plan.size(), Cells, "a cell is missing from the package");
    for config in &plan.configs {
        for repeat in 1..=plan.repeats {
            let series = run.series(&config.id, repeat);
            for taken in 0..=series.len() {
                let due = aiq_measure::task_after(run, &series[..taken]);
                let is_due = due.as_ref() == series.get(taken).map(|cell| &cell.key.task);
                require!(
                    is_due,
                    Cells,
                    "cell {} of {} is not the one that the bank picks",
                    taken + 1,
                    config.id
                );
            }
        }
    }
    Ok(())
}

/// Each cell must be the one that the rule picks from the results before it, and the run must end where the rule does.
/// So no bad result can have been left out, and the run was not stopped at a lucky moment.
fn check_steering(run: &Run) -> Result<(), Failure> {
    let steering = aiq_measure::Steering::of(run)
        .ok_or_else(|| Cause::Cells.because("the package holds results that are not of the plan's matrix"))?;
    require!(
        run.awaited.len() == run.cells.len(),
        Cells,
        "the package does not say what each choice awaited"
    );
    for (taken, (cell, awaited)) in run.cells.iter().zip(&run.awaited).enumerate() {
        let is_due = steering.next(taken, awaited).as_ref() == Some(&cell.key);
        require!(is_due, Cells, "the cell {} is not the one that the results before it call for", cell.key);
    }
    require!(steering.next(run.cells.len(), &[]).is_none(), Cells, "the run stopped before it was decided");
    Ok(())
}

/// Only an attempt that left its cell pending may be followed by another.
fn check_attempts(Cell { key, attempts, judgement, .. }: &Cell, class: Class) -> Result<(), Failure> {
    for count in 1..attempts.len() {
        let is_open = !attempts[count - 1].outcome.is_graded()
            && Cell::settle(&attempts[..count], None, class).0 == CellStatus::Pending;
        require!(is_open, Cells, "the cell {key} was bought again after attempt {count} had settled it");
    }
    let is_answered = attempts.last().is_some_and(|last| last.outcome.is_graded());
    require!(
        judgement.is_some() == is_answered,
        Cells,
        "the cell {key} needs both an answer and a judgement, or neither"
    );
    Ok(())
}
