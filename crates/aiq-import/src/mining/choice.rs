//! A change's size and area, and the order in which changes are tried.

use std::collections::{BTreeMap, HashMap};

use super::history::Change;
use super::paths::{self, Role};

/// The most changed lines of source at levels 1 to 4.
const LEVELS: [u64; 4] = [15, 50, 150, 400];
/// Beyond these a change is a release, a reformatting or an import.
pub const MOST_LINES: u64 = 3000;
pub const MOST_FILES: usize = 60;
/// Folders that say nothing of what their code is about.
const WRAPPERS: [&str; 9] = ["apps", "cmd", "crates", "internal", "lib", "libs", "packages", "pkg", "src"];
/// How much less a change is worth for each better one in its area. It is about half its size.
const CROWDING: f64 = 0.7;

pub fn level(lines: u64) -> usize {
    1 + LEVELS.iter().filter(|&&most| lines > most).count()
}

/// The folder that all source shares, such as the one package of a library.
pub fn common_folder<'a>(sources: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    sources.filter_map(|path| parts(path).next()).for_each(|first| *counts.entry(first).or_default() += 1);
    let all: usize = counts.values().sum();
    counts.into_iter().find(|(_, count)| count * 5 >= all * 4 && *count > 1).map(|(name, _)| name.into())
}

/// The package, folder or module with the most changed lines.
pub fn area(change: &Change, common: Option<&str>) -> String {
    let mut lines = BTreeMap::<_, u64>::new();
    for (path, count) in change.files.iter().filter(|(path, _)| Role::of(path) == Role::Source) {
        let first = parts(path).find(|part| Some(*part) != common).unwrap_or(path);
        let name = paths::stem(first).trim_matches('_');
        let name = if ["", "index", "init", "lib", "main", "mod"].contains(&name) { "core" } else { name };
        *lines.entry(name).or_default() += count;
    }
    lines.into_iter().max_by_key(|(_, count)| *count).map_or("core", |(name, _)| name).into()
}

/// Large changes across several files come first, and no area crowds out the others.
pub fn in_order(mut changes: Vec<Change>, common: Option<&str>) -> Vec<Change> {
    let size = |change: &Change| {
        let files = change.paths(Role::Source).count().min(5) as f64;
        (change.source_lines().min(LEVELS[3] * 2) as f64).ln_1p() + files / 3.0
    };
    changes.sort_by(|a, b| size(b).total_cmp(&size(a)).then(b.time.cmp(&a.time)));
    let mut earlier = HashMap::<String, f64>::new();
    let mut ranked = Vec::from_iter(changes.into_iter().map(|change| {
        let crowding = earlier.entry(area(&change, common)).and_modify(|it| *it += CROWDING).or_default();
        (size(&change) - *crowding, change)
    }));
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    ranked.into_iter().map(|(_, change)| change).collect()
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !WRAPPERS.contains(part))
}
