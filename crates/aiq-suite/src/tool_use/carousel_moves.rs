//! Rearranging a tape library in few robot moves: short words in a permutation group.
//!
//! The target is a planted scramble, far shorter than the group's diameter, so the strict budget has no slack.
//! Drives cover the slots evenly, and a few dozen moves leave almost no trace of where a cartridge began.
//! The loose budget admits a plan built from conjugates of a 3-cycle.

use super::budgets::{Budgeted, Part};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "carousel-moves", title: "Rearrange tape libraries in few robot moves", build };

const SHELF_WIDTH: usize = 12;
const LOOSE_MOVES_PER_SLOT: usize = 100;

/// Slots, drives, slots on each drive, and planted moves.
type Shape = (usize, usize, usize, usize);

struct Drive {
    name: String,
    /// A ring has one loop, and a shuttle has a loop of two slots for each pair that it swaps.
    loops: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Move {
    drive: usize,
    forward: bool,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let lab = [(12, 4, 6, 3), (24, 5, 10, 4), (24, 6, 10, 5), (36, 8, 12, 6), (36, 8, 12, 8)];
    let branch = [(24, 4, 12, 4), (36, 8, 12, 7), (48, 8, 16, 9), (48, 8, 16, 11), (60, 12, 18, 13)];
    let studio = [(24, 5, 10, 5), (48, 8, 16, 9), (96, 16, 24, 16), (96, 16, 24, 19), (96, 16, 24, 22)];
    let campus = [(24, 6, 10, 6), (60, 12, 18, 12), (96, 16, 24, 28), (96, 16, 24, 31), (96, 16, 24, 34)];
    let archive = [(36, 6, 14, 7), (96, 16, 24, 16), (96, 16, 24, 33), (108, 18, 28, 37), (108, 18, 28, 42)];
    let vault = [(36, 8, 12, 8), (96, 16, 24, 26), (108, 18, 28, 39), (120, 20, 32, 44), (120, 20, 32, 50)];
    let libraries = [
        ("lab", lab),
        ("branch", branch),
        ("studio", studio),
        ("campus", campus),
        ("archive", archive),
        ("vault", vault),
    ];
    task.prompt(template!("tool-use/carousel-moves/prompt.md"));
    task.file("tools/robot.mjs", template!("tool-use/carousel-moves/robot.mjs"));
    Budgeted {
        command: "node tools/robot.mjs publish",
        answers: "plans/*.txt",
        engine: template!("tool-use/carousel-moves/engine.mjs"),
        parts: libraries.map(|(name, shapes)| library(random, name, level.pick(shapes))).into(),
    }
    .add_to(task, random, Some("libraries"));
}

fn library(random: &Random, name: &'static str, (size, count, reach, depth): Shape) -> Part {
    let drives = drives(random, size, count, reach);
    let moves = scramble(random, &drives, depth);
    let barcodes = random.shuffled(100..400).into_iter().take(size);
    let current: Vec<_> = barcodes.map(|number| format!("T{number:05}L8")).collect();
    let mut target = current.clone();
    for step in &moves {
        drives[step.drive].turn(&mut target, step.forward);
    }

    let layout = |cartridges: Vec<String>| {
        let slots: Value = cartridges.into_iter().enumerate().map(|(at, held)| (slot(at), held)).collect();
        format!("{slots:#}")
    };
    let line = |step: &Move| {
        format!("{} {}", if step.forward { "forward" } else { "back" }, drives[step.drive].name)
    };
    // A shuttle does the same in either direction.
    let mirrored = |step: &Move| Move { forward: step.forward ^ drives[step.drive].is_shuttle(), ..*step };
    Part {
        name,
        tiers: vec![("weekend", size * LOOSE_MOVES_PER_SLOT, 1), ("strict", depth, 2)],
        members: vec![
            ("drives", json_list(&drives.iter().map(Drive::document).collect::<Vec<_>>())),
            ("current", layout(current)),
            ("target", layout(target)),
        ],
        gold: lines(moves.iter().map(line)),
        alternate: format!("# {name}\n{}", lines(moves.iter().map(|step| line(&mirrored(step))))),
    }
}

fn slot(at: usize) -> String {
    format!("{}{:02}", char::from(b'A' + (at / SHELF_WIDTH) as u8), at % SHELF_WIDTH + 1)
}

/// Every fourth drive is a shuttle. Each prefers the slots that the fewest drives serve so far.
fn drives(random: &Random, size: usize, count: usize, reach: usize) -> Vec<Drive> {
    let mut served = vec![0; size];
    let drive = |index: usize| {
        let mut slots = random.shuffled(0..size);
        slots.sort_by_cached_key(|&at| served[at] * 100 + random.range(0..200));
        slots.truncate(reach);
        random.shuffle(&mut slots);
        for &at in &slots {
            served[at] += 1;
        }
        if index % 4 == 3 {
            let loops = slots.chunks(2).map(<[usize]>::to_vec).collect();
            Drive { name: format!("shuttle-{}", index / 4 + 1), loops }
        } else {
            Drive { name: format!("ring-{}", index - index / 4 + 1), loops: vec![slots] }
        }
    };
    (0..count).map(drive).collect()
}

/// No move undoes the last one that touched any of its slots.
fn scramble(random: &Random, drives: &[Drive], depth: usize) -> Vec<Move> {
    let both = |drive| [true, false].map(|forward| Move { drive, forward });
    let mut choices: Vec<_> = (0..drives.len()).flat_map(both).collect();
    choices.retain(|step| step.forward || !drives[step.drive].is_shuttle());
    let mut moves: Vec<Move> = Vec::new();
    while moves.len() < depth {
        let step = random.pick(&choices);
        let drive = &drives[step.drive];
        let undoes = |last: &Move| last.drive == step.drive && (drive.is_shuttle() || *last != step);
        if !moves.iter().rfind(|earlier| drives[earlier.drive].overlaps(drive)).is_some_and(undoes) {
            moves.push(step);
        }
    }
    moves
}

impl Drive {
    fn is_shuttle(&self) -> bool {
        self.loops.len() > 1
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.loops.iter().flatten().any(|at| other.loops.iter().any(|slots| slots.contains(at)))
    }

    fn turn(&self, cartridges: &mut [String], forward: bool) {
        for slots in &self.loops {
            let mut swaps: Vec<_> = slots.windows(2).collect();
            if forward {
                swaps.reverse();
            }
            for pair in swaps {
                cartridges.swap(pair[0], pair[1]);
            }
        }
    }

    fn document(&self) -> Value {
        let named = |slots: &Vec<usize>| slots.iter().copied().map(slot).collect::<Value>();
        json!({ "name": self.name, "loops": self.loops.iter().map(named).collect::<Value>() })
    }
}
