//! `calibrate`, `score`, `compare` and `drift`.

mod decisions;
mod files;
mod gates;
mod other_tools;
mod runs;

use serde_json::Value;

/// One field of each item in a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
