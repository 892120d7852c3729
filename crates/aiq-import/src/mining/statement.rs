//! A task's prompt: what was said of the change, what its tests need, and where that is too little, some of the tests.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::bindings::Disclosure;
use super::code::words;
use super::message::Fix;
use super::parts::Parts;
use super::test_cases::{self, Example};
use super::unit_tests;

/// With fewer words, a statement gets examples where it can.
const AMPLE_WORDS: usize = 25;
/// With fewer, it cannot do without. A signature counts for some.
pub const LEAST_WORDS: usize = 8;
const SIGNATURE_WORDS: usize = 3;
/// A test with such a literal compares whole outputs, whose form only an example shows.
const EXACT_OUTPUT_CHARS: usize = 30;
const MOST_EXAMPLES: usize = 8;
const MOST_EXAMPLE_CHARS: usize = 6000;

/// All that a prompt is made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Brief {
    pub description: String,
    pub fix: Fix,
    pub disclosure: Disclosure,
    /// Null where showing any would leave none hidden.
    pub examples: Option<String>,
    pub compares_outputs: bool,
    pub test_command: String,
    pub has_new_manifests: bool,
}

pub struct Statement {
    pub prompt: String,
    pub has_examples: bool,
}

impl Brief {
    /// Null where the description is too thin.
    pub fn statement(&self, description: &str) -> Option<Statement> {
        let count = words(description).filter(|word| word.len() > 1).count();
        let has_signature = self.disclosure.signatures.iter().any(|(_, own)| !own.is_empty());
        let examples = self.examples.as_ref().filter(|_| {
            count < AMPLE_WORDS
                || self.compares_outputs
                || self.disclosure.numbers.iter().any(|it| !description.contains(it))
        });
        if examples.is_none() && count + SIGNATURE_WORDS * usize::from(has_signature) < LEAST_WORDS {
            return None;
        }
        let mut sections =
            vec!["Make the following change to this project.".into(), description.trim().to_owned()];
        sections.extend(self.needs());
        sections.extend(
            examples.map(|it| {
                format!("## Examples\n\nThese are some of the tests that must come to pass.\n\n{it}")
            }),
        );
        let manifests =
            if self.has_new_manifests { " Its manifests already have what the change needs." } else { "" };
        sections.push(format!(
            "## How it is judged\n\nHidden tests check the new behaviour, and the tests that it does not affect must keep \
             passing. Your changes to tests and manifests are not used. The project's dependencies are installed, and \
             there is no network.{manifests} Run its tests with:\n\n{}",
            fenced(&self.test_command)
        ));
        sections.retain(|section| !section.is_empty());
        Some(Statement { prompt: sections.join("\n\n") + "\n", has_examples: examples.is_some() })
    }

    fn needs(&self) -> Option<String> {
        let Disclosure { signatures, names, literals, numbers } = &self.disclosure;
        let mut blocks = Vec::from_iter(signatures.iter().map(|(path, own)| match &own[..] {
            [] => format!("A new file, `{path}`."),
            _ => format!("In `{path}`:\n\n{}", fenced(&own.join("\n"))),
        }));
        blocks.extend((!names.is_empty()).then(|| format!("These names: `{}`.", names.join("`, `"))));
        blocks.extend((!literals.is_empty()).then(|| {
            format!(
                "These texts, one on each line, in which a placeholder stands for a value:\n\n{}",
                fenced(&literals.join("\n"))
            )
        }));
        blocks.extend((!numbers.is_empty()).then(|| format!("These numbers: {}.", numbers.join(", "))));
        (!blocks.is_empty()).then(|| format!("## What the tests rely on\n\n{}", blocks.join("\n\n")))
    }
}

pub fn compares_outputs(parts: &Parts) -> bool {
    parts.tests.iter().any(|file| {
        let Some(code) = &file.code else { return true };
        let titles = Vec::from_iter(test_cases::changed(code).into_iter().map(|case| case.name));
        let is_title = |text: &str| titles.iter().any(|title| title.contains(' ') && text.contains(title));
        code.added_literals().any(|text| text.len() >= EXACT_OUTPUT_CHARS && !is_title(text))
    })
}

/// At most half of the failing tests' parts, chosen to differ from each other.
pub fn examples(parts: &Parts, fixed: &BTreeSet<String>, fix: &Fix) -> Option<String> {
    let mut all = Vec::from_iter(parts.tests.iter().flat_map(|file| match &file.code {
        Some(code) => {
            let cases = test_cases::changed(code);
            let of_cases = cases.iter().flat_map(|case| case.examples(code, &file.path));
            of_cases.chain(test_cases::in_tables(code, &file.path)).collect()
        }
        None => test_cases::in_data(&file.path, &file.before, &file.after),
    }));
    all.retain(|it| {
        it.test.as_ref().is_none_or(|own| fixed.iter().any(|name| test_cases::is_named(name, own)))
    });
    let is_same_test = |a: &Example, b: &Example| a.path == b.path && a.test == b.test;
    let mut chosen = BTreeSet::<usize>::new();
    let mut told = BTreeSet::new();
    while chosen.len() < MOST_EXAMPLES.min(all.len() / 2) {
        let room = MOST_EXAMPLE_CHARS - chosen.iter().map(|&it| all[it].lines.len()).sum::<usize>();
        let is_ready = |&at: &usize| {
            let follows = at > 0 && all[at].builds_on_earlier && is_same_test(&all[at - 1], &all[at]);
            !chosen.contains(&at)
                && (!follows || chosen.contains(&(at - 1)))
                && all[at].lines.len() <= room
                && !fix.shows_in(&all[at].lines)
        };
        let news = |&at: &usize| BTreeSet::from_iter(words(&all[at].lines)).difference(&told).count();
        let Some(best) = (0..all.len()).rev().filter(is_ready).max_by_key(news) else { break };
        told.extend(words(&all[best].lines));
        chosen.insert(best);
    }
    let chosen = Vec::from_iter(chosen.into_iter().map(|at| &all[at]));
    let of_file = |same: &[&Example]| {
        let of_test = |own: &[&Example]| {
            let lines = own.iter().map(|it| it.lines.as_str());
            own[0].heading.clone().unwrap_or_default()
                + &Vec::from_iter(lines).join(if own[0].test.is_none() { "\n" } else { "" })
                + if own[own.len() - 1].is_cut { "    …\n" } else { "" }
        };
        let text = Vec::from_iter(same.chunk_by(|a, b| is_same_test(a, b)).map(of_test)).join("\n");
        format!("From `{}`:\n\n{}", same[0].path.trim_start_matches(unit_tests::FOLDER), fenced(&text))
    };
    (!chosen.is_empty())
        .then(|| Vec::from_iter(chosen.chunk_by(|a, b| a.path == b.path).map(of_file)).join("\n\n"))
}

fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
