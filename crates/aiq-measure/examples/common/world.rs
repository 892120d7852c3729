//! Configurations with known pass rates and prices, among which one is to be chosen.

use std::collections::VecDeque;

use aiq_evidence::{
    AgentName, CellKey, Class, ConfigId, Configuration, Cost, Digest, Method, Plan, PlannedTask, SandboxMode,
    TaskId, UntilDecided,
};
use aiq_measure::{
    DEFAULT_MARGIN, Origin, Random, Recommendation, Record, Steering, Table, TableBuilder, Usage,
};

use super::draws::normal;

pub struct World {
    /// By configuration and task.
    pub chances: Vec<Vec<f64>>,
    /// Dollars for one cell.
    pub prices: Vec<f64>,
    /// Each score is the share of this many checks that pass.
    pub checks: u32,
}

/// A run that went on until it was decided.
pub struct Decided {
    pub recommendation: Recommendation,
    pub cells: Vec<(CellKey, f64)>,
}

pub fn number(name: &str) -> usize {
    name[1..].parse().expect("a letter and a number")
}

impl World {
    /// The logarithm of a price rises by 0.3 for every 10 points, with a standard deviation of 0.5 around that.
    pub fn new(random: &mut Random, chances: Vec<Vec<f64>>) -> Self {
        let mut world = Self { chances, prices: Vec::new(), checks: 1 };
        let price = |config| 0.1 * libm::exp(0.03 * world.points(config) + 0.5 * normal(random));
        world.prices = (0..world.chances.len()).map(price).collect();
        world
    }

    pub fn points(&self, config: usize) -> f64 {
        100.0 * self.chances[config].iter().sum::<f64>() / self.chances[config].len() as f64
    }

    pub fn best(&self) -> usize {
        let key = |config: usize| ((self.points(config) * 1e6).round(), self.prices[config]);
        (0..self.chances.len())
            .reduce(|best, next| if key(next) > key(best) { next } else { best })
            .unwrap_or(0)
    }

    /// Whether it is within the margin of the best, and costs no more.
    pub fn is_right(&self, config: &ConfigId) -> bool {
        let (config, best) = (number(config.as_str()), self.best());
        self.points(config) >= self.points(best) - DEFAULT_MARGIN - 1e-9
            && self.prices[config] <= self.prices[best]
    }

    pub fn score(&self, random: &mut Random, config: usize, task: usize) -> f64 {
        let passed = (0..self.checks).filter(|_| random.uniform() < self.chances[config][task]).count();
        passed as f64 / f64::from(self.checks)
    }

    /// So many whole runs, each in a slot of its own, after the `earlier` cells.
    pub fn table(&self, random: &mut Random, earlier: &[(CellKey, f64)], runs: usize) -> Table {
        let mut builder = TableBuilder::default();
        let mut add = |key: &CellKey, slot: &str, score| {
            let nano_usd = (1e9 * self.prices[number(key.config.as_str())]) as u64;
            let usage = Usage {
                cost: Some(Cost { low_nano_usd: nano_usd, high_nano_usd: nano_usd }),
                ..Usage::default()
            };
            builder.add(Record {
                slot,
                repeat: key.repeat,
                usage,
                ..Record::new(key.config.as_str(), key.task.as_str(), score)
            });
        };
        earlier.iter().for_each(|(key, score)| add(key, "0", *score));
        let plan = Plan { repeats: 1, ..self.plan() };
        for slot in (1..=runs).map(|slot| slot.to_string()) {
            for key in plan.cells() {
                add(&key, &slot, self.score(random, number(key.config.as_str()), number(key.task.as_str())));
            }
        }
        builder.finish(Origin::default())
    }

    /// The oldest of the cells at work ends first.
    pub fn decide(&self, random: &mut Random, plan: &Plan, jobs: usize) -> Decided {
        let mut steering = Steering::of_plan(plan).expect("it goes on until decided");
        let (mut cells, mut awaited) = (Vec::new(), VecDeque::new());
        loop {
            while awaited.len() < jobs
                && let Some(key) = steering.next(cells.len(), awaited.make_contiguous())
            {
                steering.choose(&key);
                awaited.push_back(cells.len() as u32);
                let score = self.score(random, number(key.config.as_str()), number(key.task.as_str()));
                cells.push((key, score));
            }
            let Some(position) = awaited.pop_front() else {
                return Decided { recommendation: steering.recommendation(), cells };
            };
            let (key, score) = &cells[position as usize];
            steering.settle(position as usize, Some(*score), Some(self.prices[number(key.config.as_str())]));
        }
    }

    /// To go on until decided, with no history.
    pub fn plan(&self) -> Plan {
        let config = |config| Configuration {
            id: ConfigId::new(format!("c{config:03}")),
            agent: AgentName::new("command"),
            model: None,
            effort: None,
            endpoint: None,
            command: Vec::new(),
            env: Vec::new(),
            read: Vec::new(),
            executables: Vec::new(),
            instructions: None,
            settings: None,
            preflight: false,
            options: Default::default(),
        };
        let task = |task| PlannedTask {
            id: TaskId::new(format!("t{task:03}")),
            domain: "all".into(),
            digest: Digest::of(""),
        };
        Plan {
            class: Class::Practice,
            method: Method::current(Digest::of("")),
            sandbox: SandboxMode::None,
            configs: (0..self.chances.len()).map(config).collect(),
            tasks: (0..self.chances[0].len()).map(task).collect(),
            repeats: 100,
            adaptive: None,
            slot: None,
            shard: None,
            only_cells: None,
            focus: None,
            until_decided: Some(UntilDecided::new(DEFAULT_MARGIN, Vec::new())),
        }
    }
}
