//! Properties and known answers of the statistics.

mod calibration;
#[path = "../../examples/common/mod.rs"]
mod common;
mod comparison;
mod drift;
mod properties;
mod reading;
mod recommendation;
mod scoring;

use std::path::Path;

use aiq_measure::{Table, results};

fn read(text: impl AsRef<[u8]>) -> miette::Result<Table> {
    Ok(results::read(Path::new("r.csv"), text.as_ref())?.table)
}

/// One row of scores for each configuration, on the tasks `t00`, `t01`, …
fn matrix(rows: &[(&str, &[f64])]) -> Table {
    let lines = rows.iter().flat_map(|(config, scores)| {
        scores.iter().enumerate().map(move |(task, score)| format!("{config},t{task:02},{score}\n"))
    });
    read(format!("config,task,score\n{}", lines.collect::<String>())).unwrap()
}

#[track_caller]
fn near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}
