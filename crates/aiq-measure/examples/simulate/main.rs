//! Measures every error rate that `docs/method.md` states, and fails if one misses its target.
//!
//!     cargo run --release -p aiq-measure --example simulate [DATA [PART...]]
//!
//! DATA is a folder that holds `swebench_verified.csv` and `terminalbench2_repeats.csv`. Without it, adaptive runs and
//! recommendations are not measured. Each PART is the name of one of the modules below.

mod adaptive;
mod choosing;
#[path = "../common/mod.rs"]
mod common;
mod drift;
mod gates;
mod intervals;
mod power;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use miette::{Result, ensure};

/// The size of the default matrix.
const CONFIGS: usize = 17;
const TASKS: usize = 72;

#[derive(Default)]
struct Figures {
    missed: usize,
}

impl Figures {
    fn show(&self, label: &str, value: f64) {
        println!("  {label:<72} {value:>7.3}");
    }

    fn check(&mut self, label: &str, value: f64, target: RangeInclusive<f64>) {
        let met = target.contains(&value);
        self.missed += usize::from(!met);
        let verdict = if met { "met" } else { "MISSED" };
        println!("  {label:<72} {value:>7.3}  {verdict}: {} to {}", target.start(), target.end());
    }
}

fn percent(count: usize, trials: usize) -> f64 {
    100.0 * count as f64 / trials as f64
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result<()> {
    let mut figures = Figures::default();
    let data = std::env::args_os().nth(1).map(PathBuf::from);
    let parts: Vec<_> = std::env::args_os().skip(2).collect();
    for part in ["intervals", "power", "drift", "gates", "adaptive", "choosing"] {
        match (part, &data) {
            _ if !parts.is_empty() && parts.iter().all(|wanted| wanted != part) => {}
            ("intervals", _) => intervals::measure(&mut figures)?,
            ("power", _) => power::measure(&mut figures)?,
            ("drift", _) => drift::measure(&mut figures)?,
            ("gates", _) => gates::measure(&mut figures)?,
            ("adaptive", Some(data)) => adaptive::measure(&mut figures, &data.join("swebench_verified.csv"))?,
            (_, Some(data)) => choosing::measure(&mut figures, data)?,
            (_, None) => println!("{part}: not measured, as no data folder was given"),
        }
    }
    ensure!(figures.missed == 0, "{} figures missed their targets", figures.missed);
    Ok(())
}
