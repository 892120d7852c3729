//! What a change's author said of it, without the trackers' noise and without any of the fix.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::code::{added_lines, squeezed, words};
use super::history::Change;
use super::parts::Parts;
use super::paths::Role;
use super::{definitions, pattern};

const MOST_CHARS: usize = 6000;
/// A later commit with no more words, such as "Simplify", says nothing of the change.
const SHORT_REMARK_WORDS: usize = 4;
/// More lines in a changelog are those of a whole release.
const LONGEST_ENTRY: usize = 60;
/// A shorter line of code can stand in any sentence by chance.
const SHORTEST_TELLING: usize = 14;
/// A call with several arguments tells more.
const SHORTEST_CALL: usize = 8;

/// What no statement may hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fix {
    /// Its new lines of code and its new calls, apart from signatures, without any blanks.
    lines: BTreeSet<String>,
    private_names: BTreeSet<String>,
}

impl Fix {
    pub fn of(parts: &Parts, private_names: &BTreeSet<String>) -> Self {
        static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.]+\([^()]+[,+*/<>-][^()]+\)"));
        let mut lines = BTreeSet::new();
        for (file, code) in parts.sources.iter().filter_map(|file| Some((file, file.code.as_ref()?))) {
            let earlier = without_blanks(&file.before);
            let signatures =
                without_blanks(&String::from_iter(definitions::of(code).into_iter().map(|it| it.signature)));
            let is_code = |line: &&usize| words(&code.bare[**line]).count() >= 2;
            let added =
                code.added.iter().filter(is_code).map(|&line| &code.lines[line][..code.bare[line].len()]);
            let calls =
                added.clone().flat_map(|line| CALL.find_iter(line)).map(|call| without_blanks(call.as_str()));
            let is_used =
                |call: &String| parts.tests.iter().any(|test| without_blanks(&test.after).contains(call));
            lines.extend(calls.filter(|it| {
                it.len() >= SHORTEST_CALL && !earlier.contains(it) && !signatures.contains(it) && !is_used(it)
            }));
            let added =
                added.map(|line| without_blanks(line).trim_end_matches([':', '{', ';', ',']).to_owned());
            lines.extend(added.filter(|it| {
                it.len() >= SHORTEST_TELLING && !earlier.contains(it) && !signatures.contains(it)
            }));
        }
        // Go's private names can be plain words.
        let is_plain = |name: &&String| name.chars().all(|it| it.is_ascii_lowercase());
        Self { lines, private_names: private_names.iter().filter(|it| !is_plain(it)).cloned().collect() }
    }

    pub fn shows_in(&self, text: &str) -> bool {
        let bare = without_blanks(text);
        self.lines.iter().any(|line| bare.contains(line))
            || words(text).any(|word| self.private_names.contains(word))
    }

    /// Without each block of code, and each sentence, that shows some of it.
    fn removed_from(&self, text: &str) -> String {
        static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*?(```|\z)|.+?(\.\s+|\n\n+|\z)"));
        let separated = text.replace("\n```", "\n\n```");
        let kept = PART.find_iter(&separated).map(|it| it.as_str());
        let kept = kept.map(|part| {
            if self.shows_in(part) { part[part.trim_end().len()..].trim_matches(' ') } else { part }
        });
        String::from_iter(kept).replace("\n\n```", "\n```")
    }
}

/// The messages of its commits, and then its entry in the changelog.
pub fn description(change: &Change, parts: &Parts, fix: &Fix) -> String {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^(tests?|chore|style|ci|docs?|refactor)(\(.*\))?!?:|^(add|update|more|fix)\w* (\w+ )?tests?\b|\b(lint\w*|ruff|clippy|prettier|mypy|typos?|review|feedback|changelog|pre-commit)\b",
        )
    });
    // A squashed branch lists its commits so.
    let messages = Vec::from_iter(change.commits.iter().map(|commit| cleaned(&commit.message)));
    let messages =
        messages.iter().flat_map(|text| text.split("\n\n* ")).map(str::trim).filter(|text| !text.is_empty());
    let is_telling = |(position, text): &(usize, &str)| {
        let subject = text.lines().next().unwrap_or_default();
        *position == 0
            || text.starts_with(&title(change))
            || words(text).count() > SHORT_REMARK_WORDS && !ASIDE.is_match(subject)
    };
    let told = messages.enumerate().filter(is_telling).map(|(_, text)| text.to_owned());
    let entry = changelog(change, parts).map(|entry| format!("From the changelog:\n{}", cleaned(&entry)));
    let mut seen = BTreeSet::new();
    let mut paragraphs = Vec::new();
    for (text, room) in
        [(Vec::from_iter(told).join("\n\n"), MOST_CHARS), (entry.unwrap_or_default(), usize::MAX)]
    {
        let mut length = 0;
        for paragraph in fix.removed_from(&text).split("\n\n").map(|it| it.trim_matches('\n').trim_end()) {
            let key = Vec::from_iter(words(paragraph)).join(" ").to_lowercase();
            length += paragraph.len();
            if (paragraph.contains("```") || !key.is_empty() && seen.insert(key))
                && (length <= room || paragraphs.is_empty())
            {
                paragraphs.push(paragraph.chars().take(MOST_CHARS).collect::<String>());
            }
        }
    }
    paragraphs.join("\n\n")
}

