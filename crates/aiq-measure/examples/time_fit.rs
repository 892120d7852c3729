//! Times reading a results file, fitting it, and the rest of `aiq calibrate`, for `scripts/bench-fit`.
//! Prints CPU seconds and the difficulties as JSON.

use std::path::PathBuf;

use aiq_measure::results;
use miette::{Result, miette};
use rustix::time::{ClockId, clock_gettime};

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let now = || {
        let time = clock_gettime(ClockId::ProcessCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let start = now();
    Ok((work()?, now() - start))
}

fn main() -> Result<()> {
    let file = PathBuf::from(std::env::args_os().nth(1).ok_or_else(|| miette!("name a results file"))?);
    let (table, read) = timed(|| Ok(results::read_file(&file)?.table))?;
    let (fitted, fit) = timed(|| table.fit())?;
    let (_, report) = timed(|| table.leaderboard(Some(&table.calibrate()?.bank())))?;
    println!(
        "{}",
        serde_json::json!({"read": read, "fit": fit, "report": report, "difficulty": fitted.difficulty})
    );
    Ok(())
}
