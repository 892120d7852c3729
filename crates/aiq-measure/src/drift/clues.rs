//! What else changed with an alarm.

use std::collections::{BTreeMap, BTreeSet};

use aiq_evidence::ConfigId;
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Change, pool};
use super::episode::Episode;
use super::series::{Measure, Series};
use crate::distribution::holm;
use crate::paired::{self, Pair};
use crate::table::Tally;
use crate::{Slot, Table};

/// An estimated start is often a slot or two late, so slots are compared from this much earlier.
const START_MARGIN: usize = 2;
/// A model has changed if its other configurations moved by so many standard errors, and by this share of what the
/// most moved one did.
const OTHERS_MOVED: [f64; 2] = [1.5, 0.2];

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct DomainChange {
    pub domain: String,
    /// In the alarm's unit.
    pub size: f64,
    pub p: f64,
}

/// A change of executable or of served model.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Switch {
    /// The first slot with the new one.
    pub slot: String,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ServedChange {
    pub config: ConfigId,
    #[serde(flatten)]
    pub switch: Switch,
}

pub struct Clues<'a> {
    pub table: &'a Table,
    pub series: &'a Series,
    pub change: &'a Change,
    pub episode: &'a Episode,
}

impl Clues<'_> {
    /// The configurations that took part, the most moved first. `None` if a pool owes its alarm to one of them alone,
    /// which has alarms of its own. It goes by what was known when the alarm was raised.
    pub fn moved_members(&self) -> Option<Vec<usize>> {
        let Series { members, tallies, .. } = self.series;
        if members.len() == 1 {
            return Some(members.clone());
        }
        let Change { rests_from, raised, direction, .. } = *self.change;
        let before = pool(tallies, self.episode.before.start.min(rests_from - 1)..rests_from);
        let pairs = paired::pairs(pool(tallies, rests_from..=raised), &before);
        let member = |pair: &Pair| members[pair.a.task / self.table.tasks.len()];
        let moved = |pairs: &[Pair]| direction.sign() * paired::test_mean(pairs).difference;
        let mut sizes: Vec<_> =
            pairs.chunk_by(|a, b| member(a) == member(b)).map(|own| (member(&own[0]), moved(own))).collect();
        sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let &(first, most) = sizes.first()?;
        let others: Vec<_> = pairs.into_iter().filter(|pair| member(pair) != first).collect();
        let least = f64::max(OTHERS_MOVED[0] * paired::test_mean(&others).se, OTHERS_MOVED[1] * most);
        (moved(&others) > least).then(|| sizes.into_iter().map(|(config, _)| config).collect())
    }

    pub fn moved_domains(&self) -> Vec<DomainChange> {
        let table = self.table;
        let mut domains: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &pair in &self.episode.pairs {
            domains.entry(table.domain_of[pair.a.task % table.tasks.len()]).or_default().push(pair);
        }
        let tests = domains.iter().map(|(&domain, pairs)| {
            let paired::Test { difference, p, .. } = paired::test_mean(pairs);
            (
                p,
                DomainChange {
                    domain: table.domains[domain].clone(),
                    size: self.series.measure.size(difference),
                    p,
                },
            )
        });
        holm(tests.collect()).map(|(_, change)| change).filter(|_| table.domains.len() > 1).collect()
    }

    pub fn executable(&self, config: usize) -> Option<Option<Switch>> {
        self.switch(|slot| slot.executables.get(&self.table.configs[config]).cloned())
    }

    pub fn served_model(&self, config: usize) -> Option<Option<Switch>> {
        self.switch(|slot| slot.served_models.get(&self.table.configs[config]).map(label))
    }

    /// The switch nearest to the start; `None` if too few slots have a name to tell.
    fn switch(&self, name: impl Fn(&Slot) -> Option<String>) -> Option<Option<Switch>> {
        let Change { start, raised, .. } = *self.change;
        let named = |at: usize| {
            let slot = &self.table.slots[self.series.slots[at]];
            Some((at, &slot.id, name(slot)?))
        };
        let known: Vec<_> = (start.saturating_sub(START_MARGIN + 1)..=raised).filter_map(named).collect();
        let switches = known.windows(2).filter(|pair| pair[0].2 != pair[1].2);
        let nearest = switches.min_by_key(|pair| pair[1].0.abs_diff(start));
        let switch = |pair: &[(usize, &String, String)]| Switch {
            slot: pair[1].1.clone(),
            from: pair[0].2.clone(),
            to: pair[1].2.clone(),
        };
        (known.len() > 1).then(|| nearest.map(switch))
    }

    /// The percentage by which a task's output tokens changed over the same slots.
    pub fn tokens_change(&self) -> Option<f64> {
        let (table, series) = (self.table, self.series);
        let mut sides = vec![None; table.slots.len()];
        for (side, slots) in [&self.episode.during, &self.episode.before].into_iter().enumerate() {
            series.slots[slots.clone()].iter().for_each(|&slot| sides[slot] = Some(side));
        }
        let pair = |rows: &[crate::table::Row]| {
            let [a, b] = [0, 1].map(|side| {
                let own = rows.iter().filter(|row| sides[row.slot as usize] == Some(side));
                Tally::of(0, own.filter_map(|row| Measure::Tokens.value(table, row)))
            });
            (a.n * b.n > 0.0).then_some(Pair { a, b })
        };
        let tasks = series.members.iter().flat_map(|&config| table.rows_by_task(config));
        let pairs: Vec<_> = tasks.filter(|_| series.measure != Measure::Tokens).filter_map(pair).collect();
        (!pairs.is_empty()).then(|| Measure::Tokens.size(paired::test_mean(&pairs).difference))
    }
}

/// An agent may call a second model in some slots and not in others, so only a name that is new counts.
pub fn served_changes(table: &Table, places: &[Option<usize>]) -> Vec<ServedChange> {
    let mut slots: Vec<_> = table.slots.iter().zip(places).filter(|(_, place)| place.is_some()).collect();
    slots.sort_by_key(|(_, place)| **place);
    let mut known: BTreeMap<&ConfigId, (BTreeSet<&String>, &BTreeSet<String>)> = BTreeMap::new();
    let mut changes = Vec::new();
    for (slot, _) in slots {
        for (config, models) in &slot.served_models {
            let (ever, last) = known.entry(config).or_insert_with(|| (models.iter().collect(), models));
            if models.iter().filter(|model| ever.insert(model)).count() > 0 {
                let switch = Switch { slot: slot.id.clone(), from: label(last), to: label(models) };
                changes.push(ServedChange { config: config.clone(), switch });
            }
            *last = models;
        }
    }
    changes
}

fn label(models: &BTreeSet<String>) -> String {
    Vec::from_iter(models.iter().map(String::as_str)).join(" + ")
}
