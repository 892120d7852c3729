//! Repointing names in their teams' change slots, so that caches expire before the old hosts' leases do.

mod dispatched;
mod metered;
mod site;

use super::frame::{Frame, Simulator, rungs};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "dns-cutover", title: "Time DNS changes to leave hosts before their leases end", build };

enum Rung {
    /// Teams and names.
    Dispatched(usize, usize),
    /// An even number of names, and the slots in a day.
    Metered(usize, usize),
}

const LADDER: [Rung; 10] = [
    Rung::Dispatched(1, 4),
    Rung::Dispatched(2, 6),
    Rung::Dispatched(2, 12),
    Rung::Dispatched(3, 20),
    Rung::Dispatched(4, 32),
    Rung::Dispatched(8, 100),
    Rung::Metered(360, 44),
    Rung::Metered(480, 56),
    Rung::Metered(560, 64),
    Rung::Metered(640, 72),
];

fn build(task: &mut Task, random: &Random, level: Level) {
    let frame = Frame {
        folder: "sites",
        unit: "overruns",
        prompt: template!("planning-execution/dns-cutover/prompt.md"),
        readme: template!("planning-execution/dns-cutover/README.md"),
        simulate: template!("planning-execution/dns-cutover/simulate.mjs"),
        simulator: Simulator::Withheld,
    };
    let problem = |rung| match rung {
        Rung::Dispatched(teams, names) => dispatched::problem(random, teams, names),
        Rung::Metered(names, daily) => metered::problem(random, names, daily),
    };
    let sites = rungs(["annex", "campus", "harbour", "vault"], LADDER, level);
    frame.pose(task, sites.map(|(name, rung)| (name, problem(rung))));
}
