//! Matches minified functions to a source that has drifted: the alignment of two correlated call graphs.

use std::collections::{BTreeMap, BTreeSet};

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "lost-source-maps", title: "Name the functions of bundles with no source map", build };

#[rustfmt::skip]
const VERBS: [&str; 16] = [
    "load", "save", "check", "price", "pack", "ship", "count", "hold",
    "label", "audit", "merge", "split", "weigh", "order", "return", "scan",
];
const CALLS_PER_HANDLER: usize = 7;
/// A handler with fewer surviving links cannot be told from others.
const COUNTED_LINKS: usize = 3;

/// One revision of a worker.
struct Revision {
    calls: Vec<BTreeSet<usize>>,
    parameters: Vec<usize>,
}

impl Revision {
    fn add_calls(&mut self, random: &Random, count: usize) {
        let size = self.calls.len();
        for _ in 0..count {
            let from = random.range(0..size);
            self.calls[from].insert((from + random.range(1..size)) % size);
        }
    }

    /// The two ends of every call that both revisions have.
    fn shared_links(&self, other: &Self) -> Vec<usize> {
        let mut links = vec![0; self.calls.len()];
        for (from, calls) in self.calls.iter().enumerate() {
            for &to in calls.intersection(&other.calls[from]) {
                links[from] += 1;
                links[to] += 1;
            }
        }
        links
    }

    /// Each handler's statements, in random order of handlers and of calls.
    fn bodies(&self, random: &Random, names: &[String], messages: &[String]) -> Vec<(usize, Vec<String>)> {
        let body = |at: usize| {
            let traced = messages.get(at).map(|message| format!("trace(job, \"{message}\");"));
            let calls = random.shuffled(&self.calls[at]);
            let calls = calls.into_iter().map(|&to| format!("enqueue({}, job);", names[to]));
            (at, traced.into_iter().chain(calls).collect())
        };
        random.shuffled(0..names.len()).into_iter().map(body).collect()
    }

    fn source(&self, random: &Random, names: &[String], messages: &[String]) -> String {
        let handlers = self.bodies(random, names, messages).into_iter().map(|(at, body)| {
            let parameters = ["job", "options", "attempt"][..self.parameters[at]].join(", ");
            let body = lines(body.iter().map(|statement| format!("  {statement}")));
            format!("\nexport function {}({parameters}) {{\n{body}}}", names[at])
        });
        format!("import {{ enqueue, trace }} from \"./queue.mjs\";\n{}", lines(handlers))
    }

    fn bundle(&self, random: &Random, names: &[String], messages: &[String]) -> String {
        let handlers = self.bodies(random, names, messages).into_iter().map(|(at, body)| {
            let body = body.concat().replace("trace(job, ", "T(j,").replace("enqueue", "E");
            let parameters = ["j", "o", "a"][..self.parameters[at]].join(",");
            format!("export function {}({parameters}){{{}}}", names[at], body.replace(", job", ",j"))
        });
        format!("import{{enqueue as E,trace as T}}from\"../src/queue.mjs\";\n{}", lines(handlers))
    }
}

