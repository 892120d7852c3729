//! Names to draw from. Each is one lower-case word, so it serves as an identifier and as a path.

use super::Random;

#[rustfmt::skip]
pub const SERVICES: [&str; 48] = [
    "accounts", "alerts", "archive", "audit", "auth", "billing", "booking", "cart",
    "catalog", "checkout", "comments", "coupons", "delivery", "dispatch", "email", "exports",
    "feeds", "fraud", "gateway", "geocoder", "identity", "imports", "indexer", "inventory",
    "invoices", "ledger", "loyalty", "media", "metering", "notifier", "orders", "payments",
    "payouts", "pricing", "profiles", "quotes", "ratings", "refunds", "reports", "returns",
    "routing", "scheduler", "search", "sessions", "shipping", "taxes", "uploads", "webhooks",
];

#[rustfmt::skip]
pub const TEAMS: [&str; 24] = [
    "analytics", "commerce", "compliance", "data", "edge", "finance", "fulfilment", "growth",
    "infra", "insights", "logistics", "mobile", "network", "partners", "platform", "release",
    "risk", "security", "storage", "storefront", "support", "tooling", "trust", "web",
];

#[rustfmt::skip]
pub const PLACES: [&str; 40] = [
    "accra", "athens", "auckland", "bergen", "bogota", "cairo", "cork", "dakar",
    "denver", "dublin", "geneva", "hanoi", "helsinki", "jakarta", "krakow", "kyoto",
    "lagos", "leeds", "lima", "lisbon", "lyon", "madrid", "manila", "mumbai",
    "nairobi", "osaka", "oslo", "perth", "porto", "prague", "quito", "riga",
    "seoul", "tallinn", "toronto", "turin", "utrecht", "vienna", "warsaw", "zagreb",
];

#[rustfmt::skip]
pub const PRODUCTS: [&str; 40] = [
    "adapter", "anvil", "basket", "battery", "bearing", "blanket", "bracket", "bucket",
    "cable", "candle", "chisel", "clamp", "compass", "crate", "drill", "easel",
    "filter", "funnel", "gasket", "hammer", "helmet", "hinge", "kettle", "ladder",
    "lantern", "magnet", "mallet", "nozzle", "padlock", "pulley", "pump", "router",
    "sensor", "shovel", "spanner", "stool", "swivel", "tripod", "valve", "winch",
];

/// `count` different names such as `billing-oslo`, for when one list is too short.
pub fn pairs(random: &Random, first: &[&str], second: &[&str], count: usize) -> Vec<String> {
    assert!(count <= first.len() * second.len(), "the lists make fewer than {count} pairs");
    let places = random.shuffled(0..first.len() * second.len()).into_iter().take(count);
    places.map(|at| format!("{}-{}", first[at / second.len()], second[at % second.len()])).collect()
}

/// `billing-oslo` as `BillingOslo`.
pub fn pascal(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(['-', '_', ' ']).map(capitalised).collect()
}

/// `billing-oslo` as `billingOslo`.
pub fn camel(name: &str) -> String {
    let (first, rest) = name.split_once(['-', '_', ' ']).unwrap_or((name, ""));
    format!("{first}{}", pascal(rest))
}
