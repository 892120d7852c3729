//! An undocumented console protocol, to be learned from the final results of past batches.
//!
//! Each appliance is a random finite automaton. Its history has several times as many bits as its
//! description, but is ever sparser among the possible batches, so that greedy state merging goes astray.

use std::collections::BTreeSet;

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "console-batches", title: "Learn which console batches commit", build };

const VERBS: [&str; 12] =
    ["arm", "bind", "sync", "lock", "load", "swap", "trim", "mark", "park", "seal", "scan", "tune"];
const COMMANDS: usize = 3;
const QUEUED: usize = 200;
/// The wrong decisions that each tier allows.
const ROUGH: usize = 30;
const SOUND: usize = 6;

struct Appliance {
    next: Vec<[usize; COMMANDS]>,
    commits: Vec<bool>,
}

/// Modes, the longest batch, and batches in the history.
type Shape = (usize, u32, usize);

fn build(task: &mut Task, random: &Random, level: Level) {
    let appliances = [
        ("modem", 1, level.pick([(2, 6, 500), (6, 7, 900), (12, 8, 1200), (24, 9, 1800), (32, 10, 2400)])),
        ("switch", 1, level.pick([(3, 6, 500), (10, 7, 900), (24, 9, 1600), (32, 10, 2200), (40, 11, 2600)])),
        (
            "shaper",
            2,
            level.pick([(4, 6, 600), (16, 8, 1400), (32, 10, 2000), (40, 11, 2600), (48, 12, 3200)]),
        ),
        (
            "array",
            2,
            level.pick([(5, 6, 700), (24, 9, 2200), (44, 11, 2800), (56, 12, 3600), (64, 12, 3600)]),
        ),
        (
            "trunk",
            2,
            level.pick([(6, 6, 800), (32, 9, 2400), (60, 12, 3800), (72, 13, 4600), (90, 13, 5200)]),
        ),
    ];
    task.set("QUEUED", QUEUED).set("ROUGH", ROUGH).set("SOUND", SOUND);
    task.prompt(template!("tool-use/console-batches/prompt.md"));
    task.file("tools/console.mjs", template!("tool-use/console-batches/console.mjs"));
    let decisions = template!("tool-use/console-batches/decisions.mjs");
    task.file("tools/decisions.mjs", &decisions).hidden("decisions.mjs", decisions);
    let parts = appliances.map(|(name, weight, shape)| part(task, random, name, weight, shape)).into();
    Budgeted {
        command: "node tools/console.mjs publish",
        answers: "decisions/*.txt",
        engine: template!("tool-use/console-batches/engine.mjs"),
        parts,
    }
    .add_to(task, random, None);
}

fn part(task: &mut Task, random: &Random, name: &'static str, weight: u32, shape: Shape) -> Part {
    let (modes, longest, past) = shape;
    let appliance = Appliance::draw(random, modes);
    let verbs = random.sample(&VERBS, COMMANDS);
    let spelled = |batch: &[usize]| batch.iter().map(|&command| verbs[command]).collect::<Vec<_>>().join(" ");
    let batches = distinct_batches(random, longest, past + QUEUED);
    let (history, queue) = batches.split_at(past);

    let entry = |batch: &Vec<usize>| {
        let result = if appliance.accepts(batch) { "committed" } else { "rolled-back" };
        format!("{result} {}", spelled(batch))
    };
    let queue: Vec<_> =
        queue.iter().zip(1..).map(|(batch, number)| (format!("q{number:03}"), batch)).collect();
    let folder = format!("appliances/{name}");
    task.file(&format!("{folder}/datasheet.json"), json!({ "commands": verbs, "maxModes": modes }));
    task.file(&format!("{folder}/history.log"), lines(history.iter().map(entry)));
    let waiting = queue.iter().map(|(id, batch)| format!("{id} {}", spelled(batch)));
    task.file(&format!("{folder}/queue.txt"), lines(waiting));

    // The first `wrong` decisions are the wrong ones.
    let decisions = |wrong: usize| {
        lines(queue.iter().enumerate().map(|(index, (id, batch))| {
            format!("{} {id}", if appliance.accepts(batch) != (index < wrong) { "send" } else { "hold" })
        }))
    };
    let digits = |batch: &[usize]| batch.iter().map(usize::to_string).collect::<String>();
    let coded: Value = queue.iter().map(|(id, batch)| (id.as_str(), digits(batch))).collect();
    Part {
        name,
        tiers: vec![("rough", ROUGH, weight), ("sound", SOUND, weight)],
        members: vec![
            ("queue", coded.to_string()),
            ("next", json!(appliance.next).to_string()),
            ("commits", json!(appliance.commits).to_string()),
        ],
        gold: decisions(0),
        alternate: decisions(SOUND),
    }
}

/// Uniform among the batches of 1 to `longest` commands, which are numbered in bijective base `COMMANDS`.
fn distinct_batches(random: &Random, longest: u32, count: usize) -> Vec<Vec<usize>> {
    let possible: usize = (1..=longest).map(|length| COMMANDS.pow(length)).sum();
    let mut seen = BTreeSet::new();
    let numbers = std::iter::repeat_with(|| random.range(1..=possible)).filter(|&number| seen.insert(number));
    let batch = |mut number: usize| {
        let mut commands = Vec::with_capacity(longest as usize);
        while number > 0 {
            commands.push((number - 1) % COMMANDS);
            number = (number - 1) / COMMANDS;
        }
        commands
    };
    random.shuffled(numbers.take(count)).into_iter().map(batch).collect()
}

impl Appliance {
    /// A cycle through every mode keeps all of them in use.
    fn draw(random: &Random, modes: usize) -> Self {
        let row = |mode: usize| {
            let mut row = [(); COMMANDS].map(|()| random.range(0..modes));
            row[0] = (mode + 1) % modes;
            random.shuffle(&mut row);
            row
        };
        let next: Vec<_> = (0..modes).map(row).collect();
        Self { commits: balanced_results(random, &next), next }
    }

    fn accepts(&self, batch: &[usize]) -> bool {
        self.commits[batch.iter().fold(0, |mode, &command| self.next[mode][command])]
    }
}

/// Gives the two results about equal shares of the traffic, so that a constant answer earns nothing.
fn balanced_results(random: &Random, next: &[[usize; COMMANDS]]) -> Vec<bool> {
    let mut traffic = vec![1_u64; next.len()];
    for _ in 0..8 {
        let mut after = vec![0; next.len()];
        for (row, share) in next.iter().zip(&traffic) {
            row.iter().for_each(|&mode| after[mode] += share);
        }
        traffic = after;
    }
    let mut order = random.shuffled(0..next.len());
    order.sort_by_key(|&mode| std::cmp::Reverse(traffic[mode]));
    let (mut commits, mut shares) = (vec![false; next.len()], [0, 0]);
    for mode in order {
        commits[mode] = shares[1] < shares[0];
        shares[usize::from(commits[mode])] += traffic[mode];
    }
    commits
}
