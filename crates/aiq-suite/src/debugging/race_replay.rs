//! Finding a sequentially consistent order for per-worker journals that have no shared clock.
//!
//! The journals are cut from one random run. Values repeat, so a read does not name the write that it saw.
//! The hardest incidents have long journals and three or four workers to a key: too many for the order on one key to
//! show by itself, and too few for a stalled schedule to find another way on.

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "race-replay", title: "Reproduce races from journals with no clock", build };

/// Workers, calls, keys and values, from the easiest incident to the hardest. Each level has a row.
const LADDERS: [[(usize, usize, usize, usize); 6]; 5] = [
    [(2, 12, 2, 6), (3, 30, 2, 6), (4, 80, 3, 6), (8, 240, 4, 8), (12, 480, 6, 8), (16, 640, 7, 8)],
    [(4, 80, 3, 6), (8, 240, 4, 8), (12, 480, 6, 8), (16, 640, 7, 8), (22, 880, 10, 8), (32, 1280, 14, 8)],
    [
        (4, 80, 3, 6),
        (12, 480, 6, 8),
        (22, 880, 10, 8),
        (32, 1920, 12, 8),
        (56, 4480, 17, 8),
        (80, 6400, 20, 8),
    ],
    [
        (8, 240, 4, 8),
        (16, 640, 7, 8),
        (32, 1920, 12, 8),
        (48, 3360, 16, 8),
        (64, 5120, 19, 8),
        (88, 7040, 22, 8),
    ],
    [
        (12, 480, 6, 8),
        (32, 1280, 14, 8),
        (48, 3360, 16, 8),
        (56, 4480, 17, 8),
        (80, 6400, 20, 8),
        (96, 8640, 24, 8),
    ],
];
const STATES: [&str; 12] = [
    "free", "claimed", "loading", "ready", "serving", "draining", "sealed", "moving", "stale", "fenced",
    "paused", "failed",
];

#[derive(Clone, Copy)]
struct Call {
    worker: usize,
    key: usize,
    saw: usize,
    wrote: Option<usize>,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let replay = template!("debugging/race-replay/replay.mjs");
    task.prompt(template!("debugging/race-replay/prompt.md")).may_change(&["schedules/**"]);
    task.file("README.md", template!("debugging/race-replay/README.md"));
    task.file("tools/check.mjs", template!("debugging/race-replay/check.mjs"));
    task.file("tools/replay.mjs", &replay).hidden("replay.mjs", replay);

    let names: Vec<_> = (1..=6).map(|number| format!("incident-{number}")).collect();
    for (name, &(workers, calls, keys, values)) in names.iter().zip(&level.pick(LADDERS)) {
        let start: Vec<_> = (0..keys).map(|_| random.range(0..values)).collect();
        let (run, end) = run(random, workers, calls, &start, values);
        let incident = document(&run, workers, &start, &end, &random.sample(&STATES, values));
        task.file(&format!("incidents/{name}.json"), &incident).hidden(&format!("{name}.json"), incident);

        let path = format!("schedules/{name}.json");
        task.case(Class::Gold).file(&path, schedule(&run));
        task.case(Class::Alternate).file(&path, schedule(&commuted(&run)));
        task.case(Class::Adversarial).file(&path, schedule(&run[..calls / 2]));
        if name == "incident-1" {
            task.case(Class::Partial).file(&path, schedule(&run));
        }
    }
    let checks: Vec<_> = names.iter().map(|name| (name.as_str(), 1)).collect();
    let driver =
        task.hidden("incidents.json", json!(names)).driver(template!("debugging/race-replay/drive.mjs"));
    task.verdicts(&driver, &checks);
    task.case(Class::Partial).passes(&["incident-1"]);
    task.case(Class::Adversarial).passes(&[]);
}

/// The calls in their true order, and the final table. Workers change pace, so a call's place in its journal dates it only roughly.
fn run(
    random: &Random,
    workers: usize,
    calls: usize,
    start: &[usize],
    values: usize,
) -> (Vec<Call>, Vec<usize>) {
    let mut turns = Vec::new();
    for worker in 0..workers {
        let (mut time, mut pace, mut times) = (0_u64, 1, Vec::new());
        for call in 0..=calls / workers {
            if call % 8 == 0 {
                pace = random.range(1..=4);
            }
            time += random.range(1..=100 * pace);
            times.push(time);
        }
        turns.extend(times[..calls / workers].iter().map(|at| (at * 1_000_000 / time, worker)));
    }
    turns.sort_unstable();
    let mut table = start.to_vec();
    let call = |&(_, worker): &(u64, usize)| {
        let key = random.range(0..table.len());
        let saw = table[key];
        let wrote = random.chance(80).then(|| (saw + random.range(1..values)) % values);
        table[key] = wrote.unwrap_or(saw);
        Call { worker, key, saw, wrote }
    };
    (turns.iter().map(call).collect(), table)
}

/// Neighbouring calls trade places where they share neither a worker nor a key.
fn commuted(run: &[Call]) -> Vec<Call> {
    let mut run = run.to_vec();
    for at in 1..run.len() {
        if run[at - 1].worker != run[at].worker && run[at - 1].key != run[at].key {
            run.swap(at - 1, at);
        }
    }
    run
}

fn schedule(run: &[Call]) -> String {
    format!("{}\n", run.iter().map(|call| format!("w{}", call.worker)).collect::<Value>())
}

fn document(run: &[Call], workers: usize, start: &[usize], end: &[usize], states: &[&str]) -> String {
    let table = |values: &[usize]| -> Value {
        values.iter().enumerate().map(|(key, &value)| (format!("shard{key}"), states[value])).collect()
    };
    let entry = |call: &Call| match call.wrote {
        Some(wrote) => format!("swap shard{} {} {}", call.key, states[call.saw], states[wrote]),
        None => format!("get shard{} {}", call.key, states[call.saw]),
    };
    let journal = |worker| {
        format!(
            "\"w{worker}\": {}",
            run.iter().filter(|call| call.worker == worker).map(entry).collect::<Value>()
        )
    };
    let journals = (0..workers).map(journal).collect::<Vec<_>>().join(",\n");
    format!(
        "{{\n\"before\": {},\n\"after\": {},\n\"journals\": {{\n{journals}\n}}\n}}\n",
        table(start),
        table(end)
    )
}
