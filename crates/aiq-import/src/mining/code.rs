//! Just enough of a program's syntax to tell its code from its comments and texts, and to find its statements.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use similar::{ChangeTag, TextDiff};

use super::paths::Language;
use super::pattern;

/// Line numbers start at 0.
pub struct Code {
    pub language: Language,
    pub lines: Vec<String>,
    /// The same with blanks for each comment, and inside each pair of quotes.
    pub bare: Vec<String>,
    /// Each with the line on which it starts.
    pub literals: Vec<(usize, String)>,
    /// The lines that an earlier version lacks.
    pub added: BTreeSet<usize>,
}

impl Code {
    pub fn new(language: Language, text: &str) -> Self {
        let mut bare = String::with_capacity(text.len());
        let mut literals = Vec::new();
        let mut line = 0;
        let blank =
            |text: &str| String::from_iter(text.bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }));
        for found in comments_and_texts(language).find_iter(text) {
            let between = &text[bare.len()..found.start()];
            line += between.matches('\n').count();
            bare += between;
            let own = found.as_str();
            let is_triple = ["\"\"\"", "'''"].iter().any(|it| own.starts_with(it)) && own.len() >= 6;
            let is_docstring = is_triple && bare.trim_end().ends_with(':') | bare.trim_end().is_empty();
            if own.starts_with(['#', '/']) || is_docstring {
                bare += &blank(own);
            } else {
                let quotes = if is_triple {
                    3
                } else if own.starts_with("r#") {
                    2
                } else {
                    1
                };
                let inside =
                    own[quotes..own.len() - quotes].trim_start_matches(|it| it == '"' && quotes == 2);
                literals.push((line, inside.into()));
                // As brackets, so that a text of several lines is part of one statement.
                bare += &format!("({})", blank(&own[1..own.len() - 1]));
            }
            line += own.matches('\n').count();
        }
        bare += &text[bare.len()..];
        let split =
            |text: &str| Vec::from_iter(text.split_inclusive('\n').map(|it| it.trim_end().to_owned()));
        Self { language, lines: split(text), bare: split(&bare), literals, added: BTreeSet::new() }
    }

    pub fn changed(language: Language, before: &str, after: &str) -> Self {
        Self { added: added_lines(before, after), ..Self::new(language, after) }
    }

    pub fn has_added(&self, lines: &Range<usize>) -> bool {
        self.added
            .range(lines.clone())
            .any(|&line| !self.bare[line].trim().is_empty() || self.is_in_text(line))
    }

    pub fn is_all_added(&self, lines: &Range<usize>) -> bool {
        let has_words = |line: &usize| self.bare[*line].contains(char::is_alphanumeric);
        lines.clone().filter(has_words).all(|line| self.added.contains(&line))
    }

    pub fn added_code(&self) -> impl Iterator<Item = &str> {
        self.added.iter().map(|&line| self.bare[line].as_str())
    }

    pub fn added_literals(&self) -> impl Iterator<Item = &str> {
        let is_added = |(line, text): &&(usize, String)| {
            self.added.range(line..=&(line + text.matches('\n').count())).next().is_some()
        };
        self.literals.iter().filter(is_added).map(|(_, text)| text.as_str())
    }

    pub fn indent(&self, line: usize) -> usize {
        self.bare[line].len() - self.bare[line].trim_start().len()
    }

    /// Each runs on while a bracket is open or its lines are indented further.
    pub fn statements(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut depth = 0usize;
        for line in within.filter(|&line| !self.bare[line].trim().is_empty()) {
            let bare = &self.bare[line];
            let is_brace = bare.trim() == "{" || bare.trim() == "where";
            match found.last_mut() {
                Some(open) if depth > 0 || is_brace || self.indent(line) > self.indent(open.start) => {
                    open.end = line + 1
                }
                _ => found.push(line..line + 1),
            }
            for symbol in bare.bytes() {
                match symbol {
                    b'(' | b'[' | b'{' => depth += 1,
                    b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
            }
        }
        found
    }

    /// The same, each with its decorators or attributes, and with the line that follows those.
    pub fn declarations(&self, within: Range<usize>) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        let mut start = None;
        for lines in self.statements(within) {
            let first = *start.get_or_insert(lines.start);
            let bare = self.bare[lines.start].trim();
            if !(bare.starts_with('@') || bare.starts_with("#[") && self.bare[lines.end - 1].ends_with(']')) {
                found.push((first..lines.end, lines.start));
                start = None;
            }
        }
        found
    }

    pub fn text(&self, lines: Range<usize>) -> String {
        String::from_iter(self.lines[lines].iter().map(|line| format!("{line}\n")))
    }

    fn is_in_text(&self, line: usize) -> bool {
        self.literals
            .iter()
            .any(|(start, text)| (*start..=start + text.matches('\n').count()).contains(&line))
    }
}

pub fn added_lines(before: &str, after: &str) -> BTreeSet<usize> {
    let [before, after] =
        [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n').map(str::trim_end)));
    let difference = TextDiff::configure().timeout(Duration::from_secs(20)).diff_slices(&before, &after);
    difference
        .iter_all_changes()
        .filter(|it| it.tag() == ChangeTag::Insert)
        .filter_map(|it| it.new_index())
        .collect()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_').filter(|word| !word.is_empty())
}

/// With one space for each run of blanks.
pub fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn comments_and_texts(language: Language) -> &'static Regex {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let on_one_line = r#""(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'"#;
        let comments = r"//.*|/\*(?s:.*?)\*/";
        [
            format!(r#"\#.*|"""(?s:.*?)"""|'''(?s:.*?)'''|{on_one_line}"#),
            format!(r##"{comments}|r#"(?s:.*?)"#|"(\\(?s:.)|[^"\\])*"|'(\\.|[^'\\\n])'"##),
            format!(r"{comments}|`[^`]*`|{on_one_line}"),
        ]
        .map(|source| pattern(&source))
    });
    match language {
        Language::Python => &PATTERNS[0],
        Language::Rust => &PATTERNS[1],
        _ => &PATTERNS[2],
    }
}
