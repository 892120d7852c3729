use std::collections::BTreeMap;

use aiq_evidence::{Bank, CellStatus, Cost, Fixed, TaskId};
use aiq_measure::{DriftSettings, Measure, Origin, Record, Table, TableBuilder, Usage};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::sigmoid;

const TASKS: usize = 9;

/// Configuration, task and slot, with a score or none.
type Cell = ((usize, usize, usize), Option<f64>);

fn score() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), Just(1.0), 0.0..=1.0]
}

/// Sparse tables in which the first two configurations share a scored task.
fn cells() -> impl Strategy<Value = Vec<Cell>> {
    let some = btree_map((0..4usize, 0..TASKS, 0..12usize), proptest::option::weighted(0.9, score()), 0..200);
    (some, score(), score()).prop_map(|(mut cells, a, b)| {
        cells.extend([((0, 0, 0), Some(a)), ((1, 0, 0), Some(b))]);
        cells.into_iter().collect()
    })
}

fn bank() -> impl Strategy<Value = Bank> {
    vec(-12.0..12.0, TASKS).prop_map(|logits| {
        let named =
            logits.iter().enumerate().map(|(task, &b)| (TaskId::new(format!("t{task}")), Fixed::round(b)));
        Bank { version: Default::default(), method: None, difficulty: named.collect(), failed_gates: vec![] }
    })
}

fn table(cells: &[Cell], mut usage: impl FnMut() -> Usage) -> Table {
    let mut builder = TableBuilder::default();
    for &((config, task, slot), score) in cells {
        let config = format!("c{config}");
        let name = format!("t{task}");
        let slot = slot.to_string();
        builder.domain(&name, &format!("d{}", task % 3));
        let score = score.ok_or(CellStatus::Missing);
        builder.add(Record { config: &config, task: &name, slot: &slot, repeat: 1, score, usage: usage() });
    }
    builder.finish(Origin::default())
}

/// Everything that the four commands say about scores.
fn findings(table: &Table) -> Value {
    let calibration = table.calibrate().unwrap();
    let bank = calibration.bank();
    let mut drift =
        table.drift(&DriftSettings { false_alarms_per_year: 70.0, ..Default::default() }).unwrap();
    drift.alarms.retain(|alarm| alarm.measure == Measure::Score);
    let chosen = table.clone().replay_adaptive(&bank, 3).unwrap().chosen;
    let lines = table.leaderboard(Some(&bank)).unwrap();
    let comparison = table.compare("c0", "c1").unwrap();
    let mut all = json!([calibration, lines, comparison, drift.alarms, chosen]);
    drop_spending(&mut all);
    all
}

