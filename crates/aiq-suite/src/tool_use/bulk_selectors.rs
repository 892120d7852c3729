//! Reaching a target state in few bulk commands: the shortest decision list.
//!
//! The targets are the result of a planted script. Its commands overlap, so the broad early ones show only
//! in fragments, and a greedy search spends commands on groups of hosts that agree by chance.

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "bulk-selectors", title: "Retune a fleet in few bulk commands", build };

const VALUES: usize = 4;
const LABELS: [(&str, [&str; VALUES]); 12] = [
    ("zone", ["a", "b", "c", "d"]),
    ("cpu", ["x1", "x2", "arm", "risc"]),
    ("disk", ["hdd", "ssd", "nvme", "none"]),
    ("ring", ["r0", "r1", "r2", "r3"]),
    ("nic", ["1g", "10g", "25g", "40g"]),
    ("kernel", ["k4", "k5", "k6", "rt"]),
    ("size", ["s", "m", "l", "xl"]),
    ("role", ["web", "db", "job", "log"]),
    ("feed", ["f1", "f2", "f3", "f4"]),
    ("gen", ["g7", "g8", "g9", "g10"]),
    ("virt", ["bare", "kvm", "xen", "lxc"]),
    ("lease", ["own", "spot", "year", "day"]),
];
const PROFILES: [&str; 4] = ["stock", "turbo", "quiet", "eco"];

struct Change {
    profile: &'static str,
    /// A label, and a bit for each value that matches.
    terms: Vec<(usize, u8)>,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // Labels, hosts and planted commands.
    let fleets = [
        ("lab", level.pick([(3, 30, 2), (5, 120, 5), (8, 300, 12), (10, 300, 18), (12, 400, 24)])),
        ("batch", level.pick([(3, 40, 3), (6, 200, 8), (10, 500, 24), (12, 500, 30), (12, 600, 36)])),
        ("serving", level.pick([(4, 50, 3), (8, 300, 12), (12, 700, 36), (12, 800, 44), (12, 900, 52)])),
        ("storage", level.pick([(4, 60, 4), (8, 500, 18), (12, 900, 52), (12, 1100, 64), (12, 1300, 80)])),
    ];
    task.prompt(template!("tool-use/bulk-selectors/prompt.md"));
    task.file("tools/fleet.mjs", template!("tool-use/bulk-selectors/fleet.mjs"));
    Budgeted {
        command: "node tools/fleet.mjs publish",
        answers: "changes/*.txt",
        engine: template!("tool-use/bulk-selectors/engine.mjs"),
        parts: fleets.map(|(name, shape)| fleet(random, name, shape)).into(),
    }
    .add_to(task, random, Some("fleets"));
}

fn fleet(random: &Random, name: &'static str, (width, hosts, count): (usize, usize, usize)) -> Part {
    let labels = &LABELS[..width];
    let changes: Vec<_> = (0..count).map(|index| Change::draw(random, width, index, count)).collect();
    let host = |number: usize| {
        let values: Vec<_> = labels.iter().map(|_| random.range(0..VALUES)).collect();
        let target = match changes.iter().rfind(|change| change.selects(&values)) {
            Some(change) => change.profile,
            None if random.chance(20) => "frozen",
            None => PROFILES[0],
        };
        let cells: Vec<_> = labels.iter().zip(&values).map(|((_, names), &value)| names[value]).collect();
        format!(r#"["h{number:04}","{target}","{}"]"#, cells.join(r#"",""#))
    };
    let rows: Vec<_> = (1..=hosts).map(host).collect();
    let columns: Value = ["id", "target"].into_iter().chain(labels.iter().map(|&(label, _)| label)).collect();
    let known: Value = labels.iter().map(|&(label, values)| (label, json!(values))).collect();
    Part {
        name,
        tiers: vec![("loose", count * 3, 1), ("lean", count + count.div_ceil(4), 1), ("strict", count, 2)],
        members: vec![
            ("profiles", json!(PROFILES).to_string()),
            ("labels", known.to_string()),
            ("columns", columns.to_string()),
            ("hosts", format!("[\n{}\n]", rows.join(",\n"))),
        ],
        gold: lines(changes.iter().map(|change| change.command("=", 0))),
        alternate: lines(changes.iter().map(|change| change.command("!=", u8::MAX))),
    }
}

impl Change {
    /// Broad commands come first, and narrow exceptions last.
    fn draw(random: &Random, width: usize, index: usize, count: usize) -> Self {
        let sizes = [[2, 2, 2], [2, 2, 1], [2, 1, 1]][index * 3 / count];
        let mask = |size| random.sample(&[1, 2, 4, 8], size).into_iter().sum();
        let mut terms: Vec<_> = random.shuffled(0..width).into_iter().zip(sizes.map(mask)).collect();
        terms.truncate(width - 1);
        Self { profile: random.pick(&PROFILES[usize::from(index * 3 < count)..]), terms }
    }

    fn selects(&self, host: &[usize]) -> bool {
        self.terms.iter().all(|&(label, mask)| (mask >> host[label]) & 1 == 1)
    }

    fn command(&self, operator: &str, inversion: u8) -> String {
        let term = |&(label, mask): &(usize, u8)| {
            let (name, values) = LABELS[label];
            let listed = (0..VALUES).filter(|value| ((mask ^ inversion) >> value) & 1 == 1);
            format!("{name}{operator}{}", listed.map(|value| values[value]).collect::<Vec<_>>().join(","))
        };
        format!("set {} where {}", self.profile, self.terms.iter().map(term).collect::<Vec<_>>().join(" "))
    }
}
