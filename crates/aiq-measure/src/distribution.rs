//! Tail probabilities and quantiles. The series are 26.4.4, 26.4.5, 26.7.3 and 26.7.4 of Abramowitz and Stegun.

use std::f64::consts::SQRT_2;

/// The error rate of every test and interval, two-sided.
pub const ALPHA: f64 = 0.05;
/// The normal quantile that leaves [`ALPHA`] in the two tails.
pub const Z: f64 = 1.959964;

pub fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// The chance that a standard normal lies further from zero than `z`.
pub fn normal_tails(z: f64) -> f64 {
    libm::erfc(z.abs() / SQRT_2)
}

/// Where a decreasing function crosses zero between `low` and `high`.
pub fn crossing(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..64 {
        let middle = (low + high) / 2.0;
        if function(middle) > 0.0 { low = middle } else { high = middle }
    }
    (low + high) / 2.0
}

/// The Wilson 95% interval of a share.
pub fn wilson(passed: u64, n: u64) -> Option<[f64; 2]> {
    let (k, total) = (passed as f64, n as f64);
    let half = Z * (k * (total - k) / total + Z * Z / 4.0).sqrt();
    let end = |side: f64| (k + Z * Z / 2.0 + side * half) / (total + Z * Z);
    (n > 0).then(|| [if passed == 0 { 0.0 } else { end(-1.0) }, if passed == n { 1.0 } else { end(1.0) }])
}
