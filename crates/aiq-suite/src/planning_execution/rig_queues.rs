//! A flexible job shop with outages, cut from a timetable.
//!
//! Each step is shorter than its slot by a random amount and takes another time on a second rig, so sums of
//! minutes reveal neither the rig nor the neighbours that the timetable gave it.

use super::frame::{Frame, Problem, Simulator};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "rig-queues", title: "Queue qualification steps on test rigs", build };

/// Each deadline's name, its percentage over the timetable's length, and its weight.
const TIERS: [(&str, u32, u32); 4] = [("late", 25, 1), ("fair", 10, 1), ("tight", 4, 1), ("ideal", 0, 2)];
/// The most of its slot that a step leaves idle, in percent.
const IDLE: u32 = 7;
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
        ("patch", level.pick([(2, 4), (5, 7), (8, 11), (10, 14), (12, 16)])),
        ("minor", level.pick([(3, 4), (7, 10), (14, 20), (16, 24), (18, 28)])),
        ("major", level.pick([(3, 6), (10, 14), (20, 30), (22, 36), (24, 42)])),
    ];
    let frame = Frame {
        folder: "campaigns",
        unit: "minutes",
        prompt: template!("planning-execution/rig-queues/prompt.md"),
        readme: template!("planning-execution/rig-queues/README.md"),
        simulate: template!("planning-execution/rig-queues/simulate.mjs"),
        simulator: Simulator::Supplied,
    };
    let problem = |rigs, depth| Campaign::plant(random, rigs, depth).problem(random);
    frame.pose(task, sizes.map(|(name, (rigs, depth))| (name, problem(rigs, depth))));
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
    /// Draws until the campaign has a name for each build and a second plan.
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

    /// Another timetable as short: neighbours on a rig trade places wherever their builds allow it.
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

    fn problem(&self, random: &Random) -> Problem {
        let count = self.outages.len();
        let step = |&index: &usize| {
            let step = &self.steps[index];
            let minutes = step.minutes - random.range(0..=step.minutes * IDLE / 100);
            let mut rigs = vec![(rig_id(step.rig), minutes)];
            if random.chance(35) {
                let other = (step.rig + random.range(1..count)) % count;
                rigs.push((rig_id(other), minutes * random.range(85..=120) / 100));
            }
            rigs.sort();
            json!({ "id": self.step_id(step), "soak": step.soak, "minutes": Value::from_iter(rigs) })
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
        let deadline = |over| (self.horizon * (100 + over) / 100) as usize;
        Problem {
            targets: TIERS.map(|(tier, over, weight)| (tier, deadline(over), weight)).into(),
            members: vec![("rigs", json_list(&rigs)), ("builds", json_list(&builds))],
            gold: self.plan(&self.steps),
            alternate: self.plan(&self.reordered()),
        }
    }
}
