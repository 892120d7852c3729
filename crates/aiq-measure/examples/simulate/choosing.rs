//! Recommendations from whole runs and from runs that go on until decided, on real systems' pass rates.

use std::collections::BTreeMap;
use std::path::Path;

use aiq_evidence::UntilDecided;
use aiq_measure::{DEFAULT_MARGIN, DriftSettings, Random, results};
use miette::Result;
use rayon::prelude::*;

use crate::common::world::{World, number};
use crate::{CONFIGS, Figures, TASKS, median, percent};

const WORLDS: usize = 1000;
const FEWER_WORLDS: usize = 200;
const JOBS: usize = 4;

#[derive(Clone, Copy)]
struct Setting<'a> {
    name: &'a str,
    /// By system and task.
    rates: &'a [Vec<f64>],
    configs: usize,
    tasks: usize,
    checks: u32,
    /// Makes the second configuration a copy of the best, this many points worse at half the price.
    decoy: Option<f64>,
}

impl Setting<'_> {
    fn world(&self, seed: usize) -> (World, Random) {
        let mut random = Random::new(1000 + seed as u64);
        let [systems, tasks] =
            [(self.rates.len(), self.configs), (self.rates[0].len(), self.tasks)].map(|(all, some)| {
                let mut order: Vec<_> = (0..all).collect();
                random.shuffle(&mut order);
                order[..some].to_vec()
            });
        let chances =
            systems.iter().map(|&system| tasks.iter().map(|&task| self.rates[system][task]).collect());
        let mut world = World { checks: self.checks, ..World::new(&mut random, chances.collect()) };
        if let Some(gap) = self.decoy {
            let best = world.best();
            let (share, decoy) = ((1.0 - gap / world.points(best)).max(0.0), usize::from(best == 0));
            world.chances[decoy] = world.chances[best].iter().map(|chance| chance * share).collect();
            world.prices[decoy] = world.prices[best] / 2.0;
        }
        (world, random)
    }

    /// The percentages of worlds in which a right and a wrong configuration is named.
    fn after(&self, runs: usize) -> [f64; 2] {
        let judge = |seed| {
            let (world, mut random) = self.world(seed);
            world.table(&mut random, &[], runs).recommend(DEFAULT_MARGIN).config.map(|id| world.is_right(&id))
        };
        let named: Vec<_> = (0..WORLDS).into_par_iter().filter_map(judge).collect();
        [true, false].map(|verdict| percent(named.iter().filter(|&&it| it == verdict).count(), WORLDS))
    }

    /// With a history of so many whole runs.
    fn decide(&self, worlds: usize, runs: usize) -> Result<Vec<Decision>> {
        let decide = |seed| {
            let (world, mut random) = self.world(seed);
            let mut plan = world.plan();
            let history = world.table(&mut random, &[], runs);
            plan.until_decided =
                Some(UntilDecided::new(DEFAULT_MARGIN, history.earlier_results(history.configs())));
            let decided = world.decide(&mut random, &plan, JOBS);
            let later = world.table(&mut random, &decided.cells, 1);
            let errors = later
                .leaderboard(None)?
                .into_iter()
                .filter_map(|it| Some(it.mean? - world.points(number(it.id.as_str()))));
            let errors: Vec<_> = errors.collect();
            let spent: f64 =
                decided.cells.iter().map(|(key, _)| world.prices[number(key.config.as_str())]).sum();
            let chosen = decided.recommendation.chosen();
            Ok(Decision {
                is_right: chosen.is_some_and(|it| world.is_right(&it.id)),
                cells: decided.cells.len() as f64,
                foreseen: history.recommend(DEFAULT_MARGIN).more_cells.unwrap_or(0) as f64,
                whole_runs: spent / world.prices.iter().sum::<f64>() / self.tasks as f64,
                error_of_choice: chosen.map_or(0.0, |it| it.mean - world.points(number(it.id.as_str()))),
                later_error: errors.iter().sum::<f64>() / errors.len() as f64,
                later_error_of_best: errors[world.best()],
                alarms: world
                    .table(&mut random, &decided.cells, 4)
                    .drift(&DriftSettings::default())?
                    .alarms
                    .len() as f64,
            })
        };
        (0..worlds).into_par_iter().map(decide).collect()
    }
}

struct Decision {
    is_right: bool,
    cells: f64,
    /// The `more_cells` of the history.
    foreseen: f64,
    /// What it cost, in whole runs.
    whole_runs: f64,
    /// In points: the choice's score as it is named, and every score and the best one's after one more whole run.
    error_of_choice: f64,
    later_error: f64,
    later_error_of_best: f64,
    /// In four more whole runs.
    alarms: f64,
}

