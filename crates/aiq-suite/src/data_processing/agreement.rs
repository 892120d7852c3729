//! Checks that a mapping in `out/NAME.json` agrees with the truth on a share of its keys.

use std::collections::BTreeMap;

use crate::kit::*;

pub type Mapping = BTreeMap<String, String>;

/// Adds the driver, which prints each named mapping as a list of `key=value`.
pub fn driver(task: &mut Task, names: &[&str]) -> Check {
    task.hidden("names.json", json!(names));
    task.driver(template!("data-processing/shared/agreement.mjs"))
}

/// A schema counts the right pairs, so that the truth stays in `expected/`.
pub fn at_least(driver: &Check, name: &str, truth: &Mapping, percent: usize) -> Check {
    let pairs: Vec<_> = truth.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let needed = (pairs.len() * percent).div_ceil(100);
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "array",
        "contains": { "enum": pairs },
        "minContains": needed,
    });
    driver.clone().pointer(&format!("/{name}")).schema(schema.to_string())
}

/// The truth with only its first `percent` of values right.
pub fn spoiled(truth: &Mapping, percent: usize) -> Value {
    let right = (truth.len() * percent).div_ceil(100);
    let pair = |(at, (key, value)): (usize, (&String, &String))| {
        (key.clone(), json!(if at < right { value } else { "?" }))
    };
    truth.iter().enumerate().map(pair).collect()
}

/// The truth, with each value hedged by a second guess.
pub fn hedged(truth: &Mapping) -> Value {
    truth.iter().map(|(key, value)| (key.clone(), json!([value, key]))).collect()
}
