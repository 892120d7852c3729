//! Simulated configurations, shared by the simulations, the benchmark and the tests. Each uses a part.
#![allow(dead_code)]

mod draws;
pub mod world;

use aiq_evidence::{Bank, CellStatus, Fixed, TaskId};
use aiq_measure::{Origin, Past, Random, Record, Table, TableBuilder, allot};

pub use self::draws::normal;

/// The standard deviation of Terminal-Bench 2's fitted difficulties, in logits.
const SPREAD: f64 = 2.2;
/// The standard deviation of a configuration's lasting knack for a task, in logits. On Terminal-Bench 2,
/// repeats of a mid-scale cell vary 0.64 times as much as the Rasch model says, and this reproduces that.
pub const KNACK: f64 = 2.0;
const DOMAINS: usize = 6;

pub fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

pub fn logit(aiq: f64) -> f64 {
    libm::log(aiq / (100.0 - aiq))
}

pub struct Corpus {
    pub tasks: Vec<String>,
    pub difficulty: Vec<f64>,
}

impl Corpus {
    pub fn new(random: &mut Random, size: usize) -> Self {
        Self::with_spread(random, size, SPREAD)
    }

    pub fn with_spread(random: &mut Random, size: usize, spread: f64) -> Self {
        let drawn: Vec<_> = (0..size).map(|_| spread * normal(random)).collect();
        let mean = drawn.iter().sum::<f64>() / size as f64;
        let tasks = (0..size).map(|task| format!("t{task:05}")).collect();
        Self { tasks, difficulty: drawn.iter().map(|b| b - mean).collect() }
    }

    pub fn bank(&self) -> Bank {
        let difficulty =
            self.tasks.iter().zip(&self.difficulty).map(|(id, &b)| (TaskId::new(id), Fixed::round(b)));
        Bank {
            version: Default::default(),
            method: None,
            difficulty: difficulty.collect(),
            failed_gates: vec![],
        }
    }

    /// The chance of passing each task under the Rasch model.
    pub fn chances(&self, theta: f64) -> Vec<f64> {
        self.difficulty.iter().map(|b| sigmoid(theta - b)).collect()
    }

    pub fn knacks(&self, random: &mut Random, deviation: f64) -> Vec<f64> {
        self.tasks.iter().map(|_| deviation * normal(random)).collect()
    }

    /// Chances with those knacks, for a configuration whose AIQ over endless repeats is exactly `aiq`.
    pub fn chances_with(&self, knacks: &[f64], aiq: f64) -> Vec<f64> {
        // Knacks flatten the average curve, and this slope restores it.
        let variance = knacks.iter().map(|knack| knack * knack).sum::<f64>() / knacks.len() as f64;
        let slope = (1.0 + 0.346 * variance).sqrt();
        let at = |level: f64| {
            self.difficulty.iter().zip(knacks).map(move |(b, k)| sigmoid(slope * (level - b) + k))
        };
        let wanted: f64 = self.chances(logit(aiq)).iter().sum();
        let mut low = -10.0;
        let mut high = 10.0;
        while high - low > 1e-6 {
            let middle = (low + high) / 2.0;
            if at(middle).sum::<f64>() < wanted { low = middle } else { high = middle }
        }
        at(low).collect()
    }
}

/// Simulated runs on one corpus.
pub struct Trials<'a> {
    corpus: &'a Corpus,
    builder: TableBuilder,
    /// Each score is the share of this many checks that pass.
    pub checks: u32,
    /// The chance that each task's cell is missing.
    pub missing: Vec<f64>,
}

impl<'a> Trials<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let mut builder = TableBuilder::default();
        for (at, task) in corpus.tasks.iter().enumerate() {
            builder.domain(task, &format!("d{}", at % DOMAINS));
        }
        Self { corpus, builder, checks: 1, missing: Vec::new() }
    }

    pub fn run(&mut self, random: &mut Random, config: &str, slot: usize, chances: &[f64]) {
        let slot = format!("{slot:04}");
        for (at, (task, &chance)) in self.corpus.tasks.iter().zip(chances).enumerate() {
            let passed = (0..self.checks).filter(|_| random.uniform() < chance).count();
            let mut record =
                Record { slot: &slot, ..Record::new(config, task, passed as f64 / f64::from(self.checks)) };
            if self.missing.get(at).is_some_and(|&chance| random.uniform() < chance) {
                record.score = Err(CellStatus::Missing);
            }
            self.builder.add(record);
        }
    }

    /// One slot of so many cells, or of every task once, which adds to the configuration's `past`.
    pub fn run_focused(
        &mut self,
        random: &mut Random,
        config: &str,
        slot: usize,
        chances: &[f64],
        cells: Option<usize>,
        past: &mut [Past],
    ) {
        let counts = cells.map_or_else(|| vec![1; past.len()], |cells| allot(past, cells));
        let name = format!("{slot:04}");
        for (task, count) in counts.into_iter().enumerate() {
            for repeat in 1..=count {
                let score = f64::from(random.uniform() < chances[task]);
                past[task] =
                    Past { scored: past[task].scored + 1.0, sum: past[task].sum + score, last: Some(slot) };
                self.builder.add(Record {
                    slot: &name,
                    repeat,
                    ..Record::new(config, &self.corpus.tasks[task], score)
                });
            }
        }
    }

    pub fn model(&mut self, config: &str, model: &str) {
        self.builder.model(config, model);
    }

    pub fn table(self) -> Table {
        self.builder.finish(Origin::default())
    }
}
