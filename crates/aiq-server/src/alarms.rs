//! Drift alarms over a timeline. They are stored with each change of it, so no reader waits for them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aiq_evidence::{Method, Time};
use aiq_measure::{Drift, DriftSettings, Origin, TableBuilder};
use aiq_store::{ReportKind, Result, Session};
use schemars::JsonSchema;
use serde::Serialize;

use crate::gateway::apart;
use crate::results::add_cell;
use crate::timeline::{Timeline, keep_newest_definitions};

const DAYS_A_YEAR: f64 = 365.0;

#[derive(Serialize, JsonSchema)]
pub struct Alarms {
    #[serde(flatten)]
    drift: Drift,
    /// The time of each slot in which an alarm starts or is raised.
    times: BTreeMap<String, Time>,
}

pub async fn refresh_official(session: &mut Session, method: Method) -> Result<()> {
    let timeline = Timeline::official(session, Some(method)).await?;
    refresh(session, &timeline).await
}

/// The name under which a timeline's alarms are stored.
pub fn name(timeline: &Timeline) -> String {
    timeline.filter.method.map(|digest| digest.to_string()).unwrap_or_default()
}

/// Takes one configuration at a time, since a year of all of them would not fit the server's memory.
pub async fn refresh(session: &mut Session, timeline: &Timeline) -> Result<()> {
    let mut points = session.trend(&timeline.filter).await?;
    keep_newest_definitions(&mut points);
    let configs: BTreeSet<_> = points.iter().map(|point| &point.config).collect();
    let slots: HashMap<_, _> = timeline.runs.iter().map(|row| (&row.place, row.body.mark())).collect();
    let slots_per_year = DAYS_A_YEAR * timeline.slots_a_day() as f64;

    let mut all: Option<Drift> = None;
    for &config in &configs {
        let (mut builder, mut own) = (TableBuilder::default(), HashMap::new());
        // The threshold of a strong alarm depends on how many configurations are watched.
        configs.iter().for_each(|id| builder.config(id.as_str()));
        for point in points.iter().filter(|point| point.config == *config) {
            let (slot, time) = &slots[&point.place];
            builder.time(slot, *time);
            point.figures.executable.iter().for_each(|it| builder.executable(slot, config.as_str(), it));
            own.insert(&point.place, slot);
        }
        let add = |place, cell| own.get(&place).into_iter().for_each(|it| add_cell(&mut builder, it, &cell));
        session.each_cell(&timeline.filter, config, add).await?;
        let settings = DriftSettings { slots_per_year, ..DriftSettings::default() };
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
    let mut times: BTreeMap<_, _> = slots.into_values().collect();
    let alarms = all.map(|mut drift| {
        drift.alarms.sort_by_key(|alarm| times[&alarm.slot]);
        times.retain(|slot, _| drift.alarms.iter().any(|alarm| [&alarm.start, &alarm.slot].contains(&slot)));
        Alarms { drift, times }
    });
    session.put_report(ReportKind::Drift, &name(timeline), &alarms).await
}
