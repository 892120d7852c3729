//! The limits that give a stated rate of false alarms.

use crate::distribution::{crossing, normal_tails};

/// What a slot must exceed, in standard deviations, to add to each sum. The first finds steps, and the second slides.
pub const ALLOWANCES: [f64; 2] = [0.7, 0.2];
/// The share of the false alarms that each sum may raise alone. They often raise the same ones.
const SHARES: [f64; 2] = [0.82, 0.09];
const JUMP_SHARE: f64 = 0.01;
/// The first slots of a baseline are tested about once, where the newest are tested at every slot.
const FIRST_SLOTS_SHARE: f64 = 0.4;
/// Siegmund's 1.166, raised because a variance that includes the slot under test damps large deviations.
const OVERSHOOT: f64 = 1.32;

/// In standard deviations.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub sums: [f64; 2],
    pub jump: f64,
    pub first_slots: f64,
}

impl Limits {
    /// One false alarm in a direction for each `slots` slots.
    pub fn new(slots: f64) -> Self {
        Self {
            sums: [0, 1].map(|sum| threshold(ALLOWANCES[sum], slots / SHARES[sum])),
            jump: crossing(0.0, 40.0, |z| normal_tails(z) / 2.0 - JUMP_SHARE / slots),
            first_slots: crossing(0.0, 40.0, |z| normal_tails(z) / 2.0 - FIRST_SLOTS_SHARE / slots),
        }
    }
}

/// Inverts Siegmund's run length, (e^(2kb) − 2kb − 1)/2k² with b = h + 1.166.
fn threshold(allowance: f64, slots: f64) -> f64 {
    let run_length = |h: f64| {
        let exponent = 2.0 * allowance * (h + OVERSHOOT);
        (libm::expm1(exponent) - exponent) / (2.0 * allowance * allowance)
    };
    crossing(0.0, 200.0, |h| slots - run_length(h))
}
