//! Reboot waves that never hold two replicas of a shard: graph colouring around a quietly planted answer.
//!
//! Shards are uniform among those that the planted waves allow, so no host's degree tells its wave.
//! With `k` waves, local statistics reveal them from about `(k - 1)² / 2` shards on a host. The large clusters
//! of ten waves or more stay far below that, yet are too dense to have so few waves by chance.

use super::frame::{Frame, Problem, Simulator};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "patch-waves", title: "Reboot storage clusters in few waves", build };

const REPLICAS: usize = 3;

/// Hosts, shards on a host, and the waves of the three targets.
type Rung = (usize, usize, [usize; 3]);

/// Each level's clusters.
#[rustfmt::skip]
const LEVELS: [[Rung; 4]; 5] = [
    [(20, 2, [7, 6, 5]), (40, 4, [8, 6, 5]), (120, 10, [10, 8, 6]), (240, 17, [13, 10, 8])],
    [(120, 10, [10, 8, 6]), (240, 17, [13, 10, 8]), (800, 26, [17, 13, 8]), (400, 29, [18, 13, 10])],
    [(240, 17, [13, 10, 8]), (900, 27, [18, 14, 11]), (1000, 32, [21, 13, 12]), (1000, 36, [22, 14, 13])],
    [(900, 27, [18, 14, 11]), (1000, 32, [21, 13, 12]), (1000, 36, [22, 14, 13]), (1100, 40, [24, 15, 14])],
    [(1000, 32, [21, 13, 12]), (1000, 36, [22, 14, 13]), (1100, 40, [24, 15, 14]), (1200, 44, [26, 16, 15])],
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
    let clusters = ["queue", "metrics", "blobs", "search"].into_iter().zip(level.pick(LEVELS));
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
