//! Two-round fault isolation under a probe budget.
//!
//! Two planted probes split the links into equal groups, and each group has its own planted batch that
//! gives every link a different outcome. The total is the base-2 logarithm of the link count, rounded up,
//! so no playbook does better. Outside its group a planted probe is as random as the decoys.

use super::submission::{RECEIPT, Submission};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "probe-playbook", title: "Isolate a failed link within a probe budget", build };

/// Each budget's name, its probes over the optimum, and its weight.
const TIERS: [(&str, usize, u32); 3] = [("loose", 3, 1), ("lean", 1, 2), ("strict", 0, 4)];
const OPENING: usize = 2;
const GROUPS: usize = 1 << OPENING;

struct Site {
    links: Vec<String>,
    /// For each probe, whether it crosses each link.
    probes: Vec<Vec<bool>>,
    /// The number that each probe is published under.
    numbers: Vec<usize>,
    /// The size of a group's batch.
    width: usize,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // Links in a group, and probes in the catalogue.
    let sizes = [
        ("edge", level.pick([(3, 20), (14, 50), (28, 120), (50, 150), (50, 240)])),
        ("metro", level.pick([(6, 22), (28, 70), (50, 180), (96, 160), (92, 260)])),
        ("core", level.pick([(7, 26), (52, 80), (92, 220), (88, 280), (160, 260)])),
    ];
    let replay = template!("tool-use/probe-playbook/replay.mjs");
    task.prompt(template!("tool-use/probe-playbook/prompt.md")).may_change(&["playbooks/**", RECEIPT]);
    task.file("tools/netprobe.mjs", template!("tool-use/probe-playbook/netprobe.mjs"));
    task.file("tools/replay.mjs", &replay).hidden("replay.mjs", replay);

    let (mut checks, mut gold, mut alternate) = (Vec::new(), Vec::new(), Vec::new());
    for (name, (group, probes)) in sizes {
        let site = Site::plant(random, group, probes);
        let document = site.document();
        task.file(&format!("sites/{name}.json"), &document).hidden(&format!("{name}.json"), document);
        checks.extend(TIERS.map(|(tier, _, weight)| (format!("{name}-{tier}"), weight)));
        gold.push(site.playbook(0));
        alternate.push(site.playbook(1));
    }
    let checks: Vec<_> = checks.iter().map(|(id, weight)| (id.as_str(), *weight)).collect();
    let driver = task.driver(template!("tool-use/probe-playbook/drive.mjs"));
    task.verdicts(&driver, &checks);

    let paths = sizes.map(|(name, _)| format!("playbooks/{name}.json"));
    let submission = Submission::declare(task, random, &driver, "node tools/netprobe.mjs publish", 1, &paths);
    submission.submit(task.case(Class::Gold), &gold);
    submission.submit(task.case(Class::Alternate), &alternate);
    submission.submit(task.case(Class::Partial), &gold[..1]).passes(&[
        "edge-loose",
        "edge-lean",
        "edge-strict",
    ]);
    submission
        .submit(task.case(Class::Adversarial), &gold)
        .file(&paths[0], &alternate[0])
        .fails(&["receipt"]);
}

fn coin_flips(random: &Random, count: usize) -> Vec<bool> {
    let words: Vec<u64> = (0..count.div_ceil(64)).map(|_| random.range(0..=u64::MAX)).collect();
    (0..count).map(|index| (words[index / 64] >> (index % 64)) & 1 == 1).collect()
}

impl Site {
    /// The opening comes first among the probes, then `width + 1` for each group, then the decoys. A group's
    /// extra probe is the parity of its first two, so it can stand in for the first.
    fn plant(random: &Random, group_size: usize, count: usize) -> Self {
        let width = group_size.next_power_of_two().ilog2() as usize;
        let size = group_size * GROUPS;
        let mut probes: Vec<_> = (0..count).map(|_| coin_flips(random, size)).collect();
        for (group, links) in random.shuffled(0..size).chunks(group_size).enumerate() {
            let first = OPENING + group * (width + 1);
            for (&link, code) in links.iter().zip(random.shuffled(0..1_usize << width)) {
                let opening = (0..OPENING).map(|bit| (bit, group >> bit));
                let batch = (0..width).map(|bit| (first + bit, code >> bit));
                for (probe, bits) in opening.chain(batch).chain([(first + width, code ^ (code >> 1))]) {
                    probes[probe][link] = bits & 1 == 1;
                }
            }
        }
        let place = random.pick(&words::PLACES);
        let links = (1..=size).map(|link| format!("{place}-{link:03}")).collect();
        Self { links, probes, numbers: random.shuffled(1..=count), width }
    }

    fn probe_id(&self, probe: usize) -> String {
        format!("p{:03}", self.numbers[probe])
    }

    fn outcome(&self, batch: &[usize], link: usize) -> String {
        batch.iter().map(|&probe| if self.probes[probe][link] { 'F' } else { 'P' }).collect()
    }

    /// Each group's batch starts at its probe number `skip`, which is 0 or 1.
    fn playbook(&self, skip: usize) -> String {
        let round = |batch: &[usize], on: Value| json!({ "run": batch.iter().map(|&probe| self.probe_id(probe)).collect::<Value>(), "on": on });
        let opening: Vec<_> = (0..OPENING).collect();
        let branch = |group: usize| {
            let in_group =
                |&link: &usize| (0..OPENING).all(|bit| self.probes[bit][link] == ((group >> bit) & 1 == 1));
            let links: Vec<_> = (0..self.links.len()).filter(in_group).collect();
            let batch: Vec<_> = (OPENING + group * (self.width + 1) + skip..).take(self.width).collect();
            let on = links.iter().map(|&link| (self.outcome(&batch, link), self.links[link].as_str()));
            (self.outcome(&opening, links[0]), round(&batch, on.collect()))
        };
        format!("{}\n", round(&opening, (0..GROUPS).map(branch).collect()))
    }

    fn document(&self) -> String {
        let budgets: Value =
            TIERS.iter().map(|&(tier, over, _)| (tier, OPENING + self.width + over)).collect();
        let mut order: Vec<_> = (0..self.probes.len()).collect();
        order.sort_by_key(|&probe| self.numbers[probe]);
        let probe = |probe: usize| {
            let crosses: String = self.probes[probe].iter().map(|&it| if it { '1' } else { '0' }).collect();
            json!({ "id": self.probe_id(probe), "crosses": crosses })
        };
        let probes = json_list(&order.into_iter().map(probe).collect::<Vec<_>>());
        format!("{{\n\"budgets\": {budgets},\n\"links\": {},\n\"probes\": {probes}}}\n", json!(self.links))
    }
}
