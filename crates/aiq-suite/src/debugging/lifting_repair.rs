//! Repairing several wrong lines of an integer lifting transform from end-to-end test vectors.
//!
//! Every fault reaches every output. Once there are more faults than lanes, no one of them can be seen apart from the rest.

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "lifting-repair", title: "Repair mistyped steps of a codec's transforms", build };

/// Lanes, steps and faults, from the easiest transform to the hardest. A level takes six in a row.
const LADDER: [(usize, usize, usize); 10] = [
    (3, 4, 1),
    (4, 10, 1),
    (6, 24, 2),
    (8, 40, 4),
    (8, 56, 7),
    (8, 72, 10),
    (8, 88, 14),
    (8, 104, 19),
    (8, 120, 24),
    (8, 136, 30),
];
const VECTORS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
struct Step {
    target: usize,
    source: usize,
    sign: i32,
    shift: u32,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let steps_source = template!("debugging/lifting-repair/steps.mjs");
    task.prompt(template!("debugging/lifting-repair/prompt.md")).may_change(&["src/**"]);
    task.file("README.md", template!("debugging/lifting-repair/README.md"));
    task.file("tools/check.mjs", template!("debugging/lifting-repair/check.mjs"));
    task.file("tools/steps.mjs", &steps_source).hidden("steps.mjs", steps_source);

    let names: Vec<_> = (1..=6).map(|number| format!("profile-{number}")).collect();
    for (name, &(lanes, length, faults)) in names.iter().zip(&LADDER[level.get() - 1..]) {
        let targets = (0..length).flat_map(|_| random.shuffled(0..lanes)).take(length);
        let right: Vec<_> = targets.map(|target| Step::draw(random, lanes, target)).collect();
        let mut wrong = right.clone();
        for at in random.sample(&Vec::from_iter(0..length), faults) {
            while wrong[at] == right[at] {
                wrong[at] = Step::draw(random, lanes, right[at].target);
            }
        }
        let vector = |_| {
            let input: Vec<i32> = (0..lanes).map(|_| random.range(-32768..32768)).collect();
            json!({ "input": input, "output": run(&right, input.clone()) })
        };
        let record = format!(
            "{{\n\"mistyped\": {faults},\n\"vectors\": {},\n\"shipped\": {}}}\n",
            json_list(&Vec::from_iter((0..VECTORS).map(vector))).trim_end(),
            json_list(&Vec::from_iter(wrong.iter().map(|step| json!(step.line()))))
        );
        task.file(&format!("conformance/{name}.json"), &record).hidden(&format!("{name}.json"), record);

        let path = format!("src/{name}.mjs");
        task.file(&path, source(&wrong));
        task.case(Class::Gold).file(&path, source(&right));
        task.case(Class::Alternate)
            .file(&path, source(&right).replace(" >> 0", "").replace(';', "; // checked"));
        task.case(Class::Adversarial).file(&path, source(&wrong).replace("(v) {", "(v) {\n  return v;"));
        if name == "profile-1" {
            task.case(Class::Partial).file(&path, source(&right));
        }
    }
    let checks: Vec<_> = names.iter().map(|name| (name.as_str(), 1)).collect();
    let driver =
        task.hidden("profiles.json", json!(names)).driver(template!("debugging/lifting-repair/drive.mjs"));
    task.verdicts(&driver, &checks);
    task.case(Class::Partial).passes(&["profile-1"]);
    task.case(Class::Adversarial).passes(&[]);
}

impl Step {
    fn draw(random: &Random, lanes: usize, target: usize) -> Self {
        let source = (target + random.range(1..lanes)) % lanes;
        Self { target, source, sign: random.pick(&[-1, 1]), shift: random.range(0..=2) }
    }

    fn line(&self) -> String {
        let sign = if self.sign < 0 { '-' } else { '+' };
        format!("v[{}] {sign}= v[{}] >> {};", self.target, self.source, self.shift)
    }
}

fn run(steps: &[Step], mut lanes: Vec<i32>) -> Vec<i32> {
    for step in steps {
        lanes[step.target] =
            lanes[step.target].wrapping_add((lanes[step.source] >> step.shift).wrapping_mul(step.sign));
    }
    lanes
}

fn source(steps: &[Step]) -> String {
    format!(
        "export function transform(v) {{\n{}}}\n",
        lines(steps.iter().map(|step| format!("  {}", step.line())))
    )
}