fn mean(decisions: &[Decision], figure: fn(&Decision) -> f64) -> f64 {
    decisions.iter().map(figure).sum::<f64>() / decisions.len() as f64
}

fn right(decision: &Decision) -> f64 {
    100.0 * f64::from(decision.is_right)
}

/// Of the systems that took every task.
fn pass_rates(file: &Path) -> Result<Vec<Vec<f64>>> {
    let table = results::read_file(file)?.table;
    let mut scores: BTreeMap<_, BTreeMap<_, Vec<f64>>> = BTreeMap::new();
    for (record, _) in table.records() {
        scores.entry(record.config).or_default().entry(record.task).or_default().extend(record.score);
    }
    let whole = scores.values().filter(|tasks| tasks.len() == table.tasks().len());
    Ok(whole
        .map(|tasks| tasks.values().map(|it| it.iter().sum::<f64>() / it.len() as f64).collect())
        .collect())
}

pub fn measure(figures: &mut Figures, data: &Path) -> Result<()> {
    let rates = &pass_rates(&data.join("terminalbench2_repeats.csv"))?;
    let swe_rates = &pass_rates(&data.join("swebench_verified.csv"))?;
    // Each system was run once there, so its cells would never vary.
    let blurred: Vec<Vec<f64>> =
        swe_rates.iter().map(|own| own.iter().map(|it| 0.1 + 0.8 * it).collect()).collect();
    let usual =
        Setting { name: "Terminal-Bench", rates, configs: CONFIGS, tasks: TASKS, checks: 1, decoy: None };
    let others = [
        Setting { name: "eight checks a task", checks: 8, ..usual },
        Setting { name: "SWE-bench Verified", rates: swe_rates, ..usual },
        Setting { name: "the same, one cell in ten flipped", rates: &blurred, ..usual },
        Setting { name: "3 configurations on 12 tasks", configs: 3, tasks: 12, ..usual },
        Setting { name: "a cheap copy 7.5 points worse", configs: 2, decoy: Some(7.5), ..usual },
        Setting { name: "a cheap copy 5.1 points worse", configs: 2, decoy: Some(5.1), ..usual },
    ];

    println!("Recommendation: {WORLDS} worlds for each line");
    for setting in [usual].iter().chain(&others) {
        for runs in [1, 2, 4, 8, 16] {
            let ([right, wrong], label) = (setting.after(runs), format!("{}, {runs} runs", setting.name));
            let least =
                if runs >= 8 && setting.configs == CONFIGS && setting.rates != blurred { 90.0 } else { 0.0 };
            figures.check(&format!("{label}: right, %"), right, least..=100.0);
            figures.check(&format!("{label}: wrong, %"), wrong, 0.0..=5.0);
        }
    }

    println!(
        "Until decided, with {JOBS} jobs: {WORLDS} worlds, and {FEWER_WORLDS} from the second setting on"
    );
    let decisions = usual.decide(WORLDS, 0)?;
    figures.check("Terminal-Bench: right, %", mean(&decisions, right), 95.0..=100.0);
    figures.check("  cells, mean", mean(&decisions, |it| it.cells), 0.0..=1200.0);
    figures.show("  cells, median", median(decisions.iter().map(|it| it.cells).collect()));
    figures.show("  cost, in whole runs", mean(&decisions, |it| it.whole_runs));
    figures.show("  bias of the choice's own score, points", mean(&decisions, |it| it.error_of_choice));
    figures.check(
        "  bias of all scores after one more run, points",
        mean(&decisions, |it| it.later_error),
        -0.5..=0.5,
    );
    figures.check(
        "  the same for the best configuration",
        mean(&decisions, |it| it.later_error_of_best),
        -0.5..=0.5,
    );
    figures.show("  false alarms in four more runs", mean(&decisions, |it| it.alarms));
    let decisions = usual.decide(FEWER_WORLDS, 1)?;
    figures.show("after one whole run: right, %", mean(&decisions, right));
    figures.show("  further cells, mean", mean(&decisions, |it| it.cells));
    let ratios = decisions.iter().filter(|it| it.foreseen > 0.0).map(|it| it.cells / it.foreseen);
    figures.show("  those foreseen, mean", mean(&decisions, |it| it.foreseen));
    figures.show("  taken over foreseen, median", median(ratios.collect()));
    for setting in others {
        let decisions = setting.decide(FEWER_WORLDS, 0)?;
        figures.show(&format!("{}: right, %", setting.name), mean(&decisions, right));
        figures.show("  cells, mean", mean(&decisions, |it| it.cells));
    }
    Ok(())
}
