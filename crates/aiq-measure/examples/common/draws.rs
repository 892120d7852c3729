//! Random numbers beyond the uniform.

use std::f64::consts::TAU;

use aiq_measure::Random;

pub fn normal(random: &mut Random) -> f64 {
    (-2.0 * libm::log(random.uniform())).sqrt() * libm::cos(TAU * random.uniform())
}
