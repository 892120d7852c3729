//! Reboot waves that never hold two replicas of a shard: graph colouring around a quietly planted answer.
//!
//! Shards are uniform among those that the planted waves allow, so no host's degree tells its wave.

use super::frame::{Frame, Problem, Simulator, rungs};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "patch-waves", title: "Reboot storage clusters in few waves", build };

const REPLICAS: usize = 3;

/// Hosts, shards on a host, and the waves of the three targets.
type Rung = (usize, usize, [usize; 3]);

const LADDER: [Rung; 8] = [
    (20, 2, [7, 6, 5]),
    (40, 4, [8, 6, 5]),
    (120, 10, [10, 8, 6]),
    (240, 17, [13, 10, 8]),
    (800, 26, [17, 13, 8]),
    (400, 29, [18, 13, 10]),
    (480, 30, [18, 14, 10]),
    (600, 42, [23, 18, 12]),
];

fn build(task: &mut Task, random: &Random, level: Level) {
    let frame = Frame {
        folder: "clusters",
        unit: "waves",
        prompt: template!("planning-execution/patch-waves/prompt.md"),
        readme: template!("planning-execution/patch-waves/README.md"),
        simulate: template!("planning-execution/patch-waves/simulate.mjs"),
        simulator: Simulator::Supplied,
    };
    let clusters = rungs(["queue", "metrics", "blobs", "search"], LADDER, level);
    frame.pose(task, clusters.map(|(name, rung)| (name, cluster(random, rung))));
}

fn cluster(random: &Random, (hosts, density, [fair, good, best]): Rung) -> Problem {
    let mut waves = vec![Vec::new(); best];
    for (place, host) in random.shuffled(0..hosts).into_iter().enumerate() {
        waves[place % best].push(host);
    }
    let shard = |_| {
        let mut chosen = Vec::new();
        while chosen.len() < REPLICAS {
            let wave = random.range(0..best);
            if !chosen.contains(&wave) {
                chosen.push(wave);
            }
        }
        format!("{:?}", chosen.iter().map(|&wave| random.pick(&waves[wave])).collect::<Vec<_>>())
    };
    let shards: Vec<_> = (0..hosts * density / REPLICAS).map(shard).collect();
    let backwards = waves.iter().rev().map(|wave| wave.iter().rev().copied().collect::<Value>());
    Problem {
        targets: vec![("fair", fair, 1), ("good", good, 1), ("best", best, 2)],
        members: vec![
            ("hosts", hosts.to_string()),
            ("mostDown", (hosts * 5 / 4).div_ceil(best).to_string()),
            ("shards", format!("[\n{}\n]", shards.join(",\n"))),
        ],
        alternate: backwards.collect(),
        gold: json!(waves),
    }
}
