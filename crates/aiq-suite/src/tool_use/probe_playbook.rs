//! Two-round fault isolation under a probe budget.
//!
//! Two of the passive probes split the links into equal groups, and each group has a planted batch that
//! gives every link a different outcome. A group is about as large as the catalogue could separate by chance,
//! so part of a planted batch looks like any other probes. The first round is capped because a wide one
//! leaves groups small enough for any search.

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "probe-playbook", title: "Isolate a failed link within a probe budget", build };

const OPENING: usize = 2;
const GROUPS: usize = 1 << OPENING;
const PASSIVE_DECOYS: usize = 2;

struct Site {
    links: Vec<String>,
    /// For each probe and link, `b'1'` if it crosses the link and otherwise `b'0'`.
    probes: Vec<Vec<u8>>,
    /// The number that each probe is published under.
    numbers: Vec<usize>,
    /// The size of a group's batch.
    width: usize,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // Links in a group, probes in a batch, and probes in the catalogue.
    let sizes = [
        ("edge", level.pick([(3, 2, 16), (44, 6, 120), (44, 6, 140), (46, 6, 200), (76, 7, 200)])),
        ("metro", level.pick([(6, 3, 20), (76, 7, 240), (80, 7, 280), (124, 8, 240), (194, 9, 300)])),
        ("core", level.pick([(7, 3, 24), (124, 8, 300), (300, 10, 320), (310, 10, 360), (440, 11, 340)])),
        (
            "backbone",
            level.pick([(13, 4, 30), (194, 9, 340), (440, 11, 340), (460, 11, 380), (640, 12, 340)]),
        ),
    ];
    task.prompt(template!("tool-use/probe-playbook/prompt.md"));
    task.file("tools/netprobe.mjs", template!("tool-use/probe-playbook/netprobe.mjs"));
    Budgeted {
        command: "node tools/netprobe.mjs publish",
        answers: "playbooks/*.json",
        engine: template!("tool-use/probe-playbook/engine.mjs"),
        parts: sizes.map(|(name, size)| Site::plant(random, size).part(name)).into(),
    }
    .add_to(task, random, Some("sites"));
}

fn coin_flips(random: &Random, count: usize) -> Vec<u8> {
    let mut digits = Vec::new();
    while digits.len() < count {
        digits.extend_from_slice(format!("{:064b}", random.range(0..=u64::MAX)).as_bytes());
    }
    digits.truncate(count);
    digits
}

impl Site {
    /// The opening comes first among the probes, then each group's batch, then the decoys.
    fn plant(random: &Random, (group_size, width, count): (usize, usize, usize)) -> Self {
        let size = group_size * GROUPS;
        let mut probes: Vec<_> = (0..count).map(|_| coin_flips(random, size)).collect();
        for (group, links) in random.shuffled(0..size).chunks(group_size).enumerate() {
            for (&link, code) in links.iter().zip(random.shuffled(0..1_usize << width)) {
                let opening = (0..OPENING).map(|bit| (bit, group >> bit));
                let batch = (0..width).map(|bit| (OPENING + group * width + bit, code >> bit));
                for (probe, bits) in opening.chain(batch) {
                    probes[probe][link] = b"01"[bits & 1];
                }
            }
        }
        let place = random.pick(&words::PLACES);
        let links = (1..=size).map(|link| format!("{place}-{link:04}")).collect();
        Self { links, probes, numbers: random.shuffled(1..=count), width }
    }

    fn probe_id(&self, probe: usize) -> String {
        format!("p{:03}", self.numbers[probe])
    }

    fn outcome(&self, batch: &[usize], link: usize) -> String {
        batch.iter().map(|&probe| if self.probes[probe][link] == b'1' { 'F' } else { 'P' }).collect()
    }

    /// Each round's probes are rotated by `turn` places.
    fn playbook(&self, turn: usize) -> String {
        let turned = |first: usize, count: usize| -> Vec<_> {
            (0..count).map(|place| first + (place + turn) % count).collect()
        };
        let round = |batch: &[usize], on: Value| {
            let run: Value = batch.iter().map(|&probe| self.probe_id(probe)).collect();
            json!({ "run": run, "on": on })
        };
        let opening = turned(0, OPENING);
        let branch = |group: usize| {
            let in_group =
                |&link: &usize| (0..OPENING).all(|bit| self.probes[bit][link] == b"01"[(group >> bit) & 1]);
            let links: Vec<_> = (0..self.links.len()).filter(in_group).collect();
            let batch = turned(OPENING + group * self.width, self.width);
            let on = links.iter().map(|&link| (self.outcome(&batch, link), self.links[link].as_str()));
            (self.outcome(&opening, links[0]), round(&batch, on.collect()))
        };
        format!("{}\n", round(&opening, (0..GROUPS).map(branch).collect()))
    }

    fn part(&self, name: &'static str) -> Part {
        let count = self.probes.len();
        let passive = (0..OPENING).chain(count - PASSIVE_DECOYS..count);
        let mut passive: Vec<_> = passive.map(|probe| self.probe_id(probe)).collect();
        passive.sort();
        let row = |probe: usize| {
            let crosses = String::from_utf8_lossy(&self.probes[probe]);
            format!(r#"{{"id":"{}","crosses":"{crosses}"}}"#, self.probe_id(probe))
        };
        let mut rows: Vec<_> = (0..count).map(row).collect();
        rows.sort();
        let best = OPENING + self.width;
        Part {
            name,
            tiers: vec![("loose", best + 2, 1), ("lean", best + 1, 1), ("strict", best, 3)],
            members: vec![
                ("passive", json!(passive).to_string()),
                ("links", json!(self.links).to_string()),
                ("probes", format!("[\n{}\n]", rows.join(",\n"))),
            ],
            gold: self.playbook(0),
            alternate: self.playbook(1),
        }
    }
}
