//! Reaching a target state in few bulk commands: the shortest decision list.
//!
//! The targets are the result of a planted script. Its commands overlap, so the broad early ones show only
//! in fragments, and a greedy search spends commands on groups of hosts that agree by chance.
//!
//! In an even script, every command decides about as many hosts as the largest group that agrees by chance.
//! None stands out and none is spare, and its selectors have too many terms to enumerate.

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "bulk-selectors", title: "Retune a fleet in few bulk commands", build };

const VALUES: usize = 4;
const LABELS: [(&str, [&str; VALUES]); 24] = [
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
    ("rack", ["top", "high", "mid", "low"]),
    ("ram", ["32g", "64g", "128g", "1t"]),
    ("fs", ["ext4", "xfs", "zfs", "ufs"]),
    ("boot", ["bios", "uefi", "pxe", "san"]),
    ("cooling", ["air", "door", "loop", "bath"]),
    ("raid", ["r1", "r5", "r6", "jbod"]),
    ("gpu", ["no", "one", "two", "quad"]),
    ("clock", ["ntp", "ptp", "gps", "free"]),
    ("hall", ["h1", "h2", "h3", "h4"]),
    ("vlan", ["v10", "v20", "v30", "v40"]),
    ("agent", ["old", "lts", "new", "beta"]),
    ("backup", ["off", "hour", "day", "week"]),
];
const PROFILES: [&str; 4] = ["stock", "turbo", "quiet", "eco"];
/// The terms that a selector may have where all scripts are layered, and where some are even.
const LAYERED_TERMS: usize = 3;
const EVEN_TERMS: usize = 6;

/// A host's value for each label, and its target.
type Host = (Vec<usize>, &'static str);
/// Labels, hosts and planted commands.
type Shape = (usize, usize, usize);
type Planter = fn(&Random, Shape) -> (Vec<Change>, Vec<Host>);

struct Change {
    profile: &'static str,
    /// A label, and a bit for each value that matches.
    terms: Vec<(usize, u8)>,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let (large, terms): (Planter, _) =
        if level.get() >= 3 { (even, EVEN_TERMS) } else { (layered, LAYERED_TERMS) };
    let lab = [(3, 30, 2), (8, 300, 12), (10, 300, 14), (10, 400, 18), (12, 500, 24)];
    let batch = [(3, 40, 3), (10, 500, 24), (12, 700, 30), (12, 900, 36), (12, 1300, 44)];
    let serving = [(4, 50, 3), (12, 700, 36), (22, 1000, 54), (24, 1200, 64), (24, 1500, 80)];
    let storage = [(4, 60, 4), (12, 900, 52), (24, 1400, 76), (24, 1700, 92), (24, 2000, 110)];
    let fleets: [(_, Planter, _); 4] = [
        ("lab", layered, lab),
        ("batch", layered, batch),
        ("serving", large, serving),
        ("storage", large, storage),
    ];
    let selector = format!("TERM{}{}", " [TERM".repeat(terms - 1), "]".repeat(terms - 1));
    task.set("MAX_TERMS", terms).set("SELECTOR", selector);
    task.prompt(template!("tool-use/bulk-selectors/prompt.md"));
    task.file("tools/fleet.mjs", template!("tool-use/bulk-selectors/fleet.mjs"));
    Budgeted {
        command: "node tools/fleet.mjs publish",
        answers: "changes/*.txt",
        engine: template!("tool-use/bulk-selectors/engine.mjs"),
        parts: fleets.map(|(name, plant, shapes)| fleet(random, name, plant, level.pick(shapes))).into(),
    }
    .add_to(task, random, Some("fleets"));
}

fn layered(random: &Random, (width, hosts, count): Shape) -> (Vec<Change>, Vec<Host>) {
    let changes: Vec<_> = (0..count).map(|index| Change::draw(random, width, index, count)).collect();
    let hosts = (0..hosts).map(|_| targeted(random, &changes, label_values(random, width))).collect();
    (changes, hosts)
}

/// Draws the last command first. Each takes one share of the hosts still undecided, and two shares are left.
fn even(random: &Random, (width, hosts, count): Shape) -> (Vec<Change>, Vec<Host>) {
    let hosts: Vec<_> = (0..hosts).map(|_| label_values(random, width)).collect();
    let mut undecided: Vec<_> = hosts.iter().map(Vec::as_slice).collect();
    let mut changes = Vec::new();
    for index in (0..count).rev() {
        let terms = narrowing(random, width, undecided.clone(), undecided.len() / (index + 3));
        // The first commands have nothing to override, so `stock` would make them spare.
        let change = Change { profile: random.pick(&PROFILES[usize::from(index < 3)..]), terms };
        undecided.retain(|host| !change.selects(host));
        changes.push(change);
    }
    changes.reverse();
    let hosts = hosts.into_iter().map(|values| targeted(random, &changes, values)).collect();
    (changes, hosts)
}

/// Terms that select about `share` of the hosts. Each keeps half of the values unless that strays from the
/// course, and the last keeps whichever come closest.
fn narrowing(random: &Random, width: usize, mut hosts: Vec<&[usize]>, share: usize) -> Vec<(usize, u8)> {
    let mut terms = Vec::new();
    for (label, left) in random.shuffled(0..width).into_iter().zip((1..=EVEN_TERMS).rev()) {
        let matches = |mask: u8, host: &[usize]| (mask >> host[label]) & 1 == 1;
        if left == 1 || hosts.len() * 2 < share * 3 {
            let miss = |&mask: &u8| hosts.iter().filter(|host| matches(mask, host)).count().abs_diff(share);
            let closest = random.shuffled(1..(1 << VALUES) - 1).into_iter().min_by_key(miss);
            terms.push((label, closest.expect("a label has several values")));
            break;
        }
        let size = match hosts.len() * 100 / (share.max(1) << left) {
            ..80 => 3,
            80..160 => 2,
            _ => 1,
        };
        let mask = random.sample(&[1, 2, 4, 8], size).into_iter().sum();
        hosts.retain(|host| matches(mask, host));
        terms.push((label, mask));
    }
    terms
}

fn label_values(random: &Random, width: usize) -> Vec<usize> {
    (0..width).map(|_| random.range(0..VALUES)).collect()
}

fn targeted(random: &Random, changes: &[Change], values: Vec<usize>) -> Host {
    let target = match changes.iter().rfind(|change| change.selects(&values)) {
        Some(change) => change.profile,
        None if random.chance(20) => "frozen",
        None => PROFILES[0],
    };
    (values, target)
}

fn fleet(random: &Random, name: &'static str, plant: Planter, shape: Shape) -> Part {
    let (changes, hosts) = plant(random, shape);
    let (labels, count) = (&LABELS[..shape.0], changes.len());
    let row = |((values, target), number): (&Host, usize)| {
        let cells: Vec<_> = labels.iter().zip(values).map(|((_, names), &value)| names[value]).collect();
        format!(r#"["h{number:04}","{target}","{}"]"#, cells.join(r#"",""#))
    };
    let rows: Vec<_> = hosts.iter().zip(1..).map(row).collect();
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
