use std::collections::{BTreeMap, HashMap};

use aiq_evidence::{CellStatus, ConfigId, TaskId, Time};
use rayon::prelude::*;

use crate::table::Row;
use crate::usage_list::UsageList;
use crate::{ConfigFacts, Origin, Record, Slot, Table};

/// The domain of a task that names none.
const NO_DOMAIN: &str = "all";

/// Two records for the same cell, each by the number of records added before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duplicate {
    pub config: ConfigId,
    pub task: TaskId,
    pub records: [usize; 2],
}

/// Numbers names in the order they appear.
#[derive(Default)]
struct Names {
    numbers: HashMap<String, u32>,
    /// By their composed form. File systems and editors spell an accent in two ways.
    accented: HashMap<String, u32>,
    names: Vec<String>,
    last: usize,
}

impl Names {
    fn number(&mut self, name: &str) -> usize {
        // Most tables repeat the last name or go on to the next, which saves a hash.
        let near =
            [self.last, self.last + 1].into_iter().find(|&at| self.names.get(at).is_some_and(|n| n == name));
        self.last = near.or_else(|| Some(*self.numbers.get(name)? as usize)).unwrap_or_else(|| {
            let next = self.names.len() as u32;
            let composed =
                || icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(name).into_owned();
            let number =
                if name.is_ascii() { next } else { *self.accented.entry(composed()).or_insert(next) };
            if number == next {
                self.numbers.insert(name.into(), next);
                self.names.push(name.into());
            }
            number as usize
        });
        self.last
    }

    /// The names in order, and where each number went.
    fn sorted(self) -> (Vec<String>, Vec<u32>) {
        let mut named: Vec<_> = self.numbers.into_iter().collect();
        named.sort_unstable();
        let mut places = vec![0; named.len()];
        named.iter().zip(0..).for_each(|((_, number), place)| places[*number as usize] = place);
        (named.into_iter().map(|(name, _)| name).collect(), places)
    }
}

/// Collects records in any order.
#[derive(Default)]
pub struct TableBuilder {
    configs: Names,
    tasks: Names,
    slots: Names,
    domains: Vec<Option<String>>,
    details: BTreeMap<usize, Slot>,
    rows: Vec<Row>,
    facts: BTreeMap<usize, ConfigFacts>,
    usage: UsageList,
}

impl TableBuilder {
    /// Makes room for so many records at once, which growing would overshoot.
    pub fn reserve(&mut self, records: usize) {
        self.rows.reserve_exact(records);
        self.usage.reserve(records);
    }

    /// Lists a configuration even if it gets no record.
    pub fn config(&mut self, config: &str) {
        self.configs.number(config);
    }

    /// Gives a task its domain unless it has one, and returns the one it has.
    pub fn domain(&mut self, task: &str, domain: &str) -> &str {
        let task = self.tasks.number(task);
        self.domains.resize(self.tasks.names.len(), None);
        self.domains[task].get_or_insert_with(|| domain.into())
    }

    pub fn time(&mut self, slot: &str, time: Time) {
        self.details.entry(self.slots.number(slot)).or_default().time = Some(time);
    }

    /// Orders a slot among the others, whatever their times say. Give every slot a place, or none.
    pub fn place(&mut self, slot: &str, place: usize) {
        self.details.entry(self.slots.number(slot)).or_default().place = Some(place);
    }

    /// Where a slot names several executables for a configuration, the last in order stands.
    pub fn executable(&mut self, slot: &str, config: &str, executable: &str) {
        let executables = &mut self.details.entry(self.slots.number(slot)).or_default().executables;
        if executables.get(config).is_none_or(|known| known.as_str() < executable) {
            executables.insert(ConfigId::new(config), executable.into());
        }
    }

    /// Where a configuration is given several, the last in order stands.
    pub fn model(&mut self, config: &str, model: &str) {
        let known = &mut self.facts.entry(self.configs.number(config)).or_default().model;
        if known.as_deref() < Some(model) {
            *known = Some(model.into());
        }
    }

    pub fn served_model(&mut self, slot: &str, config: &str, model: &str) {
        let served = &mut self.details.entry(self.slots.number(slot)).or_default().served_models;
        if served.get(config).is_none_or(|known| !known.contains(model)) {
            served.entry(ConfigId::new(config)).or_default().insert(model.into());
        }
    }

    pub fn open_ended(&mut self, slot: &str) {
        self.details.entry(self.slots.number(slot)).or_default().is_open_ended = true;
    }

    pub fn add(&mut self, record: Record<'_>) {
        self.usage.set(self.rows.len(), record.usage);
        self.rows.push(Row {
            config: self.configs.number(record.config) as u32,
            task: self.tasks.number(record.task) as u32,
            slot: self.slots.number(record.slot) as u32,
            repeat: record.repeat,
            record: self.rows.len() as u32,
            status: record.score.err().unwrap_or(CellStatus::Scored),
            value: record.score.unwrap_or(0.0),
        });
    }

    pub fn finish(mut self, origin: Origin) -> Table {
        let (configs, config_places) = self.configs.sorted();
        let (tasks, task_places) = self.tasks.sorted();
        let (slots, slot_places) = self.slots.sorted();
        for row in &mut self.rows {
            row.config = config_places[row.config as usize];
            row.task = task_places[row.task as usize];
            row.slot = slot_places[row.slot as usize];
        }
        self.rows.par_sort_unstable_by_key(|row| (row.config, row.task, row.slot, row.repeat, row.record));

        let mut domains = Names::default();
        let mut domain_of = vec![0; tasks.len()];
        for (task, &place) in task_places.iter().enumerate() {
            let domain = self.domains.get(task).and_then(Option::as_deref);
            domain_of[place as usize] = domains.number(domain.unwrap_or(NO_DOMAIN));
        }
        let (domains, domain_places) = domains.sorted();

        let mut slots: Vec<_> = slots.into_iter().map(|id| Slot { id, ..Slot::default() }).collect();
        for (number, details) in self.details {
            let slot = &mut slots[slot_places[number] as usize];
            *slot = Slot { id: std::mem::take(&mut slot.id), ..details };
        }
        let named =
            |(number, facts): (usize, _)| (ConfigId::new(&configs[config_places[number] as usize]), facts);
        Table {
            origin,
            slots_per_year: None,
            facts: self.facts.into_iter().map(named).collect(),
            covered: Vec::new(),
            configs: configs.into_iter().map(ConfigId::new).collect(),
            tasks: tasks.into_iter().map(TaskId::new).collect(),
            domains,
            domain_of: domain_of.into_iter().map(|domain| domain_places[domain] as usize).collect(),
            slots,
            rows: self.rows,
            usage: self.usage,
        }
    }
}

impl Table {
    /// Each record that names the same configuration, task, slot and repeat as an earlier one.
    pub fn duplicates(&self) -> impl Iterator<Item = Duplicate> {
        let key = |row: &Row| (row.config, row.task, row.slot, row.repeat);
        self.rows.windows(2).filter(move |pair| key(&pair[0]) == key(&pair[1])).map(|pair| Duplicate {
            config: self.configs[pair[0].config as usize].clone(),
            task: self.tasks[pair[0].task as usize].clone(),
            records: [pair[0].record as usize, pair[1].record as usize],
        })
    }
}
