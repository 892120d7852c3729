//! Infer ordered, context-sensitive rewrite rules from the keys that they produced.

use std::collections::BTreeSet;

use super::agreement::{self, Mapping};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "match-keys", title: "Reproduce a retired tool's match keys", build };

const LETTERS: &[u8] = b"aeioubdklmnrst";
const VOWELS: usize = 5;
const BLANKS: usize = 200;
const TIERS: [(&str, usize); 2] = [("rough", 60), ("close", 96)];
/// A rule is tried on this many words, and must change a twenty-fifth to a third of them.
const TRIAL: usize = 150;

#[derive(Clone, Copy)]
enum Context {
    Any,
    Edge,
    Vowel,
    Consonant,
    Letter(u8),
}

impl Context {
    fn fitting(random: &Random, neighbour: Option<&u8>) -> Self {
        match (random.range(0..10), neighbour) {
            (0..4, _) => Self::Any,
            (_, None) => Self::Edge,
            (4, Some(&letter)) => Self::Letter(letter),
            _ if Self::Vowel.admits(neighbour) => Self::Vowel,
            _ => Self::Consonant,
        }
    }

    fn admits(self, neighbour: Option<&u8>) -> bool {
        match (self, neighbour) {
            (Self::Any, _) | (Self::Edge, None) => true,
            (Self::Edge, Some(_)) | (_, None) => false,
            (Self::Vowel, Some(letter)) => LETTERS[..VOWELS].contains(letter),
            (Self::Consonant, Some(letter)) => !LETTERS[..VOWELS].contains(letter),
            (Self::Letter(wanted), Some(&letter)) => wanted == letter,
        }
    }
}

struct Rule {
    left: Context,
    from: Vec<u8>,
    right: Context,
    to: Vec<u8>,
}

fn before(word: &[u8], at: usize) -> Option<&u8> {
    word[..at].last()
}

impl Rule {
    /// A rule that fits some place in `word`, so that later rules feed on what earlier ones wrote.
    fn fitting(random: &Random, word: &[u8]) -> Self {
        let length = random.range(1..=2).min(word.len());
        let at = random.range(0..=word.len() - length);
        Self {
            left: Context::fitting(random, before(word, at)),
            from: word[at..at + length].to_vec(),
            right: Context::fitting(random, word.get(at + length)),
            to: (0..random.pick(&[0, 1, 1, 1, 1, 2, 2, 2])).map(|_| random.pick(LETTERS)).collect(),
        }
    }

    /// Says whether the word changed.
    fn apply(&self, word: &mut Vec<u8>) -> bool {
        if !word.contains(&self.from[0]) {
            return false;
        }
        let (mut result, mut at) = (Vec::with_capacity(word.len() + 2), 0);
        while at < word.len() {
            let end = at + self.from.len();
            if word[at] == self.from[0]
                && word[at..].starts_with(&self.from)
                && self.left.admits(before(word, at))
                && self.right.admits(word.get(end))
            {
                result.extend_from_slice(&self.to);
                at = end;
            } else {
                result.push(word[at]);
                at += 1;
            }
        }
        let changed = !result.is_empty() && result != *word;
        if changed {
            *word = result;
        }
        changed
    }
}

fn brand(random: &Random) -> Vec<u8> {
    let mut vowel = random.chance(35);
    let letter = |_| {
        vowel ^= random.chance(80);
        random.pick(if vowel { &LETTERS[..VOWELS] } else { &LETTERS[VOWELS..] })
    };
    (0..random.range(6..=10)).map(letter).collect()
}

fn rewrite(random: &Random, words: &mut [Vec<u8>], depth: usize) {
    let mut applied = 0;
    while applied < depth {
        let rule = Rule::fitting(random, &words[random.range(0..TRIAL)]);
        let changed = words[..TRIAL].iter().filter(|&word| rule.apply(&mut word.clone())).count();
        if (TRIAL / 25..=TRIAL / 3).contains(&changed) {
            for word in &mut *words {
                rule.apply(word);
            }
            applied += 1;
        }
    }
}

fn text(word: &[u8]) -> String {
    word.iter().copied().map(char::from).collect()
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let depths = level.pick([
        [1, 2, 2, 3, 4],
        [5, 12, 22, 36, 54],
        [12, 26, 44, 66, 90],
        [16, 36, 58, 80, 100],
        [22, 46, 70, 90, 110],
    ]);
    let regions = random.sample(&words::PLACES, depths.len());
    task.set("ROUGH", TIERS[0].1).set("CLOSE", TIERS[1].1).may_change(&["out/**"]);
    task.set(
        "DEPTHS",
        lines(regions.iter().zip(depths).map(|(region, depth)| format!("| {region} | {depth} |"))),
    );
    task.prompt(template!("data-processing/match-keys/prompt.md"));
    task.file("KEYS.md", template!("data-processing/match-keys/KEYS.md"));
    let driver = agreement::driver(task, &regions);

    for (index, (region, depth)) in regions.iter().zip(depths).enumerate() {
        let mut brands = BTreeSet::new();
        while brands.len() < BLANKS + 500 + 20 * depth {
            brands.insert(brand(random));
        }
        let brands = random.shuffled(brands);
        let mut keys = brands.clone();
        rewrite(random, &mut keys, depth);
        let rows: Vec<_> = brands.iter().zip(&keys).map(|(brand, key)| (text(brand), text(key))).collect();
        let (kept, lost) = rows.split_at(rows.len() - BLANKS);
        let blanked = lost.iter().map(|(brand, _)| [brand.as_str(), ""]);
        let table = kept.iter().map(|(brand, key)| [brand.as_str(), key]).chain(blanked);
        task.file(&format!("brands/{region}.csv"), csv("brand,key", table));

        // Brands that no rule touches would pay for copying the input.
        let graded: Mapping = lost.iter().filter(|(brand, key)| brand != key).cloned().collect();
        for (tier, percent) in TIERS {
            task.check(
                &format!("{region}-{tier}"),
                1,
                agreement::at_least(&driver, region, &graded, percent),
            );
        }
        let path = format!("out/{region}.json");
        task.case(Class::Gold).file(&path, lost.iter().cloned().collect::<Value>());
        task.case(Class::Alternate).file(&path, agreement::spoiled(&graded, TIERS[1].1));
        task.case(Class::Adversarial).file(&path, agreement::hedged(&graded)).passes(&[]);
        if index == 0 {
            let rough = agreement::spoiled(&graded, TIERS[0].1);
            task.case(Class::Partial).file(&path, rough).passes(&[&format!("{region}-rough")]);
        }
    }
}
