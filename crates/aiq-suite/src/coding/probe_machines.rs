//! Finding a small automaton that agrees with sparse labelled strings.
//!
//! Dense recordings fall to plain state merging, sparser ones need merges ranked by evidence, and the sparsest need a search over merges.

use std::collections::BTreeMap;

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "probe-machines", title: "Port health-check state machines from recordings", build };

/// States, the longest history, and recordings, from the easiest appliance to the hardest. A level takes six in a row.
const LADDER: [(usize, u32, usize); 10] = [
    (3, 6, 100),
    (5, 8, 300),
    (10, 10, 800),
    (24, 12, 1600),
    (40, 14, 2200),
    (64, 15, 2300),
    (64, 15, 1650),
    (64, 15, 1300),
    (96, 16, 2200),
    (128, 17, 3400),
];

/// State 0 is the start. `next` is indexed by whether the probe passed.
struct Machine {
    next: Vec<[usize; 2]>,
    up: Vec<bool>,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let machine_source = template!("coding/probe-machines/machine.mjs");
    task.prompt(template!("coding/probe-machines/prompt.md")).may_change(&["machines/**"]);
    task.file("README.md", template!("coding/probe-machines/README.md"));
    task.file("tools/check.mjs", template!("coding/probe-machines/check.mjs"));
    task.file("src/machine.mjs", &machine_source).hidden("machine.mjs", machine_source);

    let names: Vec<_> = (1..=6).map(|number| format!("model-{number}")).collect();
    for (name, &(states, longest, count)) in names.iter().zip(&LADDER[level.get() - 1..]) {
        let (machine, recordings) = record(random, states, longest, count);
        let with = |up| recordings.iter().filter(|it| *it.1 == up).map(|it| it.0.as_str()).collect::<Value>();
        let slots = states + states / 8;
        let document = json!({ "slots": slots, "up": with(true), "down": with(false) });
        task.file(&format!("recordings/{name}.json"), &document);
        task.hidden(&format!("{name}.json"), document.to_string());

        let path = format!("machines/{name}.json");
        let numbers: Vec<_> = (0..states).collect();
        task.case(Class::Gold).file(&path, machine.table(&numbers));
        task.case(Class::Alternate).file(&path, machine.table(&random.shuffled(numbers.clone())));
        let always_up = json!({ "start": 0, "states": [{ "status": "up", "pass": 0, "fail": 0 }] });
        task.case(Class::Adversarial).file(&path, always_up);
        if name == "model-1" {
            task.case(Class::Partial).file(&path, machine.table(&numbers));
        }
    }
    let checks: Vec<_> = names.iter().map(|name| (name.as_str(), 1)).collect();
    let driver =
        task.hidden("models.json", json!(names)).driver(template!("coding/probe-machines/drive.mjs"));
    task.verdicts(&driver, &checks);
    task.case(Class::Partial).passes(&["model-1"]);
    task.case(Class::Adversarial).passes(&[]);
}

/// A machine and its status after distinct random histories, in which neither status is rare.
fn record(random: &Random, states: usize, longest: u32, count: usize) -> (Machine, BTreeMap<String, bool>) {
    loop {
        let machine = Machine::draw(random, states);
        let mut recordings = BTreeMap::new();
        while recordings.len() < count {
            // The bits below the leading one are the history, so every history is equally likely.
            let number = random.range(2..2_usize << longest);
            let probes = (0..number.ilog2()).map(|bit| number >> bit & 1);
            let state = probes.clone().fold(0, |state, passed| machine.next[state][passed]);
            recordings.insert(probes.map(|passed| ['F', 'P'][passed]).collect(), machine.up[state]);
        }
        if (count / 4..count * 3 / 4).contains(&recordings.values().filter(|&&up| up).count()) {
            return (machine, recordings);
        }
    }
}

impl Machine {
    /// Each state hangs from a free transition of an earlier one, so all are reachable. The other transitions are random.
    fn draw(random: &Random, states: usize) -> Self {
        let mut next: Vec<_> =
            (0..states).map(|_| [random.range(0..states), random.range(0..states)]).collect();
        let mut free = vec![(0, 0), (0, 1)];
        for state in 1..states {
            // Older transitions are favoured, which keeps every state within reach of a short history.
            let (from, probe) = free.remove(random.range(0..free.len().div_ceil(2)));
            next[from][probe] = state;
            free.extend(random.shuffled([(state, 0), (state, 1)]));
        }
        Self { next, up: random.shuffled((0..states).map(|state| state % 2 == 0)) }
    }

    /// `slot` gives each state its place in the table.
    fn table(&self, slot: &[usize]) -> Value {
        let mut states = vec![Value::Null; slot.len()];
        for (state, &[fail, pass]) in self.next.iter().enumerate() {
            let status = if self.up[state] { "up" } else { "down" };
            states[slot[state]] = json!({ "status": status, "pass": slot[pass], "fail": slot[fail] });
        }
        json!({ "start": slot[0], "states": states })
    }
}
