//! A flexible job shop with outages, cut from a timetable in which no rig is ever idle.
//!
//! The work equals the rigs' open time up to the horizon, so the planted plan is optimal.

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "rig-queues", title: "Queue qualification steps on test rigs", build };

/// Each deadline's name, its percentage over the optimum, and its weight.
const TIERS: [(&str, u32, u32); 4] = [("late", 20, 1), ("fair", 8, 1), ("tight", 3, 2), ("ideal", 0, 3)];
const MINUTES: std::ops::RangeInclusive<u32> = 20..=140;
const MEAN_MINUTES: u32 = 80;
/// A build's next step starts within this long of its previous step's end, where one can.
const REACH: u32 = 110;

#[derive(Clone)]
struct Step {
    rig: usize,
    start: u32,
    minutes: u32,
    soak: u32,
    build: usize,
    position: usize,
}

impl Step {
    fn end(&self) -> u32 {
        self.start + self.minutes
    }
}

struct Campaign {
    horizon: u32,
    outages: Vec<Vec<[u32; 2]>>,
    steps: Vec<Step>,
    /// Each build's steps, in order.
    builds: Vec<Vec<usize>>,
    names: Vec<&'static str>,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // Rigs, and steps for each rig.
    let sizes = [
        ("patch", level.pick([(2, 4), (4, 6), (5, 9), (6, 10), (8, 12)])),
        ("minor", level.pick([(3, 4), (5, 8), (8, 11), (9, 13), (11, 16)])),
        ("major", level.pick([(3, 6), (6, 10), (11, 14), (13, 17), (15, 20)])),
    ];
    let simulate = template!("planning-execution/rig-queues/simulate.mjs");
    task.prompt(template!("planning-execution/rig-queues/prompt.md")).may_change(&["plans/**"]);
    task.file("README.md", template!("planning-execution/rig-queues/README.md"));
    task.file("lab/run.mjs", template!("planning-execution/rig-queues/run.mjs"));
    task.file("lab/simulate.mjs", &simulate).hidden("simulate.mjs", simulate);

    let mut checks = Vec::new();
    for (name, (rigs, depth)) in sizes {
        let campaign = Campaign::plant(random, rigs, depth);
        let document = campaign.document(random);
        task.file(&format!("campaigns/{name}.json"), &document).hidden(&format!("{name}.json"), document);
        checks.extend(TIERS.map(|(tier, _, weight)| (format!("{name}-{tier}"), weight)));

        let path = format!("plans/{name}.json");
        task.case(Class::Gold).file(&path, campaign.plan(&campaign.steps));
        task.case(Class::Alternate).file(&path, campaign.plan(&campaign.reordered()));
        task.case(Class::Adversarial).file(&path, json!({ "rig-a": [], "finish": campaign.horizon }));
        if name == "patch" {
            task.case(Class::Partial).file(&path, campaign.plan(&campaign.steps));
        }
    }
    let checks: Vec<_> = checks.iter().map(|(id, weight)| (id.as_str(), *weight)).collect();
    let driver = task.driver(template!("planning-execution/rig-queues/drive.mjs"));
    task.verdicts(&driver, &checks);
    task.case(Class::Partial).passes(&["patch-late", "patch-fair", "patch-tight", "patch-ideal"]);
    task.case(Class::Adversarial).passes(&[]);
}

fn rig_id(rig: usize) -> String {
    format!("rig-{}", char::from(b'a' + rig as u8))
}

/// Step lengths that add up to `span`.
fn cut(random: &Random, mut span: u32) -> Vec<u32> {
    let mut lengths = Vec::new();
    while span > *MINUTES.end() {
        let length = random.range(*MINUTES.start()..=(span - MINUTES.start()).min(*MINUTES.end()));
        lengths.push(length);
        span -= length;
    }
    lengths.push(span);
    random.shuffled(lengths)
}

impl Campaign {
    /// Draws until the campaign has a name for each build and a second optimal plan.
    fn plant(random: &Random, rigs: usize, depth: u32) -> Self {
        loop {
            let mut campaign = Self::timetable(random, rigs, depth);
            campaign.chain(random);
            if campaign.builds.len() <= campaign.names.len()
                && campaign.plan(&campaign.reordered()) != campaign.plan(&campaign.steps)
            {
                return campaign;
            }
        }
    }

