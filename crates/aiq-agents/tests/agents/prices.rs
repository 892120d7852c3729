use aiq_agents::Rates;
use aiq_evidence::json::MAX_INTEGER;
use aiq_evidence::{AgentKind, Effort};
use serde_json::{Value, json};

use crate::{Output, lines};

fn requests(usages: &[Value]) -> Effort {
    let events = usages.iter().cloned().map(|mut usage| {
        usage["type"] = "usage".into();
        usage
    });
    Output::new(AgentKind::Command, "", 0).with_log(lines(events)).read().effort
}

fn usd(usages: &[Value]) -> Option<f64> {
    requests(usages).cost?.usd()
}

#[test]
fn each_kind_of_token_has_its_price() {
    let usage = json!({"input": 3000, "cached_input": 1200, "cache_write_input": 300, "output": 150, "reasoning": 60});
    // 1,500 at $5, 1,200 at $0.50, 300 at $6.25 and 150 at $30 a million.
    assert_eq!(usd(&[usage]), Some(0.014475));
}

#[test]
fn only_a_request_above_the_threshold_costs_more() {
    let usage = |input: u64| json!({"input": input, "output": 1000});
    assert_eq!(usd(&[usage(272_000), usage(272_000)]), Some(2.78));
    assert_eq!(usd(&[usage(272_001)]), Some(2.76501));
}

#[test]
fn a_large_total_without_its_requests_is_a_range() {
    let turn =
        json!({"type": "turn.completed", "usage": {"input_tokens": 1_000_000, "output_tokens": 100_000}});
    let cost = Output::new(AgentKind::Codex, lines([turn]), 0).read().effort.cost.unwrap();
    assert_eq!((cost.low_usd(), cost.high_usd()), (8.0, 14.5));
}

#[test]
fn one_model_without_a_price_makes_the_cost_unknown() {
    let effort =
        requests(&[json!({"input": 1, "output": 1, "model": "new"}), json!({"input": 1, "output": 1})]);
    assert_eq!((effort.cost, effort.tokens.unwrap().input), (None, 2));
}

#[test]
fn absurd_numbers_still_fit_a_signed_document() {
    let effort = requests(&[json!({"input": u64::MAX, "cached_input": u64::MAX, "output": u64::MAX})]);
    assert_eq!(
        (effort.tokens.unwrap().input, effort.cost.unwrap().high_nano_usd),
        (MAX_INTEGER, MAX_INTEGER)
    );
}

#[test]
fn rates_default_to_the_input_price_and_cannot_be_negative() {
    let price = |text| toml::from_str::<Rates>(text).unwrap().price();
    assert_eq!(price("input = 0.07\noutput = 2").unwrap().cached_input, 70_000);
    assert!(price("input = -1\noutput = 2").is_err() && price("input = nan\noutput = 2").is_err());
}
