//! One run as a table.

use aiq_evidence::{Cell, CellStatus, Class, Fraction, Run};

use crate::{Origin, Recommendation, Record, Steering, Table, TableBuilder, Usage};

impl Origin {
    pub fn of(run: &Run) -> Self {
        let plan = &run.plan;
        Self {
            method: Some(plan.method),
            synthetic: plan.class == Class::Synthetic,
            adaptive: plan.adaptive.map(|adaptive| u64::from(adaptive.count) * u64::from(plan.repeats)),
        }
    }
}

impl<'a> Record<'a> {
    pub fn of(cell: &'a Cell, slot: &'a str) -> Self {
        let unscored = if cell.status == CellStatus::Scored { CellStatus::Invalid } else { cell.status };
        Self {
            config: cell.key.config.as_str(),
            task: cell.key.task.as_str(),
            slot,
            repeat: cell.key.repeat,
            score: cell.score().map(Fraction::to_f64).ok_or(unscored),
            usage: Usage::of(cell),
        }
    }
}

impl Recommendation {
    /// From a run's cells, and from the history that its plan holds, if any. Such a plan has its own margin.
    pub fn of_run(run: &Run, margin: f64) -> Self {
        Steering::of(run).map_or_else(|| Table::of_run(run).recommend(margin), |it| it.recommendation())
    }
}

impl Table {
    pub fn of_run(run: &Run) -> Self {
        let mut builder = TableBuilder::default();
        let slot = run.id.as_str();
        builder.time(slot, run.started_at);
        if run.plan.until_decided.is_some() {
            builder.open_ended(slot);
        }
        for task in &run.plan.tasks {
            builder.domain(task.id.as_str(), &task.domain);
        }
        for config in &run.plan.configs {
            builder.config(config.id.as_str());
            config.model.iter().for_each(|model| builder.model(config.id.as_str(), model));
            if let Some(executable) = config.executable_label() {
                builder.executable(slot, config.id.as_str(), &executable);
            }
        }
        for cell in run.cells.iter().filter(|cell| run.plan.config(&cell.key.config).is_some()) {
            builder.add(Record::of(cell, slot));
            cell.served_models()
                .for_each(|model| builder.served_model(slot, cell.key.config.as_str(), model));
        }
        builder.finish(Origin::of(run))
    }
}