pub fn title(change: &Change) -> String {
    let lines = change
        .commits
        .iter()
        .flat_map(|commit| Vec::from_iter(cleaned(&commit.message).lines().map(squeezed)));
    let first = lines.into_iter().find(|line| words(line).next().is_some());
    first.map_or(change.commit.clone(), |line| line.chars().filter(|it| !it.is_control()).take(100).collect())
}

fn changelog(change: &Change, parts: &Parts) -> Option<String> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(#|[-=~^]{3,}$|\S+: (major|minor|patch)$|\[.*\]: |(?i:version|unreleased|released)\b)")
    });
    let mut entry = Vec::new();
    for path in change.paths(Role::Changelog) {
        let [before, after] = [&parts.workspace, &parts.gold].map(|tree| tree.text(path));
        let lines = Vec::from_iter(after.lines());
        let added = added_lines(before, after).into_iter().map(|line| lines[line]);
        entry.extend(
            added.filter(|line| !line.trim().is_empty() && !HEADING.is_match(line) && !before.contains(line)),
        );
    }
    (1..=LONGEST_ENTRY).contains(&entry.len()).then(|| entry.join("\n"))
}

/// An agent cannot follow a link, and a number could only help it to recall the fix.
fn cleaned(message: &str) -> String {
    const REFERENCE: &str = r"(?: \[\#\d+\](\(\S+\))? | (:\w+:|\{\w+\})`\#?\d+` | \B\#\d+\b
        | https?://\S+/(issues|pull|commit|discussions|merge_requests)/[\w\#-]+ )";
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let keyword = r"\b(fix(e[sd])?|close[sd]?|resolve[sd]?|refs?|see|follow-?\ ?up\ to):?\ +";
        let noise = format!(
            r"(?imx) ^([a-z]+-)+(by|id|to|on):.*$ | ^merge\ (pull\ request|branch|remote-tracking).*$ | ^-{{4,}}$
            | ^\(cherry\ picked.*$ | ^(fixup|squash|amend)!.*$ | ^\#\ conflicts:(\n\#.*)* | ^.*generated\ with\ \[.*$
            | \ *\(({keyword})?{REFERENCE}\) | (\ *,?\ *({keyword})?{REFERENCE})+\.?\ *$"
        );
        [pattern(&noise), pattern(&format!("(?x){REFERENCE}"))]
    });
    let text = message.replace(|it: char| it.is_control() && it != '\n' && it != '\t', "");
    PATTERNS[1].replace_all(&PATTERNS[0].replace_all(&text, ""), "[link]").into()
}

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}