    fn timetable(random: &Random, rigs: usize, depth: u32) -> Self {
        let horizon = depth * MEAN_MINUTES + random.range(0..60);
        let (mut steps, mut outages) = (Vec::new(), Vec::new());
        for rig in 0..rigs {
            let from = random.range(horizon / 4..horizon * 2 / 3);
            let to = from + random.range(15..=45);
            outages.push(vec![[from, to]]);
            for (mut start, end) in [(0, from), (to, horizon)] {
                for minutes in cut(random, end - start) {
                    steps.push(Step { rig, start, minutes, soak: 0, build: 0, position: 0 });
                    start += minutes;
                }
            }
        }
        random.shuffle(&mut steps);
        steps.sort_by_key(|step| step.start);
        Self { horizon, outages, steps, builds: Vec::new(), names: random.shuffled(words::SERVICES) }
    }

    /// Threads builds through the timetable. A soak fills at most half of a gap, so it does not give the gap away.
    fn chain(&mut self, random: &Random) {
        // The first rig's last two steps are builds of their own, so that they can trade places.
        let on_first = (0..self.steps.len()).rev().filter(|&index| self.steps[index].rig == 0);
        let loose: Vec<usize> = on_first.take(2).collect();
        for index in 0..self.steps.len() {
            let start = self.steps[index].start;
            let mut waiting: Vec<(u32, usize)> = (self.builds.iter().enumerate())
                .filter(|(_, steps)| !loose.contains(&index) && !loose.contains(&steps[0]))
                .filter_map(|(build, steps)| {
                    Some((start.checked_sub(self.steps[*steps.last()?].end())?, build))
                })
                .collect();
            waiting.sort_unstable();
            let longest = waiting.last().map_or(0, |&(gap, _)| gap);
            let (gap, build) = if longest > REACH {
                waiting[waiting.len() - 1]
            } else if waiting.len() > self.outages.len() / 3 {
                random.pick(&waiting)
            } else {
                self.builds.push(Vec::new());
                (0, self.builds.len() - 1)
            };
            let step = &mut self.steps[index];
            (step.build, step.position) = (build, self.builds[build].len());
            step.soak = if random.chance(50) { random.range(0..=gap / 2) } else { 0 };
            self.builds[build].push(index);
        }
    }

    /// Another timetable with no idle time: neighbours on a rig trade places wherever their builds allow it.
    fn reordered(&self) -> Vec<Step> {
        let mut steps = self.steps.clone();
        for first in 0..steps.len() {
            let (rig, start, end) = (steps[first].rig, steps[first].start, steps[first].end());
            let follower =
                (first + 1..steps.len()).find(|&it| steps[it].rig == rig && steps[it].start == end);
            let Some(second) = follower else { continue };
            (steps[second].start, steps[first].start) = (start, start + steps[second].minutes);
            let in_order = [first, second].iter().all(|&moved| {
                let mut pairs = self.builds[steps[moved].build].windows(2);
                pairs.all(|pair| steps[pair[0]].end() + steps[pair[1]].soak <= steps[pair[1]].start)
            });
            if !in_order {
                (steps[first].start, steps[second].start) = (start, end);
            }
        }
        steps
    }

    fn step_id(&self, step: &Step) -> String {
        format!("{}.{}", self.names[step.build], step.position + 1)
    }

    fn plan(&self, steps: &[Step]) -> Value {
        let queue = |rig| {
            let mut queue: Vec<_> = steps.iter().filter(|step| step.rig == rig).collect();
            queue.sort_by_key(|step| step.start);
            (rig_id(rig), queue.iter().map(|step| self.step_id(step)).collect::<Value>())
        };
        (0..self.outages.len()).map(queue).collect()
    }

    fn document(&self, random: &Random) -> String {
        let count = self.outages.len();
        let step = |&index: &usize| {
            let step = &self.steps[index];
            let mut rigs = vec![rig_id(step.rig)];
            if random.chance(60) {
                rigs.push(rig_id((step.rig + random.range(1..count)) % count));
            }
            rigs.sort();
            json!({ "id": self.step_id(step), "minutes": step.minutes, "soak": step.soak, "rigs": rigs })
        };
        let mut builds: Vec<_> = self.names.iter().zip(&self.builds).collect();
        builds.sort();
        let builds: Vec<_> = builds
            .into_iter()
            .map(|(id, steps)| json!({ "id": id, "steps": steps.iter().map(step).collect::<Value>() }))
            .collect();
        let rigs: Vec<_> = (self.outages.iter().enumerate())
            .map(|(rig, outages)| json!({ "id": rig_id(rig), "outages": outages }))
            .collect();
        let deadlines: Value =
            TIERS.iter().map(|&(tier, over, _)| (tier, self.horizon * (100 + over) / 100)).collect();
        format!(
            "{{\n\"deadlines\": {deadlines},\n\"rigs\": {},\n\"builds\": {}}}\n",
            json_list(&rigs).trim_end(),
            json_list(&builds)
        )
    }
}
