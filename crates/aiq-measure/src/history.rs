//! Runs as a table.

use aiq_evidence::{Class, Configuration, Fraction, Run, Status};

use crate::{Origin, Record, Table, TableBuilder, Usage};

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
