//! Rebuilds a short ownership file from the owner of every path: the shortest consistent decision list.

use std::collections::{BTreeMap, BTreeSet};

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "owner-rules", title: "Rebuild the shortest ownership rules", build };

const REPOSITORIES: [&str; 3] = ["portal", "backoffice", "monolith"];
const TIERS: [&str; 3] = ["readable", "lean", "tight"];
const SEGMENTS: [[&str; 6]; 6] = [
    ["apps", "libs", "services", "tools", "plugins", "labs"],
    ["billing", "search", "orders", "media", "identity", "shipping"],
    ["browser", "server", "android", "ios", "desktop", "common"],
    ["api", "model", "store", "views", "jobs", "client"],
    ["src", "test", "bench", "fixtures", "generated", "legacy"],
    ["index.ts", "types.ts", "config.json", "schema.sql", "main.ts", "notes.md"],
];
const PLACES: [usize; 6] = [1, 6, 36, 216, 1296, 7776];
/// Repositories with this many rules are drawn by `even_repository`.
const EVEN_RULES: usize = 200;

struct Rule {
    pattern: [Option<usize>; 6],
    owner: &'static str,
}

impl Rule {
    fn matches(&self, path: [usize; 6]) -> bool {
        self.pattern.iter().zip(path).all(|(wanted, name)| wanted.is_none_or(|wanted| wanted == name))
    }

    fn line(&self) -> String {
        format!("{} @{}", spelled(self.pattern), self.owner)
    }
}

fn spelled(pattern: [Option<usize>; 6]) -> String {
    Vec::from_iter(SEGMENTS.iter().zip(pattern).map(|(names, at)| at.map_or("*", |at| names[at]))).join("/")
}

/// A catch-all and `count - 1` overlapping rules, and files drawn from each rule in turn.
fn repository(random: &Random, count: usize, files: usize) -> (Vec<Rule>, BTreeMap<[usize; 6], usize>) {
    let teams = random.sample(&words::TEAMS, 3);
    let rule = |at: usize| {
        let mut pattern = [None; 6];
        let fixed = if at == 0 { 0 } else { 2 + usize::from(at * 3 > count * 2) };
        for segment in random.shuffled(0..6).into_iter().take(fixed) {
            pattern[segment] = Some(random.range(0..6));
        }
        Rule { pattern, owner: random.pick(&teams) }
    };
    let rules: Vec<Rule> = (0..count).map(rule).collect();
    let file = |at: usize| {
        let path = rules[at % count].pattern.map(|name| name.unwrap_or_else(|| random.range(0..6)));
        (path, rules.iter().rposition(|rule| rule.matches(path)).expect("the first rule matches all"))
    };
    let files = (0..files).map(file).collect();
    (rules, files)
}

/// Like `repository`, but every rule fixes three segments and decides equally many files, so that
/// none is cheap to drop and none stands out. Rules with too few paths left get fewer files.
fn even_repository(random: &Random, count: usize, files: usize) -> (Vec<Rule>, BTreeMap<[usize; 6], usize>) {
    let teams = random.sample(&words::TEAMS, 3);
    let rule = |_| {
        let mut pattern = [None; 6];
        for segment in random.shuffled(0..6).into_iter().take(3) {
            pattern[segment] = Some(random.range(0..6));
        }
        Rule { pattern, owner: random.pick(&teams) }
    };
    let rules: Vec<Rule> = (0..count).map(rule).collect();
    // Paths are numbers in base six, with the first segment as the lowest digit.
    let (mut decided, mut drawn) = (vec![false; PLACES[5] * 6], BTreeMap::new());
    for (at, rule) in rules.iter().enumerate().rev() {
        let mut paths = vec![0];
        for (name, place) in rule.pattern.into_iter().zip(PLACES) {
            let names = name.map_or(0..6, |name| name..name + 1);
            paths = names.flat_map(|name| paths.iter().map(move |path| path + name * place)).collect();
        }
        paths.retain(|&path| !std::mem::replace(&mut decided[path], true));
        for _ in 0..paths.len().min(files / count) {
            let path = paths.swap_remove(random.range(0..paths.len()));
            drawn.insert(PLACES.map(|place| path / place % 6), at);
        }
    }
    (rules, drawn)
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let shapes: [(usize, usize); 3] = level.pick([
        [(5, 150), (8, 250), (12, 400)],
        [(20, 500), (60, 800), (110, 1200)],
        [(20, 500), (300, 2100), (420, 2940)],
        [(110, 1200), (420, 2940), (500, 3500)],
        [(300, 2100), (500, 3500), (600, 4200)],
    ]);
    let (mut rows, mut repositories, mut checks) = (Vec::new(), Vec::new(), Vec::new());
    for (name, (count, files)) in REPOSITORIES.into_iter().zip(shapes) {
        let draw = if count < EVEN_RULES { repository } else { even_repository };
        let (rules, files) = draw(random, count, files);
        let used: Vec<&Rule> = BTreeSet::from_iter(files.values()).iter().map(|&&at| &rules[at]).collect();
        let limits = [used.len() * 2 + 1, (used.len() * 11).div_ceil(10), used.len()];
        let owned =
            |(path, &by): (&[usize; 6], &usize)| [spelled(path.map(Some)), format!("@{}", rules[by].owner)];
        let mut cache: Vec<[String; 2]> = files.iter().map(owned).collect();
        cache.sort();
        task.file(&format!("cache/{name}.csv"), csv("path,owner", &cache));
        rows.push(format!("| {name} | {} | {} | {} |", limits[0], limits[1], limits[2]));
        let tiers = BTreeMap::from_iter(TIERS.into_iter().zip(limits));
        repositories.push(json!({ "name": name, "files": cache, "limits": tiers }));
        checks.extend(TIERS.map(|tier| format!("{name}-{tier}")));

        let (path, gold) = (format!("owners/{name}.txt"), lines(used.iter().map(|rule| rule.line())));
        task.case(Class::Gold).file(&path, &gold);
        task.case(Class::Alternate)
            .file(&path, format!("# Rebuilt\n\n{gold}").replace(' ', "\t").replace('\n', "\r\n"));
        task.case(Class::Partial).file(&path, gold.repeat(2));
        task.case(Class::Adversarial).file(&path, lines(cache.iter().map(|file| file.join(" "))));
    }
    task.set("ROWS", rows.join("\n")).hidden("repositories.json", json!(repositories).to_string());
    task.prompt(template!("repository-understanding/owner-rules/prompt.md")).may_change(&["owners/**"]);
    let driver = task.driver(template!("repository-understanding/owner-rules/drive.mjs"));
    task.verdicts(&driver, &checks.iter().map(|id| (id.as_str(), 1)).collect::<Vec<_>>());
    task.case(Class::Partial).passes(&["portal-readable", "backoffice-readable", "monolith-readable"]);
    task.case(Class::Adversarial).passes(&[]);
}
