//! State surgery after a renumbering: aligning two correlated sparse graphs.
//!
//! The live and the configured peerings are random graphs that share a planted part, and no name or order
//! hints at the renumbering. Stacks grow, have fewer types and share less. With one type and under about 58%
//! shared, neighbourhoods no longer tell which resources match. Such stacks are denser, so that an unrelated
//! renumbering keeps too few peerings for either budget.

use std::collections::BTreeSet;

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "state-moves", title: "Move state so that a plan cuts few peerings", build };

const TYPES: [&str; 8] = ["vpc", "subnet", "gateway", "router", "endpoint", "firewall", "tunnel", "balancer"];

type Peering = (usize, usize);
/// Types, resources of each type, peerings per resource, and the percentage of them that the change keeps.
type Shape = (usize, usize, usize, usize);

fn build(task: &mut Task, random: &Random, level: Level) {
    let sandbox = [(6, 3, 3, 100), (6, 12, 3, 90), (5, 16, 3, 90), (5, 30, 3, 86), (4, 60, 3, 80)];
    let staging = [(6, 4, 3, 100), (4, 50, 3, 84), (3, 120, 3, 77), (2, 240, 3, 72), (2, 320, 3, 65)];
    let internal = [(6, 5, 3, 96), (3, 120, 3, 77), (2, 320, 3, 65), (2, 420, 3, 60), (1, 450, 4, 58)];
    let regional = [(6, 6, 3, 94), (2, 240, 3, 72), (1, 450, 4, 55), (1, 520, 5, 52), (1, 600, 5, 50)];
    let global = [(6, 8, 3, 92), (2, 320, 3, 65), (1, 560, 5, 50), (1, 620, 6, 47), (1, 700, 6, 45)];
    let stacks = [
        ("sandbox", 1, level.pick(sandbox)),
        ("staging", 1, level.pick(staging)),
        ("internal", 2, level.pick(internal)),
        ("regional", 2, level.pick(regional)),
        ("global", 2, level.pick(global)),
    ];
    task.prompt(template!("tool-use/state-moves/prompt.md"));
    task.file("tools/statectl.mjs", template!("tool-use/state-moves/statectl.mjs"));
    Budgeted {
        command: "node tools/statectl.mjs publish",
        answers: "moves/*.txt",
        engine: template!("tool-use/state-moves/engine.mjs"),
        parts: stacks.map(|(name, weight, shape)| stack(random, name, weight, shape)).into(),
    }
    .add_to(task, random, Some("stacks"));
}

fn stack(random: &Random, name: &'static str, weight: u32, shape: Shape) -> Part {
    let (type_count, each, density, kept_percent) = shape;
    let (types, size) = (random.sample(&TYPES, type_count), type_count * each);
    let addresses: Vec<_> = (0..size).map(|at| format!("{}[{}]", types[at / each], at % each)).collect();
    let renumbered: Vec<_> =
        (0..type_count).flat_map(|kind| random.shuffled(kind * each..(kind + 1) * each)).collect();

    let count = size * density;
    let dropped = count - count * kept_percent / 100;
    let peerings = distinct_peerings(random, size, count + dropped);
    let listing = |mut peerings: Vec<Peering>| {
        peerings.sort_unstable();
        let row = |&(one, other): &Peering| format!(r#"["{}","{}"]"#, addresses[one], addresses[other]);
        format!("[\n{}\n]", peerings.iter().map(row).collect::<Vec<_>>().join(",\n"))
    };
    let configured =
        peerings[dropped..].iter().map(|&(one, other)| ordered(renumbered[one], renumbered[other]));
    let resources: Value = types.iter().map(|&kind| (kind, each)).collect();
    Part {
        name,
        tiers: vec![("tolerable", dropped + count / 12, weight), ("intended", dropped, weight)],
        members: vec![
            ("resources", resources.to_string()),
            ("maxMoves", (size * 3 / 2).to_string()),
            ("live", listing(peerings[..count].to_vec())),
            ("configured", listing(configured.collect())),
        ],
        gold: script(&addresses, &renumbered, 0..size),
        alternate: script(&addresses, &renumbered, (0..size).rev()),
    }
}

fn ordered(one: usize, other: usize) -> Peering {
    (one.min(other), one.max(other))
}

fn distinct_peerings(random: &Random, size: usize, count: usize) -> Vec<Peering> {
    let mut seen = BTreeSet::new();
    let draws = std::iter::repeat_with(|| ordered(random.range(0..size), random.range(0..size)));
    let distinct = draws.filter(|&(one, other)| one != other && seen.insert((one, other)));
    random.shuffled(distinct.take(count))
}

/// Opens each cycle of the renumbering at its first member in `order`.
fn script(addresses: &[String], renumbered: &[usize], order: impl Iterator<Item = usize>) -> String {
    let mut source = vec![0; renumbered.len()];
    for (old, &new) in renumbered.iter().enumerate() {
        source[new] = old;
    }
    let mut moves = Vec::new();
    for first in order {
        if source[first] == first {
            continue;
        }
        moves.push(format!("mv {} spare", addresses[first]));
        let mut vacant = first;
        loop {
            let from = std::mem::replace(&mut source[vacant], vacant);
            if from == first {
                break;
            }
            moves.push(format!("mv {} {}", addresses[from], addresses[vacant]));
            vacant = from;
        }
        moves.push(format!("mv spare {}", addresses[vacant]));
    }
    lines(moves)
}
