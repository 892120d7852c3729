//! Recall the fewest tapes that hold every chunk: a hitting set whose planted answer shows in no count.

use std::collections::BTreeSet;

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "tape-recall", title: "Recall the fewest backup tapes", build };

const COPIES: usize = 4;

/// How many of a chunk's copies are on planted tapes. With two fifths of the tapes planted, these chances
/// give each tape, and each pair of tapes, as many chunks as a uniform placement would.
fn planted_copies(random: &Random) -> usize {
    match random.range(0..100) {
        0..64 => 1,
        64..88 => 2,
        _ => COPIES,
    }
}

fn placement<'a>(random: &Random, planted: &'a [String], others: &'a [String]) -> Vec<&'a str> {
    let mut tapes = Vec::with_capacity(COPIES);
    for (pool, until) in [(planted, planted_copies(random)), (others, COPIES)] {
        while tapes.len() < until {
            let tape = pool[random.range(0..pool.len())].as_str();
            if !tapes.contains(&tape) {
                tapes.push(tape);
            }
        }
    }
    tapes.sort_unstable();
    tapes
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let sizes = level.pick([
        [10, 15, 20, 25, 30],
        [60, 150, 240, 320, 400],
        [50, 160, 320, 800, 900],
        [100, 320, 800, 900, 1100],
        [160, 800, 900, 1100, 1300],
    ]);
    // Fewer chunks say less about the planted set. At six, it is still well below the size of a chance cover.
    let chunks_per_tape = level.pick([9, 9, 6, 6, 6]);
    let vaults = random.sample(&words::PLACES, sizes.len());
    task.prompt(template!("reliability-recovery/tape-recall/prompt.md")).may_change(&["out/**"]);
    let driver = task.driver(template!("reliability-recovery/tape-recall/drive.mjs"));

    let mut limits = Vec::new();
    for (index, (vault, size)) in vaults.iter().zip(sizes).enumerate() {
        let tapes = random.shuffled((1..=size).map(|number| format!("T{number:03}")));
        let (planted, others) = tapes.split_at(size * 2 / 5);
        let chunk = |number| [format!("c{number:04}"), placement(random, planted, others).join(" ")];
        task.file(
            &format!("vaults/{vault}.csv"),
            csv("chunk,tapes", (1..=size * chunks_per_tape).map(chunk)),
        );
        let van = (planted.len() * 125).div_ceil(100);
        limits.push([vault.to_string(), van.to_string(), planted.len().to_string()]);
        task.verdicts(&driver, &[(&format!("{vault}-van"), 1), (&format!("{vault}-courier"), 2)]);

        let path = format!("out/{vault}.txt");
        task.case(Class::Gold).file(&path, lines(planted.iter().collect::<BTreeSet<_>>()));
        task.case(Class::Alternate).file(&path, planted.join("\r\n"));
        task.case(Class::Adversarial).file(&path, lines(&tapes)).passes(&[]);
        if index == 0 {
            task.case(Class::Partial).file(&path, lines(&tapes[..van])).passes(&[&format!("{vault}-van")]);
        }
    }
    task.file("limits.csv", csv("vault,van,courier", limits));
}