/// The deployed revision and today's, which keeps `kept` percent of its calls and redraws the
/// parameters of `resigned` percent of its handlers.
fn revisions(random: &Random, size: usize, kept: u32, resigned: u32) -> [Revision; 2] {
    let parameters = (0..size).map(|_| random.range(1..=3)).collect();
    let mut old = Revision { calls: vec![BTreeSet::new(); size], parameters };
    old.add_calls(random, size * CALLS_PER_HANDLER);
    let survivors = |calls: &BTreeSet<usize>| calls.iter().copied().filter(|_| random.chance(kept)).collect();
    let rewritten = |&count: &usize| if random.chance(resigned) { random.range(1..=3) } else { count };
    let mut new = Revision {
        calls: old.calls.iter().map(survivors).collect(),
        parameters: old.parameters.iter().map(rewritten).collect(),
    };
    new.add_calls(random, size * CALLS_PER_HANDLER * (100 - kept as usize) / 100);
    [old, new]
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // Handlers, the percentage of calls kept, handlers with a message, and the percentage of new signatures.
    let shapes: [(usize, u32, usize, u32); 5] = level.pick([
        [(20, 100, 16, 20), (30, 100, 15, 20), (40, 95, 15, 20), (60, 90, 15, 20), (80, 90, 8, 20)],
        [(80, 90, 16, 20), (250, 65, 4, 20), (400, 50, 0, 40), (400, 54, 0, 100), (500, 48, 0, 100)],
        [(400, 50, 0, 40), (400, 54, 0, 100), (500, 50, 0, 100), (600, 48, 0, 100), (600, 46, 0, 100)],
        [(400, 54, 0, 100), (500, 50, 0, 100), (600, 48, 0, 100), (600, 46, 0, 100), (640, 45, 0, 100)],
        [(500, 50, 0, 100), (600, 48, 0, 100), (600, 46, 0, 100), (640, 45, 0, 100), (640, 44, 0, 100)],
    ]);
    let workers = random.sample(&words::SERVICES, shapes.len());
    task.prompt(template!("repository-understanding/lost-source-maps/prompt.md")).may_change(&["maps/**"]);
    task.file("BUILD.md", template!("repository-understanding/lost-source-maps/BUILD.md"));
    task.file("src/queue.mjs", template!("repository-understanding/lost-source-maps/queue.mjs"));
    task.hidden("workers.json", json!(workers));
    let driver = task.driver(template!("repository-understanding/lost-source-maps/drive.mjs"));
    let mut rows = Vec::new();
    for (at, (worker, (size, kept, traced, resigned))) in workers.iter().zip(shapes).enumerate() {
        let [old, new] = revisions(random, size, kept, resigned);
        let names = words::pairs(random, &VERBS, &words::PRODUCTS, size);
        let names: Vec<String> = names.iter().map(|name| words::camel(name)).collect();
        let short = |code: usize| format!("{}{}", char::from(b'a' + (code % 26) as u8), code / 26);
        let minified: Vec<String> = random.shuffled(0..size).into_iter().map(short).collect();
        let messages: Vec<String> = (0..traced).map(|_| format!("checkpoint {}", random.hex(8))).collect();
        task.file(&format!("src/{worker}.mjs"), new.source(random, &names, &messages));
        task.file(&format!("dist/{worker}.min.mjs"), old.bundle(random, &minified, &messages));
        rows.push(format!("| {worker} | {size} | about {kept}% | about {resigned}% |"));

        let links = old.shared_links(&new);
        let counted: Vec<usize> = (0..size).filter(|&it| links[it] >= COUNTED_LINKS).collect();
        let right: Vec<String> =
            counted.iter().map(|&it| format!("{}={}", minified[it], names[it])).collect();
        let needed = |percent: usize| (right.len() * percent).div_ceil(100);
        for percent in [50, 90] {
            let check = driver.clone().pointer(&format!("/worker{}", at + 1));
            task.check(&format!("worker{}-{percent}", at + 1), 1, check.at_least(needed(percent), &right));
        }
        let map = |handlers: &[usize]| {
            json!(handlers.iter().map(|&it| (&minified[it], &names[it])).collect::<BTreeMap<_, _>>())
        };
        let path = format!("maps/{worker}.json");
        task.case(Class::Gold).file(&path, map(&Vec::from_iter(0..size)));
        task.case(Class::Alternate).file(&path, map(&counted[..needed(90)]));
        task.case(Class::Partial).file(&path, map(&counted[..needed(90) - usize::from(at == 4)]));
        task.case(Class::Adversarial).file(&path, json!({ &minified[0]: names }));
    }
    task.set("ROWS", rows.join("\n"));
    task.case(Class::Partial).fails(&["worker5-90"]);
    task.case(Class::Adversarial).passes(&[]);
}
