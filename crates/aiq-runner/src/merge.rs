//! Joins the shards of one plan into the run that taking it whole would have given.

use std::collections::HashMap;
use std::fs;

use aiq_evidence::official::Ground;
use aiq_evidence::{
    ARTIFACTS_FOLDER, Artifacts, AtPath, Digest, MergedShard, Run, RunId, Shard, durable, insist,
};
use aiq_measure::some_of;
use miette::Result;

use crate::journal::JOURNAL_FILE;
use crate::ledger::add_once;
use crate::official::{Receipts, Step};
use crate::state::{MERGED_FILE, PACKAGE_FOLDER, WORK_FOLDER};
use crate::{Finish, Project, State, admission, package};

/// A shard's package, whose signature and files have been checked.
pub struct Part {
    pub run: Run,
    /// Of its envelope.
    pub digest: Digest,
    pub artifacts: Artifacts,
}

/// Signs the whole with the project's key. The same shards give the same run again, and no other.
pub fn merge(project: &Project, parts: Vec<Part>) -> Result<Finish> {
    let (state, parts) = (&project.state, in_order(parts)?);
    let run = join(&parts);
    let key = project.signing_key(run.permit.is_some())?;
    let (_held, folder) = (state.lock()?, state.run_folder(&run.id));
    let (work, package) = (folder.join(WORK_FOLDER), folder.join(PACKAGE_FOLDER));
    if package.exists() {
        let is_same = package::read(&package)?.0.shards == run.shards;
        insist!(
            is_same,
            Conflict,
            "the run {} was already merged, from other packages of its shards",
            run.id
        );
    } else {
        accept_once(state, &run)?;
        let artifacts = Artifacts::create(work.join(ARTIFACTS_FOLDER))?;
        for part in &parts {
            for digest in
                part.run.artifacts(&part.artifacts)?.into_iter().filter(|it| !artifacts.path(*it).exists())
            {
                // A link fails across file systems.
                if fs::hard_link(part.artifacts.path(digest), artifacts.path(digest)).is_err() {
                    artifacts.put_reader(part.artifacts.open(digest)?)?;
                }
            }
        }
        package::sign(run, &work, &package, &key)?;
    }
    let (run, digest) = package::read(&package)?;
    run.permit
        .iter()
        .try_for_each(|permit| Receipts::new(&folder, permit.digest()).write(Step::Package, digest))?;
    // With their journals gone, the same commands begin new shards.
    for own in state
        .run_folders()?
        .iter()
        .filter(|it| run.shards.iter().any(|shard| it.ends_with(shard.run.as_str())))
    {
        durable::write(&own.join(MERGED_FILE), b"").at(own)?;
        let journal = own.join(JOURNAL_FILE);
        if journal.exists() && own.join(PACKAGE_FOLDER).exists() {
            fs::remove_file(&journal).at(&journal)?;
        }
    }
    Ok(Finish { run, package: Some(package), holds: Vec::new() })
}

/// Refuses foreign, overlapping and missing shards.
fn in_order(mut parts: Vec<Part>) -> Result<Vec<Part>> {
    let first = &parts[0].run;
    for Part { run, .. } in &parts {
        insist!(run.plan.shard.is_some(), Conflict, "the run {} is whole, and no shard", run.id);
        if let Some(what) = difference(first, run) {
            let message =
                format!("the shard {} is foreign: it differs from {} in its {what}", run.id, first.id);
            return Err(Ground::Conflict.because(message).into());
        }
        let is_admitted = run.permit.as_ref().is_none_or(|permit| permit.admits(run));
        insist!(is_admitted, WrongPermit, "the shard {} is not one that its permit names", run.id);
    }
    let (mut ordered, mut missing) = (Vec::new(), Vec::new());
    for shard in Shard::all(first.plan.shard.map_or(0, Shard::count)) {
        let mut own: Vec<_> = parts.extract_if(.., |part| part.run.plan.shard == Some(shard)).collect();
        if let [a, b, ..] = &own[..] {
            let message = format!("{} and {} overlap: both are the shard {shard}", a.run.id, b.run.id);
            return Err(Ground::Conflict.because(message).into());
        }
        missing.extend(own.is_empty().then_some(shard));
        ordered.append(&mut own);
    }
    insist!(missing.is_empty(), Incomplete, "these shards are missing: {}", some_of(&missing));
    Ok(ordered)
}

fn difference(a: &Run, b: &Run) -> Option<&'static str> {
    let differences = [
        (a.plan.shard.map(Shard::count) != b.plan.shard.map(Shard::count), "number of shards"),
        (a.plan.method != b.plan.method, "corpus or method"),
        (a.plan.configs != b.plan.configs, "configurations or their executables"),
        (a.plan.whole() != b.plan.whole(), "tasks, repeats, class, slot or sandbox"),
        (a.permit != b.permit, "permit"),
        (a.bank != b.bank, "bank"),
        (a.prices != b.prices, "prices"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

fn join(parts: &[Part]) -> Run {
    let mut run = Run { plan: parts[0].run.plan.whole(), ..parts[0].run.clone() };
    for Part { run: other, .. } in &parts[1..] {
        (run.started_at, run.finished_at) =
            (run.started_at.min(other.started_at), run.finished_at.max(other.finished_at));
        other.runners.iter().for_each(|runner| add_once(&mut run.runners, runner.clone()));
        other.limits.iter().for_each(|limits| add_once(&mut run.limits, *limits));
        for (all, own) in run.preflights.iter_mut().zip(&other.preflights) {
            all.attempts.extend_from_slice(&own.attempts);
            all.refusal = all.refusal.take().or(own.refusal.clone());
        }
    }
    run.shards =
        parts.iter().map(|part| MergedShard { run: part.run.id.clone(), package: part.digest }).collect();
    let [a, b, c, d, ..] = *Digest::of_json(&run.shards).as_bytes();
    let derived = admission::run_id(run.started_at, u32::from_be_bytes([a, b, c, d]));
    run.id = run.permit.as_ref().map_or(derived, |permit| permit.run.clone());

    let cells: HashMap<_, _> =
        parts.iter().flat_map(|part| &part.run.cells).map(|cell| (&cell.key, cell)).collect();
    run.cells = run.plan.cells().map(|key| cells[&key].clone()).collect();
    // One shard's failed preflight now explains the unbought cells of another.
    let halt = run.halt();
    let settled: Vec<_> = run.cells.iter().map(|cell| run.status(cell, halt.as_deref())).collect();
    run.cells.iter_mut().zip(settled).for_each(|(cell, settled)| (cell.status, cell.reason) = settled);
    run.aggregates = aiq_measure::aggregates(&run);
    run
}

/// Otherwise one shard could be bought again and again, and the best kept.
fn accept_once(state: &State, run: &Run) -> Result<()> {
    let folder = state.folder().join("merged");
    fs::create_dir_all(&folder).at(&folder)?;
    let mark = |shard: &MergedShard| folder.join(shard.package.to_string());
    for shard in &run.shards {
        let earlier = fs::read_to_string(mark(shard)).map_or(run.id.clone(), RunId::new);
        insist!(earlier == run.id, Conflict, "the shard {} is already part of the run {earlier}", shard.run);
    }
    run.shards
        .iter()
        .try_for_each(|shard| durable::write(&mark(shard), run.id.as_str().as_bytes()).at(&folder))
}
