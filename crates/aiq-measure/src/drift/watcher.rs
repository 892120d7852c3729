//! Runs the detectors over a table: each configuration on each measure, and each model's configurations on score.

use std::collections::BTreeMap;

use miette::Result;
use rayon::prelude::*;

use super::alarm::{Alarm, Ending};
use super::changes::{Change, Watch};
use super::clues::{self, Clues};
use super::detector::Detector;
use super::episode::{Episode, episodes};
use super::limits::Limits;
use super::report::{Drift, DriftSettings, Thresholds, Watched};
use super::series::{Direction, Measure, Series};
use crate::Table;
use crate::error::MeasureError;
use crate::paired::{self, Pair};
use crate::quality::mean;

/// The share of a configuration's false alarms on score that goes to its model, where that has several.
const POOLED_SHARE: f64 = 0.36;
/// Each further series raises the strong limits by this much of one, since short baselines overshoot high limits.
const STRONG_CAUTION: f64 = 1.15;

pub(super) struct Watcher<'a> {
    table: &'a Table,
    /// Of each slot in time.
    pub places: Vec<Option<usize>>,
    /// The slots in which one false alarm is allowed.
    quiet_slots: f64,
    strong_limits: Limits,
    /// The models that have several configurations.
    pools: BTreeMap<&'a str, Vec<usize>>,
    is_retired: Vec<bool>,
}

/// An alarm, with the places in time at which it was raised and at which its change began.
pub(super) struct Placed {
    pub raised: usize,
    pub start: usize,
    pub alarm: Alarm,
}

impl Table {
    pub fn drift(&self, settings: &DriftSettings) -> Result<Drift> {
        let watcher = Watcher::new(self, settings)?;
        let (configs, placed) = watcher.watch(&Measure::ALL);
        let alarms: Vec<_> = placed.into_iter().map(|it| it.alarm).collect();
        let thresholds = Thresholds {
            alarm: Limits::new(watcher.quiet_slots).sums[0],
            strong: watcher.strong_limits.sums[0],
        };
        Ok(Drift {
            dropped: alarms.iter().any(|alarm| alarm.is_drop() && alarm.standing),
            alarms,
            served_changes: clues::served_changes(self, &watcher.places),
            slots: watcher.places.iter().flatten().max().map_or(0, |last| last + 1),
            configs,
            settings: settings.clone(),
            thresholds,
        })
    }
}

impl<'a> Watcher<'a> {
    pub fn new(table: &'a Table, settings: &DriftSettings) -> Result<Self> {
        let quiet_slots = settings.slots_per_year / settings.false_alarms_per_year;
        if !(settings.false_alarms_per_year > 0.0 && (10.0..1e15).contains(&quiet_slots)) {
            return Err(MeasureError::FalseAlarmsOutOfRange.into());
        }
        if table.origin.adaptive.is_some() {
            return Err(MeasureError::AdaptiveDrift.into());
        }
        if table.slots.iter().all(|slot| slot.id.is_empty()) {
            return Err(MeasureError::UndatedDrift.into());
        }
        let places = table.places_since(settings.since.as_deref())?;
        let mut pools: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (config, id) in table.configs.iter().enumerate() {
            table
                .facts(id)
                .model
                .iter()
                .for_each(|model| pools.entry(model.as_str()).or_default().push(config));
        }
        pools.retain(|_, members| members.len() > 1);
        let others = (table.configs.len() + pools.len()).saturating_sub(1) as f64;
        let strong_limits = Limits::new(quiet_slots * (1.0 + STRONG_CAUTION * others));
        Ok(Self { table, is_retired: retired(table, &places), places, quiet_slots, strong_limits, pools })
    }

    /// The alarms are in order of time.
    pub fn watch(&self, measures: &[Measure]) -> (Vec<Watched>, Vec<Placed>) {
        let each =
            (0..self.table.configs.len()).into_par_iter().map(|config| self.watch_config(config, measures));
        let (watched, own): (Vec<_>, Vec<_>) = each.unzip();
        let pooled = self.pools.par_iter().flat_map_iter(|(model, members)| {
            let series = Series::of(self.table, members.clone(), Measure::Score, &self.places);
            let changes = self.over(&series, POOLED_SHARE).changes().0;
            self.describe(&series, &changes, Some(model))
        });
        let mut alarms: Vec<_> = pooled.collect();
        alarms.extend(own.into_iter().flatten());
        alarms.sort_by_key(|it| it.raised);
        (watched, alarms)
    }

