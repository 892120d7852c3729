//! Vector bin packing with anti-affinity, cut from hosts that are each nearly full.
//!
//! Every host keeps its own random headroom in every resource, so no exact sum marks a planted host.

use super::frame::{Frame, Problem, Simulator, rungs};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "fleet-packing", title: "Consolidate instances onto few hosts", build };

const RESOURCES: [&str; 4] = ["cpu", "memory", "disk", "network"];

/// Hosts, and the most headroom that a host keeps in a resource, in thousandths.
type Rung = (usize, usize);

const LADDER: [Rung; 8] = [(3, 300), (5, 200), (12, 100), (30, 70), (50, 50), (80, 36), (110, 30), (150, 24)];

fn build(task: &mut Task, random: &Random, level: Level) {
    let frame = Frame {
        folder: "regions",
        unit: "hosts",
        prompt: template!("planning-execution/fleet-packing/prompt.md"),
        readme: template!("planning-execution/fleet-packing/README.md"),
        simulate: template!("planning-execution/fleet-packing/simulate.mjs"),
        simulator: Simulator::Supplied,
    };
    let regions = rungs(["north", "east", "south", "west"], LADDER, level);
    frame.pose(task, regions.map(|(name, rung)| (name, region(random, rung))));
}

/// `count` positive shares that add up to at most `total`.
fn shares(random: &Random, total: usize, count: usize) -> Vec<usize> {
    let weights: Vec<usize> = (0..count).map(|_| random.range(100..=1000)).collect();
    let sum: usize = weights.iter().sum();
    weights.iter().map(|weight| total * weight / sum).collect()
}

fn region(random: &Random, (count, headroom): Rung) -> Problem {
    let capacity = RESOURCES.map(|_| random.range(8..=32) * 1000);
    let services = random.sample(&words::SERVICES, (8 + count / 2).min(words::SERVICES.len()));
    let mut instances = Vec::new();
    for host in 0..count {
        let tenants = random.sample(&services, random.range(4..=7));
        let needs = capacity
            .map(|whole| shares(random, whole - random.range(0..=whole * headroom / 1000), tenants.len()));
        for (place, service) in tenants.into_iter().enumerate() {
            instances.push((service, host, needs.each_ref().map(|shares| shares[place])));
        }
    }
    random.shuffle(&mut instances);
    instances.sort_by_key(|&(service, ..)| service);

    let (mut hosts, mut rows) = (vec![Vec::new(); count], Vec::new());
    for replicas in instances.chunk_by(|one, other| one.0 == other.0) {
        for (number, (service, host, needs)) in (1..).zip(replicas) {
            let id = format!("{service}-{number}");
            rows.push(json!({ "id": id, "service": service, "needs": needs }));
            hosts[*host].push(id);
        }
    }
    let fair = count + 1 + count.div_ceil(6);
    Problem {
        targets: vec![("fair", fair, 1), ("good", count + 1 + count / 25, 1), ("best", count, 2)],
        members: vec![
            ("resources", json!(RESOURCES).to_string()),
            ("capacity", json!(capacity).to_string()),
            ("instances", json_list(&rows)),
        ],
        gold: json!(hosts),
        alternate: hosts.into_iter().rev().map(|host| json!(random.shuffled(host))).collect(),
    }
}
