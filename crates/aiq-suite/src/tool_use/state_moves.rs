//! State surgery after a renumbering: aligning two correlated sparse graphs.
//!
//! The live and the configured peerings are random graphs that share a planted part, and no name or order
//! hints at the renumbering. Stacks grow, have fewer types and share less.

use std::collections::BTreeSet;

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "state-moves", title: "Move state so that a plan cuts few peerings", build };

const TYPES: [&str; 8] = ["vpc", "subnet", "gateway", "router", "endpoint", "firewall", "tunnel", "balancer"];
const PEERINGS_PER_RESOURCE: usize = 3;

type Peering = (usize, usize);

fn build(task: &mut Task, random: &Random, level: Level) {
    // Types, resources of each type, and the percentage of peerings that the change keeps.
    let stacks = [
        ("sandbox", 1, level.pick([(6, 3, 100), (6, 5, 95), (6, 12, 90), (5, 30, 86), (4, 60, 80)])),
        ("staging", 1, level.pick([(6, 4, 100), (6, 10, 92), (4, 50, 84), (4, 80, 78), (3, 130, 74)])),
        ("internal", 2, level.pick([(6, 5, 96), (5, 24, 90), (3, 120, 77), (3, 150, 72), (2, 250, 70)])),
        ("regional", 2, level.pick([(6, 6, 94), (4, 50, 86), (2, 240, 72), (2, 280, 68), (2, 320, 65)])),
        ("global", 2, level.pick([(6, 8, 92), (3, 100, 82), (2, 320, 65), (2, 360, 62), (2, 420, 60)])),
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

fn stack(random: &Random, name: &'static str, weight: u32, shape: (usize, usize, usize)) -> Part {
    let (type_count, each, kept_percent) = shape;
    let (types, size) = (random.sample(&TYPES, type_count), type_count * each);
    let addresses: Vec<_> = (0..size).map(|at| format!("{}[{}]", types[at / each], at % each)).collect();
    let renumbered: Vec<_> =
        (0..type_count).flat_map(|kind| random.shuffled(kind * each..(kind + 1) * each)).collect();

    let count = size * PEERINGS_PER_RESOURCE;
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
