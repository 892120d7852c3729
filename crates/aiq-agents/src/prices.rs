use std::collections::BTreeMap;

use aiq_evidence::json::MAX_INTEGER;
use aiq_evidence::{Cost, Fixed, LongContext, Price, Prices, SpeedMode, Tokens};
use serde::Deserialize;

/// One model's prices as people write them: US dollars per million tokens.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rates {
    pub date: Option<String>,
    pub input: f64,
    /// Left out, this and `cache_write_input` cost the same as `input`.
    pub cached_input: Option<f64>,
    pub cache_write_input: Option<f64>,
    pub output: f64,
    pub long_context: Option<LongContext>,
}

impl Rates {
    pub fn price(&self) -> Result<Price, String> {
        let micro = |dollars: f64| match (0.0..=1e6).contains(&dollars) {
            true => Ok((dollars * 1e6).round() as u64),
            false => Err(format!("{dollars} is not a price in dollars per million tokens")),
        };
        Ok(Price {
            date: self.date.clone(),
            input: micro(self.input)?,
            cached_input: micro(self.cached_input.unwrap_or(self.input))?,
            cache_write_input: micro(self.cache_write_input.unwrap_or(self.input))?,
            output: micro(self.output)?,
            long_context: self.long_context,
        })
    }
}

/// The built-in table.
pub fn prices() -> Prices {
    let table: BTreeMap<String, Rates> =
        toml::from_str(include_str!("../data/prices.toml")).expect("a test loads the prices");
    table.into_iter().map(|(model, rates)| (model, rates.price().expect("a test loads the prices"))).collect()
}

/// An estimate of the subscription credits that a short request uses. `None` for a model that has no rate.
pub fn credits(model: &str, mode: SpeedMode, tokens: Tokens) -> Option<Fixed> {
    #[derive(Deserialize)]
    struct Credits {
        fast_multiple: f64,
        models: BTreeMap<String, Rates>,
    }
    let table: Credits = toml::from_str(include_str!("../data/credits.toml")).expect("a test loads them");
    let billionths = charge(&table.models.get(model)?.price().ok()?, tokens, None) as f64;
    let multiple = if mode == SpeedMode::Fast { table.fast_multiple } else { 1.0 };
    Some(Fixed((billionths * multiple).min(MAX_INTEGER as f64).round() as i64))
}

/// The cost of one request.
pub fn of_request(price: &Price, tokens: Tokens) -> Cost {
    let nano_usd = charge(price, tokens, price.long_context.filter(|long| tokens.input > long.above_tokens));
    Cost { low_nano_usd: nano_usd, high_nano_usd: nano_usd }
}

/// The cost of any number of requests: from none of them being long to all of them.
pub fn of_total(price: &Price, tokens: Tokens) -> Cost {
    let (short, long) = (charge(price, tokens, None), of_request(price, tokens).high_nano_usd);
    Cost { low_nano_usd: short.min(long), high_nano_usd: short.max(long) }
}

fn charge(price: &Price, tokens: Tokens, long: Option<LongContext>) -> u64 {
    let cached = tokens.cached_input.unwrap_or(0).min(tokens.input);
    let written = tokens.cache_write_input.unwrap_or(0).min(tokens.input - cached);
    let (input_percent, output_percent) =
        long.map_or((100, 100), |long| (long.input_percent, long.output_percent));
    let parts = [
        [tokens.input - cached - written, price.input, input_percent],
        [cached, price.cached_input, input_percent],
        [written, price.cache_write_input, input_percent],
        [tokens.output, price.output, output_percent],
    ];
    let product = |factors: [u64; 3]| factors.map(u128::from).into_iter().fold(1, u128::saturating_mul);
    // A price is in 10^-12 dollars a token, and a percentage adds two places.
    let nano_usd = parts.map(product).into_iter().fold(50_000, u128::saturating_add) / 100_000;
    nano_usd.min(MAX_INTEGER.into()) as u64
}
