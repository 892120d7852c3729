use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A task score: an exact fraction from 0 to 1, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "(u64, u64)", into = "(u64, u64)")]
pub struct Fraction {
    numerator: u64,
    denominator: u64,
}

impl Fraction {
    pub const ZERO: Self = Self { numerator: 0, denominator: 1 };
    pub const ONE: Self = Self { numerator: 1, denominator: 1 };

    /// `None` unless the fraction lies from 0 to 1.
    pub fn new(numerator: u64, denominator: u64) -> Option<Self> {
        if denominator == 0 || numerator > denominator {
            return None;
        }
        let mut divisor = denominator;
        let mut rest = numerator;
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Some(Self { numerator: numerator / divisor, denominator: denominator / divisor })
    }

    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}

impl TryFrom<(u64, u64)> for Fraction {
    type Error = String;

    fn try_from((numerator, denominator): (u64, u64)) -> Result<Self, String> {
        Self::new(numerator, denominator)
            .ok_or_else(|| format!("the score {numerator}/{denominator} does not lie from 0 to 1"))
    }
}

impl From<Fraction> for (u64, u64) {
    fn from(fraction: Fraction) -> Self {
        (fraction.numerator, fraction.denominator)
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.denominator {
            1 => write!(f, "{}", self.numerator),
            // A share in millionths means more as a decimal.
            denominator if denominator > 1000 => write!(f, "{}", (self.to_f64() * 1e4).floor() / 1e4),
            denominator => write!(f, "{}/{denominator}", self.numerator),
        }
    }
}
