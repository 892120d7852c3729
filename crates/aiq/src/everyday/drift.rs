use std::collections::BTreeSet;
use std::path::PathBuf;

use aiq_evidence::ConfigId;
use aiq_files::{counted, some_of};
use aiq_measure::{Alarm, Drift, DriftSettings, Ending, Measure, ServedChange, Switch, Watched};
use miette::Result;
use serde::Serialize;

use crate::arguments::{RESULTS_HELP, ResultsChoice};
use crate::error::UsageError;
use crate::terminal::output::{ExitStatus, Output, printable};
use crate::terminal::tables::{count, duration};

#[derive(clap::Args)]
pub struct Command {
    #[arg(help = RESULTS_HELP)]
    results: Option<PathBuf>,
    /// Exit 1 if a score has dropped and not recovered
    #[arg(long)]
    fail_on_drop: bool,
    /// False alarms to allow in a year, for each configuration, measure and direction
    #[arg(long, value_name = "RATE", default_value_t = DriftSettings::default().false_alarms_per_year)]
    false_alarms_per_year: f64,
    /// How many slots make a year [default: 365 for each time in the schedule]
    #[arg(long, value_name = "N")]
    slots_per_year: Option<f64>,
    /// Leave out what came before this slot, run or date, and so accept the level from there on
    #[arg(long, value_name = "SLOT")]
    since: Option<String>,
    /// Accept the standing alarms of this configuration or model for good; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with_all = ["results", "since"])]
    accept: Vec<String>,
    #[command(flatten)]
    source: ResultsChoice,
}

#[derive(Serialize)]
struct Drifted {
    #[serde(flatten)]
    drift: Drift,
    synthetic: bool,
    notes: Vec<String>,
}

impl Command {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        let Self { results, fail_on_drop, false_alarms_per_year, slots_per_year, since, accept, source } =
            self;
        let mut source = source.open(results.as_deref())?;
        let slots_per_year = slots_per_year.unwrap_or_else(|| source.project.slots_per_year());
        let settings = DriftSettings { false_alarms_per_year, slots_per_year, since };
        let mut drift = source.table.drift(&settings)?;
        if let Some(newest) = source.newest.as_ref().filter(|_| !accept.is_empty()) {
            let configs =
                accept.iter().map(|name| alarmed(&drift, name)).collect::<Result<Vec<_>, _>>()?.concat();
            source.project.state.accept(&configs, newest)?;
            configs
                .iter()
                .for_each(|id| source.table.facts_mut(id).accepted_until = Some(newest.to_string()));
            drift = source.table.drift(&settings)?;
        }
        let verdict = if fail_on_drop && drift.dropped { ExitStatus::Negative } else { ExitStatus::Done };
        output.print(&Drifted { drift, synthetic: source.table.origin.synthetic, notes: source.notes }, text);
        Ok(verdict)
    }
}

/// The configurations under the standing alarms on a configuration or a model.
fn alarmed(drift: &Drift, name: &str) -> Result<Vec<ConfigId>, UsageError> {
    let standing = || drift.alarms.iter().filter(|alarm| alarm.standing);
    let covered = |alarm: &Alarm| {
        let is_named = |id: &&ConfigId| alarm.model.as_deref() == Some(name) || id.as_str() == name;
        Vec::from_iter(alarm.configs.iter().filter(is_named).cloned())
    };
    let configs: Vec<_> = standing().flat_map(covered).collect();
    let names: BTreeSet<_> = standing().map(|it| it.model.as_deref().unwrap_or(it.config.as_str())).collect();
    let standing = match names.is_empty() {
        true => "none stands at all".into(),
        false => format!("alarms stand on {}", some_of(&Vec::from_iter(names))),
    };
    Some(configs)
        .filter(|it| !it.is_empty())
        .ok_or(UsageError::NoStandingAlarm { name: name.into(), standing })
}

/// How large a drop would show.
fn reach(configs: &[Watched]) -> Vec<String> {
    let mut lines = Vec::new();
    let sizes = configs.iter().filter_map(|it| it.detectable);
    if let Some((least, most)) = sizes.clone().reduce(f64::min).zip(sizes.reduce(f64::max)) {
        let [least, most] = [least, most].map(|points| format!("{points:.0}"));
        let size = if least == most { least } else { format!("{least} to {most}") };
        lines.push(format!(
            "From now on, a drop of about {size} points would show within {} slots.",
            Watched::HORIZON
        ));
    }
    let named =
        |test: fn(&&Watched) -> bool| Vec::from_iter(configs.iter().filter(test).map(|it| &it.config));
    let blind = named(|it| it.detectable.is_none());
    lines.extend((!blind.is_empty()).then(|| {
        format!(
            "Too few slots since the last change, too few tasks or too low a score for any drop to show that soon: {}.",
            some_of(&blind)
        )
    }));
    let young = named(|it| !it.established);
    lines.extend((!young.is_empty()).then(|| {
        format!(
            "With fewer than {} slots, even a large change can go unnoticed: {}.",
            Watched::ESTABLISHED,
            some_of(&young)
        )
    }));
    lines
}

fn text(Drifted { drift, synthetic, .. }: &Drifted) -> String {
    let extent =
        format!("{} of {}", counted(drift.slots, "slot"), counted(drift.configs.len(), "configuration"));
    let mut lines = vec![match drift.alarms.len() {
        0 if drift.configs.iter().all(|it| !it.established) => {
            format!("Too little history to rule out a drop: {extent}, with no alarm so far.\n")
        }
        0 => format!("No alarm in {extent}.\n"),
        alarms => format!("{} in {extent}.\n", counted(alarms, "alarm")),
    }];
    lines.extend(drift.alarms.iter().map(describe));
    lines.extend(drift.served_changes.iter().map(
        |ServedChange { config, switch: Switch { slot, from, to } }| {
            format!("{config}: the served model changed at {slot}, from {from} to {to}\n")
        },
    ));
    lines.extend(reach(&drift.configs));
    for measure in [Measure::Tokens, Measure::Time] {
        if drift.configs.iter().all(|config| !config.measures.contains(&measure)) {
            lines.push(format!("These results record no {measure} to watch."));
        }
    }
    let DriftSettings { false_alarms_per_year: rate, slots_per_year: year, .. } = drift.settings;
    lines.push(format!(
        "False alarms: about {rate} in {year} slots for each configuration, measure and direction; strong ones, \
         {rate} across all configurations."
    ));
    lines.extend(synthetic.then(|| "These agents are simulated.".into()));
    printable(&lines.join("\n"))
}

fn describe(alarm: &Alarm) -> String {
    let level: fn(f64) -> String = match alarm.measure {
        Measure::Score | Measure::Invalid => |points| format!("{points:.1}"),
        Measure::Tokens => count,
        Measure::Time => duration,
    };
    let before = level(alarm.before);
    let after = level(alarm.after);
    let strength = if alarm.strong { "strong" } else { "not strong" };
    let since = match alarm.ended {
        None => "the change still stands",
        Some(Ending::WentBack) => "it has since gone back",
        Some(Ending::Accepted) => "the new level is accepted",
        Some(Ending::Retired) => "it is no longer run",
    };
    let mut lines = vec![
        format!("{}: {}, from {before} to {after}", alarm.subject(), alarm.headline()),
        format!("began about {}, alarm at {} ({strength}); {since}", alarm.start, alarm.slot),
    ];
    lines.extend(alarm.clues());
    lines.join("\n  ") + "\n"
}
