//! Runs as a table.

use std::collections::{BTreeMap, BTreeSet};

use aiq_evidence::{Bank, Class, Configuration, Digest, Fraction, Run, Status};

use crate::{Imported, Origin, Record, Table, TableBuilder, Usage, counted};

impl Origin {
    fn of(run: &Run) -> Self {
        let plan = &run.plan;
        Self {
            method: Some(plan.method),
            synthetic: plan.class == Class::Synthetic,
            adaptive: plan.adaptive.map(|adaptive| u64::from(adaptive.count) * u64::from(plan.repeats)),
        }
    }
}

impl Table {
    pub fn of_run(run: &Run) -> Self {
        let mut builder = TableBuilder::default();
        add(&mut builder, run, &run.plan.configs.iter().collect::<Vec<_>>());
        builder.finish(Origin::of(run))
    }
}

/// The runs of a project that can be pooled, each as one slot.
pub struct History {
    pub table: Table,
    /// The bank of the newest run that has one.
    pub bank: Option<Bank>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

impl History {
    /// `None` without a run. The runs are given oldest first. Imported runs join those that are like them.
    pub fn of(runs: &[Run], imported: &[Imported]) -> Option<Self> {
        let mut builder = TableBuilder::default();
        let newest = imported.iter().max_by_key(|it| (!it.table.origin.synthetic, it.started_at));
        let (origin, bank, mut notes) =
            Self::pool(&mut builder, runs).or_else(|| Some((newest?.table.origin, None, Vec::new())))?;
        let mut starts: BTreeSet<_> = runs.iter().map(|run| run.started_at).collect();
        let (alike, unlike): (Vec<_>, Vec<_>) =
            imported.iter().partition(|it| it.table.origin == origin && starts.insert(it.started_at));
        for imported in alike {
            add_imported(&mut builder, imported);
            notes.extend_from_slice(&imported.notes);
        }
        if !unlike.is_empty() {
            let runs = counted(unlike.len(), "imported run");
            notes.push(format!("left out {runs} that repeat another run, or cannot be pooled with the rest"));
        }
        Some(Self { table: builder.finish(origin), bank, notes })
    }

    fn pool(builder: &mut TableBuilder, runs: &[Run]) -> Option<(Origin, Option<Bank>, Vec<String>)> {
        let mut runs: Vec<_> = runs.iter().collect();
        let mut notes = Vec::new();
        // A rule that would leave no run is passed over.
        let mut keep = |runs: &mut Vec<&Run>, rule: &dyn Fn(&Run) -> bool, why: &str| {
            let dropped = runs.iter().filter(|run| !rule(run)).count();
            if dropped > 0 && dropped < runs.len() {
                runs.retain(|run| rule(run));
                notes.push(format!("left out {} {why}", counted(dropped, "run")));
            }
        };
        keep(&mut runs, &|run| run.plan.class != Class::Synthetic, "of simulated agents");
        let kept = runs.len();
        runs.retain(|run| !run.is_withheld());
        let withheld = kept - runs.len();
        let newest = *runs.last()?;
        keep(
            &mut runs,
            &|run| run.plan.method == newest.plan.method,
            "on another corpus or method than the newest",
        );
        let bank = runs.iter().rev().find_map(|run| run.bank.clone());
        keep(&mut runs, &|run| run.plan.adaptive.is_none(), "with adaptively chosen tasks");
        keep(
            &mut runs,
            &|run| run.plan.adaptive.is_none() || run.id == newest.id,
            "before the newest adaptive one",
        );

        if withheld > 0 {
            notes.push(format!(
                "left out {} that lost cells to a failure",
                counted(withheld, "scheduled run")
            ));
        }

        let mut current = BTreeMap::new();
        let mut replaced: BTreeMap<_, usize> = BTreeMap::new();
        for run in runs.iter().rev() {
            let (same, other): (Vec<_>, Vec<_>) = run
                .plan
                .configs
                .iter()
                .partition(|&c| definition(c) == *current.entry(&c.id).or_insert(definition(c)));
            other.iter().for_each(|config| *replaced.entry(&config.id).or_default() += 1);
            if !same.is_empty() {
                add(builder, run, &same);
            }
        }
        notes.extend(replaced.into_iter().map(|(id, count)| {
            let runs = counted(count, "run");
            format!("left {id} out of {runs} in which that id had another agent, model or settings")
        }));
        Some((Origin::of(runs.last()?), bank, notes))
    }
}

/// What an id means. A new executable, or other access to the host, leaves a configuration the same one.
pub fn definition(config: &Configuration) -> Digest {
    let (executables, env, read) = Default::default();
    Digest::of_json(&Configuration { executables, env, read, preflight: false, ..config.clone() })
}

fn add_imported(builder: &mut TableBuilder, imported: &Imported) {
    let slot = imported.id.as_str();
    builder.time(slot, imported.started_at);
    for (config, executable) in &imported.table.slots()[0].executables {
        builder.executable(slot, config.as_str(), executable);
    }
    for (record, domain) in imported.table.records() {
        builder.domain(record.task, domain);
        builder.add(Record { slot, ..record });
    }
}

/// Adds the cells of some of a run's configurations, as one slot.
fn add(builder: &mut TableBuilder, run: &Run, configs: &[&Configuration]) {
    let slot = run.id.as_str();
    builder.time(slot, run.started_at);
    for task in &run.plan.tasks {
        builder.domain(task.id.as_str(), &task.domain);
    }
    for config in configs {
        builder.config(config.id.as_str());
        if let Some(executable) = executable(config) {
            builder.executable(slot, config.id.as_str(), &executable);
        }
    }
    for cell in run.cells.iter().filter(|cell| configs.iter().any(|config| config.id == cell.key.config)) {
        let status = if cell.status == Status::Scored { Status::Invalid } else { cell.status };
        builder.add(Record {
            config: cell.key.config.as_str(),
            task: cell.key.task.as_str(),
            slot,
            repeat: cell.key.repeat,
            score: cell.score().map(Fraction::to_f64).ok_or(status),
            usage: Usage::of(cell),
        });
    }
}

/// Names a configuration's executables by their content.
pub fn executable(config: &Configuration) -> Option<String> {
    let names = config.executables.iter().map(|file| format!("{} {}", file.name, file.sha256.short()));
    names.reduce(|all, name| format!("{all} + {name}"))
}