fn drop_spending(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_spending),
        Value::Object(fields) => {
            fields.retain(|name, _| {
                !["wall_ms", "output_tokens", "cost_usd", "cost_range_usd", "cost_growth", "tokens_change"]
                    .contains(&&**name)
            });
            fields.values_mut().for_each(drop_spending);
        }
        _ => {}
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn row_order_changes_nothing((cells, shuffled) in cells().prop_flat_map(|c| (Just(c.clone()), Just(c).prop_shuffle()))) {
        prop_assert_eq!(findings(&table(&cells, Usage::default)), findings(&table(&shuffled, Usage::default)));
    }

    #[test]
    fn time_tokens_and_cost_never_change_a_score(cells in cells(), amounts in vec(any::<Option<u64>>(), 7..40)) {
        let mut amounts = amounts.into_iter().cycle();
        let usage = || {
            let [wall_ms, output_tokens, cost] = [(); 3].map(|()| amounts.next().unwrap());
            let cost = cost.map(|nano| Cost { low_nano_usd: nano / 2, high_nano_usd: nano });
            Usage { wall_ms, output_tokens, tokens: None, cost }
        };
        prop_assert_eq!(findings(&table(&cells, usage)), findings(&table(&cells, Usage::default)));
    }

    #[test]
    fn a_higher_task_score_never_lowers_theta(cells in cells(), bank in bank(), at: prop::sample::Index, gain in score()) {
        let mut raised = cells.clone();
        let ((config, ..), score) = at.get_mut(&mut raised);
        let id = format!("c{config}");
        *score = score.map(|score| score + gain * (1.0 - score));
        let figures = |cells: &[Cell]| {
            let table = table(cells, Usage::default);
            let place = table.configs().iter().position(|config| config.as_str() == id).unwrap();
            let line = &table.leaderboard(Some(&bank)).unwrap()[place];
            [line.aiq.map_or(0.0, |aiq| aiq.theta), line.quality.unwrap_or(0.0), table.fit().unwrap().theta[place]]
        };
        for (before, after) in figures(&cells).into_iter().zip(figures(&raised)) {
            prop_assert!(after >= before - 1e-8, "{before} fell to {after}");
        }
    }

    #[test]
    fn all_zero_and_all_full_configurations_are_finite(mut cells in cells(), bank in bank(), repeats in 1..300usize) {
        for (config, score) in [(8, 0.0), (9, 1.0)] {
            cells.extend((0..TASKS * repeats).map(|at| ((config, at % TASKS, at / TASKS), Some(score))));
        }
        let table = table(&cells, Usage::default);
        for bank in [bank, table.calibrate().unwrap().bank()] {
            let aiqs: Vec<_> = table.leaderboard(Some(&bank)).unwrap().iter().filter_map(|line| line.aiq).collect();
            for aiq in &aiqs {
                prop_assert!(aiq.theta.is_finite() && aiq.se <= 3.0 && aiq.sandwich_se.is_finite());
                prop_assert!(0.0 < aiq.low && aiq.low < aiq.score && aiq.score < aiq.high && aiq.high <= 100.0);
            }
            prop_assert!(aiqs[aiqs.len() - 2].theta < 0.0 && aiqs[aiqs.len() - 1].theta > 0.0);
        }
    }

    /// The objective is strictly concave, so these conditions single out its maximum.
    #[test]
    fn the_fit_is_the_constrained_maximum(cells in cells()) {
        let table = table(&cells, Usage::default);
        let fit = table.fit().unwrap();
        let theta: BTreeMap<_, _> = table.configs().iter().map(ToString::to_string).zip(fit.theta).collect();
        let tasks = table.tasks().iter().zip(fit.difficulty);
        let difficulty: BTreeMap<_, _> = tasks.filter_map(|(task, b)| Some((task.to_string(), b?))).collect();
        let mut slopes: BTreeMap<_, _> = theta.iter().chain(&difficulty).map(|(name, x)| (name.clone(), -x / 9.0)).collect();
        for ((config, task, _), score) in cells {
            let config = format!("c{config}");
let task = format!("t{task}");
            let Some(score) = score else { continue };
            let residual = score - sigmoid(theta[&config] - difficulty[&task]);
            *slopes.get_mut(&config).unwrap() += residual;
            *slopes.get_mut(&task).unwrap() -= residual;
        }
        prop_assert!(difficulty.values().sum::<f64>().abs() < 1e-9);
        prop_assert!(theta.keys().all(|config| slopes[config].abs() < 1e-8));
        prop_assert!(difficulty.keys().all(|task| (slopes[task] - slopes["t0"]).abs() < 1e-8));
    }

    #[test]
    fn a_comparison_is_antisymmetric_and_its_interval_agrees_with_its_test(cells in cells()) {
        let table = table(&cells, Usage::default);
        let forth = table.compare("c0", "c1").unwrap();
let back = table.compare("c1", "c0").unwrap();
        prop_assert!((forth.low + back.high).abs() < 1e-9 && (forth.p - back.p).abs() < 1e-9);
        prop_assert_eq!(forth.p < 0.05, forth.low > 0.0 || forth.high < 0.0);
        prop_assert!(forth.over_tasks.is_none_or(|wide| wide.low <= forth.low && wide.high >= forth.high));
    }

    #[test]
    fn no_text_makes_the_reader_panic(body in "[a1,;\t\"\r\n.#% é{}:-]{0,60}", json: bool) {
        let start = if json { "{\"config\":\"a\",\"task\":\"t\",\"score\":1}\n" } else { "config,task,score,slot,wall_ms\n" };
        if let Err(error) = crate::read(format!("{start}{body}")) {
            prop_assert!(error.to_string().contains("r.csv"));
        }
    }
}
