use std::ops::Add;

use aiq_evidence::{Cell, Cost, Tokens};
use schemars::JsonSchema;
use serde::Serialize;

/// What one cell took. It never changes a score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub wall_ms: Option<u64>,
    /// A results file can give this without the other counts.
    pub output_tokens: Option<u64>,
    pub tokens: Option<Tokens>,
    pub cost: Option<Cost>,
}

impl Usage {
    pub fn of(cell: &Cell) -> Self {
        let tokens = cell.tokens();
        Self { wall_ms: cell.wall_ms(), output_tokens: tokens.map(|t| t.output), tokens, cost: cell.cost() }
    }

    /// Sums over the cells that report each figure. Cost is unknown if any reported tokens have no price.
    pub(crate) fn total(cells: impl Iterator<Item = Self> + Clone) -> Self {
        let priced = cells.clone().filter(|cell| cell.output_tokens.is_some() || cell.cost.is_some());
        Self {
            wall_ms: cells.clone().filter_map(|cell| cell.wall_ms).reduce(u64::saturating_add),
            output_tokens: cells.clone().filter_map(|cell| cell.output_tokens).reduce(u64::saturating_add),
            tokens: cells.filter_map(|cell| cell.tokens).reduce(Add::add),
            cost: priced.map(|cell| cell.cost).reduce(|a, b| Some(a? + b?)).flatten(),
        }
    }
}

/// Time, tokens and cost as reports give them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Spending {
    /// Agent time.
    pub wall_ms: Option<u64>,
    pub tokens: Option<Tokens>,
    pub output_tokens: Option<u64>,
    /// An estimate at API prices; null where it is unknown or only a range is known.
    pub cost_usd: Option<f64>,
    /// The ends are equal where `cost_usd` is known.
    pub cost_range_usd: Option<[f64; 2]>,
}

impl From<Usage> for Spending {
    fn from(usage: Usage) -> Self {
        Self {
            wall_ms: usage.wall_ms,
            tokens: usage.tokens,
            output_tokens: usage.output_tokens,
            cost_usd: usage.cost.and_then(Cost::usd),
            cost_range_usd: usage.cost.map(|cost| [cost.low_usd(), cost.high_usd()]),
        }
    }
}