    fn watch_config(&self, config: usize, measures: &[Measure]) -> (Watched, Vec<Placed>) {
        let id = &self.table.configs[config];
        let is_pooled =
            self.table.facts(id).model.as_deref().is_some_and(|model| self.pools.contains_key(model));
        let mut watched = Watched {
            config: id.clone(),
            slots: 0,
            established: false,
            detectable: None,
            measures: Vec::new(),
        };
        let mut alarms = Vec::new();
        for &measure in measures {
            let series = Series::of(self.table, vec![config], measure, &self.places);
            let share = if is_pooled && measure == Measure::Score { 1.0 - POOLED_SHARE } else { 1.0 };
            let watch = self.over(&series, share);
            let (changes, detector) = watch.changes();
            alarms.extend(self.describe(&series, &changes, None));
            watched.measures.extend((!series.slots.is_empty()).then_some(measure));
            if measure == Measure::Score {
                watched.slots = series.slots.len();
                watched.established = watched.slots >= Watched::ESTABLISHED;
                watched.detectable = detectable(&detector, &watch.limits);
            }
        }
        (watched, alarms)
    }

    fn over<'s>(&self, series: &'s Series, share: f64) -> Watch<'s> {
        Watch {
            series: &series.tallies,
            tasks: series.members.len() * self.table.tasks.len(),
            least_wobble: series.measure.least_wobble(),
            limits: Limits::new(self.quiet_slots / share),
            strong_limits: self.strong_limits,
        }
    }

    fn describe(&self, series: &Series, changes: &[Change], model: Option<&str>) -> Vec<Placed> {
        let (table, measure) = (self.table, series.measure);
        let name = |at: usize| table.slots[series.slots[at]].id.clone();
        let place = |at: usize| self.places[series.slots[at]].expect("a series has only slots with a place");
        let alarm = |(change, episode): (&Change, Episode)| {
            let clues = Clues { table, series, change, episode: &episode };
            let configs = clues.moved_members()?;
            let level = |side: fn(&Pair) -> f64| {
                measure.level(mean(episode.pairs.iter().map(side)).unwrap_or_default())
            };
            let ended = if episode.standing {
                self.ending(&configs, place(change.raised))
            } else {
                Some(Ending::WentBack)
            };
            let [executable, served_model] = [clues.executable(configs[0]), clues.served_model(configs[0])];
            let alarm = Alarm {
                config: table.configs[configs[0]].clone(),
                model: model.map(Into::into),
                configs: configs.iter().map(|&config| table.configs[config].clone()).collect(),
                slot: name(change.raised),
                measure,
                direction: change.direction,
                strong: change.strong.is_some(),
                strong_slot: change.strong.map(name),
                start: name(change.start),
                size: measure.size(paired::test_mean(&episode.pairs).difference),
                before: level(|pair| pair.b.mean()),
                after: level(|pair| pair.a.mean()),
                standing: ended.is_none(),
                ended,
                domains: clues.moved_domains(),
                executable_changed: executable.as_ref().map(Option::is_some),
                executable: executable.flatten(),
                served_model_changed: served_model.as_ref().map(Option::is_some),
                served_model: served_model.flatten(),
                tokens_change: clues.tokens_change(),
            };
            Some(Placed { raised: place(change.raised), start: place(change.start), alarm })
        };
        let is_news =
            |(change, _): &(&Change, _)| measure != Measure::Invalid || change.direction == Direction::Up;
        changes
            .iter()
            .zip(episodes(&series.tallies, changes, measure.least_wobble()))
            .filter(is_news)
            .filter_map(alarm)
            .collect()
    }

    /// Why an alarm on these configurations does not stand, although its level has not gone back.
    fn ending(&self, configs: &[usize], raised: usize) -> Option<Ending> {
        let is_accepted = |config: &usize| {
            let until = self.table.facts(&self.table.configs[*config]).accepted_until.as_ref();
            let slot = until.and_then(|id| self.table.slots.binary_search_by(|slot| slot.id.cmp(id)).ok());
            slot.and_then(|slot| self.places[slot]).is_some_and(|until| raised <= until)
        };
        let mut active = configs.iter().filter(|&&config| !self.is_retired[config]).peekable();
        if active.peek().is_none() {
            Some(Ending::Retired)
        } else {
            active.all(is_accepted).then_some(Ending::Accepted)
        }
    }
}

fn detectable(detector: &Detector, limits: &Limits) -> Option<f64> {
    let level = mean(detector.baseline.tasks.iter().filter(|it| it.n > 0.0).map(|it| it.mean()))?;
    Some((1000.0 * level * detector.visible_fall(Watched::HORIZON, limits)?).round() / 10.0)
}

fn retired(table: &Table, places: &[Option<usize>]) -> Vec<bool> {
    let newest_places = |config| {
        let mut is_taken = vec![false; places.len()];
        let own = table.rows_of(config).iter().filter_map(|row| places[row.slot as usize]);
        own.for_each(|place| is_taken[place] = true);
        let mut newest = (0..places.len()).rev().filter(|&place| is_taken[place]);
        [newest.clone().next(), newest.nth(Watched::RETIRED_AFTER - 1)]
    };
    let newest: Vec<_> = (0..table.configs.len()).map(newest_places).collect();
    let outrun = newest.iter().filter_map(|[_, far]| *far).max();
    let is_retired = |(id, [last, _]): (_, &[Option<usize>; 2])| table.facts(id).is_retired || *last < outrun;
    table.configs.iter().zip(&newest).map(is_retired).collect()
}
