use csv::{QuoteStyle, WriterBuilder};

use super::text::{MODEL_SEPARATOR, escape};
use super::value::spell_method;
use crate::{CellReport, Report};

/// A run's cells as a results file, which scores as the run does.
pub fn to_csv(report: &Report) -> String {
    let mut writer = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
    let mut write = |fields: &mut dyn Iterator<Item = &str>| {
        writer.write_record(fields).expect("every row has the same columns, and memory takes every write");
    };
    write(&mut COLUMNS.iter().map(|(name, _)| *name));
    for cell in &report.cells {
        let fields = COLUMNS.map(|(_, field)| field(report, cell).unwrap_or_default());
        write(&mut fields.iter().map(String::as_str));
    }
    let bytes = writer.into_inner().expect("memory takes every write");
    String::from_utf8(bytes).expect("every field is text")
}

type Field = fn(&Report, &CellReport) -> Option<String>;

const COLUMNS: [(&str, Field); 29] = [
    ("config", |_, cell| text(&cell.config)),
    ("task", |_, cell| text(&cell.task)),
    ("score", |_, cell| text(cell.score?)),
    ("domain", |_, cell| text(cell.domain.as_ref()?)),
    ("repeat", |_, cell| text(cell.repeat)),
    ("slot", |report, _| text(report.started_at.0)),
    ("status", |_, cell| text(cell.status)),
    ("reason", |_, cell| text(cell.reason.as_ref()?)),
    ("attempts", |_, cell| text(cell.attempts)),
    ("wall_ms", |_, cell| text(cell.spending.wall_ms?)),
    ("evaluator_ms", |_, cell| text(cell.evaluator_ms?)),
    ("steps", |_, cell| text(cell.steps?)),
    ("tool_calls", |_, cell| text(cell.tool_calls.as_ref()?.values().copied().fold(0, u64::saturating_add))),
    ("input_tokens", |_, cell| text(cell.spending.tokens?.input)),
    ("cached_input_tokens", |_, cell| text(cell.spending.tokens?.cached_input?)),
    ("cache_write_input_tokens", |_, cell| text(cell.spending.tokens?.cache_write_input?)),
    ("output_tokens", |_, cell| text(cell.spending.output_tokens?)),
    ("reasoning_tokens", |_, cell| text(cell.spending.tokens?.reasoning?)),
    ("cost_usd", |_, cell| text(cell.spending.cost_usd?)),
    ("cost_low_usd", |_, cell| text(cell.spending.cost_range_usd?[0])),
    ("cost_high_usd", |_, cell| text(cell.spending.cost_range_usd?[1])),
    ("executable", |report, cell| text(report.executables.get(&cell.config)?)),
    ("run", |report, _| text(&report.run)),
    ("aiq_class", |report, _| text(report.class)),
    ("aiq_adaptive", |report, _| text(report.adaptive?)),
    ("aiq_method", |report, _| text(spell_method(report.method))),
    ("aiq_task", |report, cell| text(report.task_digests.get(&cell.task)?)),
    ("model", |report, cell| text(report.models.get(&cell.config)?)),
    ("served_model", |_, cell| text(Vec::from_iter(cell.served_models.clone()?).join(MODEL_SEPARATOR))),
];

fn text(value: impl ToString) -> Option<String> {
    Some(escape(&value.to_string()).into_owned())
}
