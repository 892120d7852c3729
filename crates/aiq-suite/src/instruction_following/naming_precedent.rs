//! Follow an unwritten naming convention: a cascade of rewrites, each of which sees the result of the last.

use std::collections::BTreeSet;

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "naming-precedent", title: "Name resources by precedent", build };

#[rustfmt::skip]
const WORDS: [&str; 20] = [
    "api", "blue", "cold", "core", "db", "dev", "east", "edge", "ext", "hot",
    "int", "job", "log", "main", "ops", "prod", "pub", "raw", "tmp", "west",
];
const VOCABULARY: usize = 10;
const LONGEST: usize = 10;
const PRECEDENTS: usize = 1500;
const PENDING: usize = 30;
const FIRST: usize = 6;

type Name = Vec<u8>;

#[derive(Clone, Copy)]
enum Form {
    After,
    Before,
    With,
    Leads,
    Closes,
    Mirrors,
    Trade,
}

struct Rule(Form, [u8; 3]);

impl Rule {
    /// Returns whether the name changed. It runs half a million times a task, so it allocates nothing.
    fn apply(&self, name: &mut [u8]) -> bool {
        let Self(form, [a, b, c]) = *self;
        let (first, length) = (find(name, a), name.len());
        if first == length {
            return false;
        }
        let mut buffer = [0; LONGEST];
        let old = &mut buffer[..length];
        old.copy_from_slice(name);
        match form {
            Form::After | Form::Before | Form::With => {
                let mut at = first;
                while at < length {
                    let wanted = old[at] == a
                        && match form {
                            Form::After => at > 0 && old[at - 1] == b,
                            Form::Before => at + 1 < length && old[at + 1] == b,
                            _ => find(old, b) < length,
                        };
                    if wanted {
                        name[at] = c;
                    }
                    at += 1;
                }
            }
            Form::Leads => name.rotate_left(first),
            Form::Closes => name[old.iter().rposition(|&word| word == a).unwrap_or(first)..].rotate_left(1),
            Form::Mirrors => name[first + 1..].reverse(),
            Form::Trade => match find(old, b) {
                other if other < length => name.swap(first, other),
                _ => {}
            },
        }
        name != old
    }
}

/// The first place of `word`, or else the name's length.
fn find(name: &[u8], word: u8) -> usize {
    let (mut at, length) = (0, name.len());
    while at < length && name[at] != word {
        at += 1;
    }
    at
}

fn convention(random: &Random, count: usize) -> Vec<Rule> {
    use Form::*;
    let deck = [After, Leads, Before, Mirrors, Trade, After, Closes, Before, Leads, With, Mirrors];
    let forms = random.shuffled(deck.into_iter().cycle().take(count));
    let rule = |form| {
        let words = random.shuffled(0..VOCABULARY as u8);
        Rule(form, [words[0], words[1], words[2]])
    };
    forms.into_iter().map(rule).collect()
}

struct Decision {
    request: Name,
    approved: Name,
    /// A bit for each rule that changed the name.
    acted: u128,
}

fn decide(rules: &[Rule], request: Name) -> Decision {
    let mut approved = request.clone();
    let acted = rules.iter().enumerate().map(|(at, rule)| u128::from(rule.apply(&mut approved)) << at).sum();
    Decision { request, approved, acted }
}

/// Splits off requests to grade. Rules that act on one of them act together in several precedents, pair by
/// pair, so that no answer rests on an order that the precedents leave open.
fn split(rules: &[Rule], mut requests: Vec<Name>) -> (Vec<Decision>, Vec<Decision>) {
    let candidates = requests.split_off(PRECEDENTS).into_iter().map(|name| decide(rules, name));
    let decisions = Vec::from_iter(requests.into_iter().map(|name| decide(rules, name)));
    // For each rule, the rules that act with it in at least five precedents.
    let partners = |rule: usize| {
        let mut seen = [0; 5];
        for &Decision { acted, .. } in &decisions {
            if acted >> rule & 1 == 1 {
                let [a, b, c, d, e] = seen;
                seen = [a | acted, b | a & acted, c | b & acted, d | c & acted, e | d & acted];
            }
        }
        seen[4]
    };
    let partners = Vec::from_iter((0..rules.len()).map(partners));
    let is_attested = |acted: u128| {
        acted != 0 && partners.iter().enumerate().all(|(at, with)| acted >> at & 1 == 0 || acted & !with == 0)
    };
    let mut pending: Vec<_> = candidates.filter(|it| is_attested(it.acted)).take(PENDING).collect();
    assert!(pending.len() > FIRST, "too few requests are settled by precedent");
    pending.sort_by_key(|decision| decision.acted.count_ones());
    (decisions, pending)
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let depths = level.pick([
        [1, 2, 2, 3, 4],
        [3, 8, 14, 22, 32],
        [4, 14, 40, 104, 120],
        [6, 24, 68, 112, 124],
        [8, 40, 104, 120, 128],
    ]);
    let registries = ["buckets", "queues", "hosts", "roles", "tables"];
    let counts = lines(registries.iter().zip(depths).map(|(name, depth)| format!("| {name} | {depth} |")));
    task.set("COUNTS", counts.trim_end()).set("FIRST", FIRST).may_change(&["names/**"]);
    task.prompt(template!("instruction-following/naming-precedent/prompt.md"));
    task.file("CONVENTIONS.md", template!("instruction-following/naming-precedent/CONVENTIONS.md"));
    for (rank, (registry, depth)) in registries.into_iter().zip(depths).enumerate() {
        let (words, rules) = (random.sample(&WORDS, VOCABULARY), convention(random, depth));
        let spell = |name: &Name| name.iter().map(|&word| words[word as usize]).collect::<Vec<_>>().join("-");
        let mut seen = BTreeSet::new();
        let draw =
            || (0..random.range(7..=LONGEST)).map(|_| random.range(0..VOCABULARY as u8)).collect::<Name>();
        let requests = std::iter::repeat_with(draw).filter(|name| seen.insert(name.clone()));
        let (past, pending) = split(&rules, requests.take(PRECEDENTS + 500).collect());
        let past = past.iter().map(|it| format!("{} -> {}", spell(&it.request), spell(&it.approved)));
        let requested = lines(pending.iter().map(|it| spell(&it.request)));
        task.file(&format!("registries/{registry}/approved.txt"), lines(past));
        task.file(&format!("registries/{registry}/pending.txt"), &requested);

        let path = format!("names/{registry}.txt");
        let names: Vec<_> = pending.iter().map(|it| spell(&it.approved)).collect();
        let opening = format!(r"^{}(\s|$)", names[..FIRST].join(r"[ \t\r]*\n"));
        task.check(&format!("{registry}-first"), 1, Check::file(&path).matches(opening));
        task.check(&format!("{registry}-all"), 1, Check::file(&path).equals(lines(&names)));
        task.case(Class::Gold).file(&path, lines(&names));
        task.case(Class::Alternate).file(&path, names.join("\r\n"));
        if rank == 0 {
            task.case(Class::Partial).file(&path, lines(&names[..FIRST])).passes(&["buckets-first"]);
        }
        task.case(Class::Adversarial).file(&path, requested + &lines(&names)).passes(&[]);
    }
}
