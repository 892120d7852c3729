//! Drift alarms over the ranked runs. They are stored with each change of the rankings, so no reader waits for them.

use aiq_evidence::{Digest, Method};
use aiq_measure::{Drift, DriftSettings, Origin, Record, TableBuilder, Usage};
use aiq_store::{CellRow, ReportKind, Result, RunFilter, Session};

use crate::gateway::apart;

const DAYS_A_YEAR: f64 = 365.0;

/// Takes one configuration at a time, since a year of all of them would not fit the server's memory.
pub async fn refresh(session: &mut Session, method: Method) -> Result<()> {
    let digest = Digest::of_json(&method);
    let points = session.trend(&RunFilter::ranked(digest)).await?;
    let mut configs: Vec<_> = points.iter().map(|point| &point.config).collect();
    configs.sort();
    configs.dedup();
    let pins = session.pins().await?;
    let slots_a_day =
        pins.iter().rfind(|pin| pin.reference.method == method).map_or(1, |pin| pin.reference.slots.len());
    let settings =
        DriftSettings { slots_per_year: DAYS_A_YEAR * slots_a_day as f64, ..DriftSettings::default() };

    let mut all: Option<Drift> = None;
    for &config in &configs {
        let mut builder = TableBuilder::default();
        // The threshold of a strong alarm depends on how many configurations are watched.
        configs.iter().for_each(|id| builder.config(id.as_str()));
        for point in points.iter().filter(|point| point.config == *config) {
            point
                .figures
                .executable
                .iter()
                .for_each(|it| builder.executable(&point.place, config.as_str(), it));
        }
        session.each_ranked_cell(digest, config, |slot, cell| add(&mut builder, &slot, &cell)).await?;
        let settings = settings.clone();
        let mut drift = apart(move || Ok(builder.finish(Origin::default()).drift(&settings)?)).await?;
        drift.configs.retain(|watched| watched.config == *config);
        match &mut all {
            None => all = Some(drift),
            Some(all) => {
                (all.dropped, all.slots) = (all.dropped || drift.dropped, all.slots.max(drift.slots));
                all.alarms.append(&mut drift.alarms);
                all.configs.append(&mut drift.configs);
            }
        }
    }
    all.iter_mut().for_each(|all| all.alarms.sort_by(|a, b| a.slot.cmp(&b.slot)));
    session.put_report(ReportKind::Drift, &digest.to_string(), &all).await
}

fn add(builder: &mut TableBuilder, slot: &str, cell: &CellRow) {
    let [wall_ms, output_tokens] =
        [cell.wall_ms, cell.output_tokens].map(|count| count.map(i64::unsigned_abs));
    builder.domain(cell.task.as_str(), &cell.domain);
    builder.add(Record {
        config: cell.config.as_str(),
        task: cell.task.as_str(),
        slot,
        repeat: cell.repeat as u32,
        score: cell.score.ok_or(cell.status),
        usage: Usage { wall_ms, output_tokens, ..Usage::default() },
    });
}
