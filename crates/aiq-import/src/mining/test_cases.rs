//! The tests that a change adds to a file or alters, and the parts of them that can stand alone as examples.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::code::{Code, added_lines, words};
use super::paths::Language;
use super::pattern;

/// A changed statement of more lines is a table, of which only the changed rows are taken.
const LONGEST_WHOLE: usize = 20;
const LONGEST_TEST: usize = 40;

pub struct TestCase {
    pub name: String,
    lines: Range<usize>,
    head: usize,
}

/// One assertion with what leads up to it, or one entry of a data file.
#[derive(Clone, Debug)]
pub struct Example {
    pub path: String,
    /// Null in a data file or a table.
    pub test: Option<String>,
    /// The line that declares the test, unless `lines` has it.
    pub heading: Option<String>,
    pub lines: String,
    /// It makes sense only after the earlier ones of its test.
    pub builds_on_earlier: bool,
    /// More of its test follows.
    pub is_cut: bool,
}

pub fn changed(code: &Code) -> Vec<TestCase> {
    let mut found = Vec::new();
    collect(code, 0..code.lines.len(), &mut found);
    found
}

fn collect(code: &Code, within: Range<usize>, found: &mut Vec<TestCase>) {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"^(?:async )?def (test\w*)|^func ((?:Test|Example|Fuzz)\w*)|^(?:pub )?(?:async )?fn (\w+)|\bvoid (\w+)\(|^(?:await +)?(?:test|it)(?:\.\w+)*[(`]"#,
        )
    });
    for (lines, head) in code.declarations(within).into_iter().filter(|(lines, _)| code.has_added(lines)) {
        let Some(declared) = DECLARATION.captures(code.lines[head].trim()) else {
            collect(code, head + 1..lines.end, found);
            continue;
        };
        // A title ends where its runner fills in a value.
        let title = || {
            let is_each = code.bare[head].contains(".each");
            let is_title = |(line, _): &&(usize, String)| {
                lines.contains(line)
                    && (!is_each || code.bare[*line].contains(")(") || code.bare[*line - 1].ends_with(")("))
            };
            let (_, title) = code.literals.iter().find(is_title)?;
            title.split(['%', '$', '\\']).max_by_key(|part| part.len())
        };
        let name = declared.iter().skip(1).flatten().next().map(|it| it.as_str()).or_else(title);
        found.push(TestCase { name: name.unwrap_or_default().into(), lines, head });
    }
}

/// Whether a runner's name for a test is that of a test that was declared with this one.
pub fn is_named(reported: &str, declared: &str) -> bool {
    if declared.contains(' ') {
        reported.contains(declared)
    } else {
        words(reported).any(|word| word == declared)
    }
}

impl TestCase {
    /// Null for a long one, of which only the changed parts matter.
    pub fn whole(&self, code: &Code) -> Option<String> {
        (self.lines.len() <= LONGEST_TEST).then(|| code.text(self.lines.clone()))
    }

    pub fn examples(&self, code: &Code, path: &str) -> Vec<Example> {
        static ASSERTS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?i)assert|(expect|validate\w*|check\w*|raises|warns)\(|require\.|\.should|\bt\.(error|fatal)",
            )
        });
        let is_new = code.added.contains(&self.head) && code.is_all_added(&self.lines);
        let mut parts = Vec::new();
        self.changed_parts(code, self.lines.clone(), &mut parts);
        let asserts =
            |lines: &Range<usize>| code.bare[lines.clone()].iter().any(|line| ASSERTS.is_match(line));
        let is_table = !is_new && !parts.iter().any(asserts);
        let mut groups = Vec::from_iter(parts.split_inclusive(|lines| is_table || asserts(lines)));
        groups.pop_if(|last| !is_table && !last.iter().any(asserts));
        let mut start = self.lines.start;
        let example = |(position, group): (usize, &&[Range<usize>])| {
            let end = if position + 1 == groups.len() { self.lines.end } else { group[group.len() - 1].end };
            let lines = match is_new {
                true => code.text(std::mem::replace(&mut start, end)..end),
                false => group.iter().map(|lines| code.text(lines.clone())).collect(),
            };
            let heading = (!is_new).then(|| {
                code.text(self.head..self.head + 1)
                    + &self.columns(code)
                    + &" ".repeat(code.indent(self.head) + 4)
                    + "…\n"
            });
            Example {
                path: path.into(),
                test: Some(self.name.clone()),
                heading,
                lines,
                builds_on_earlier: is_new,
                is_cut: end < self.lines.end && is_new,
            }
        };
        // One changed line of a short test says little without the others.
        let is_one = if is_new { groups.is_empty() } else { groups.len() <= 1 };
        match self.whole(code).filter(|_| is_one) {
            Some(lines) => {
                vec![Example {
                    path: path.into(),
                    test: Some(self.name.clone()),
                    heading: None,
                    lines,
                    builds_on_earlier: false,
                    is_cut: false,
                }]
            }
            None => groups.iter().enumerate().map(example).collect(),
        }
    }

    /// The head of a Go test's table, without which its rows mean nothing.
    fn columns(&self, code: &Code) -> String {
        let find =
            |from: usize, end: &str| (from..self.lines.end).find(|&line| code.bare[line].ends_with(end));
        let start = find(self.head, "]struct {").filter(|_| code.language == Language::Go);
        start.and_then(|start| Some(code.text(start..find(start, "}{")? + 1))).unwrap_or_default()
    }

    fn changed_parts(&self, code: &Code, within: Range<usize>, parts: &mut Vec<Range<usize>>) {
        for lines in code.statements(within).into_iter().filter(|lines| code.has_added(lines)) {
            let is_small = code.is_all_added(&lines) && code.added.contains(&lines.start)
                || lines.len() <= LONGEST_WHOLE;
            if lines.len() == 1 || is_small && lines.start != self.head {
                parts.extend(code.text(lines.clone()).contains(char::is_alphanumeric).then_some(lines));
            } else {
                self.changed_parts(code, lines.start + 1..lines.end, parts);
            }
        }
    }
}

/// The changed rows of the tables outside any test, from which a file makes its tests.
pub fn in_tables(code: &Code, path: &str) -> Vec<Example> {
    let cases = changed(code);
    let has_literal = |lines: &Range<usize>| code.literals.iter().any(|(line, _)| lines.contains(line));
    let is_row = |lines: &Range<usize>| code.bare[lines.end - 1].ends_with(',') && has_literal(lines);
    let mut rows = Vec::new();
    let mut open = code.statements(0..code.lines.len());
    while let Some(lines) = open.pop() {
        if !code.has_added(&lines) || cases.iter().any(|case| case.lines.contains(&lines.start)) {
            continue;
        }
        let inner = code.statements(lines.start + 1..lines.end);
        match is_row(&lines)
            && lines.len() <= LONGEST_WHOLE
            && (code.is_all_added(&lines) || inner.is_empty())
        {
            true => rows.push(lines),
            false => open.extend(inner),
        }
    }
    let example = |lines| Example {
        path: path.into(),
        test: None,
        heading: None,
        lines: code.text(lines),
        builds_on_earlier: false,
        is_cut: false,
    };
    rows.into_iter().rev().map(example).collect()
}

/// Each changed paragraph of a file of test data, or where those are long each added line.
pub fn in_data(path: &str, before: &str, after: &str) -> Vec<Example> {
    let added = added_lines(before, after);
    let lines = Vec::from_iter(after.lines().enumerate());
    let mut found = Vec::new();
    for paragraph in lines.split(|(_, line)| line.trim().is_empty()) {
        let size = if paragraph.len() <= LONGEST_WHOLE { LONGEST_WHOLE } else { 1 };
        let changed = paragraph.chunks(size).filter(|it| it.iter().any(|(number, _)| added.contains(number)));
        found.extend(changed.filter(|_| size > 1 || !before.is_empty()).map(|entry| Example {
            path: path.into(),
            test: None,
            heading: None,
            lines: entry.iter().map(|(_, line)| format!("{line}\n")).collect(),
            builds_on_earlier: false,
            is_cut: false,
        }));
    }
    found
}

/// A Rust or Go file without the functions that use these names, so that the rest compiles for any right answer.
pub fn without_uses(language: Language, text: &str, names: &BTreeSet<String>) -> String {
    static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*(?:pub )?(?:async )?(?:fn|func|var|const|static|type|struct|use) (\w+)")
    });
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^\s*(?:import )?(?:(\w+) )?"(?:\S+/)?(\w+)"$"#));
    let code = Code::new(language, text);
    let mut items = code.declarations(0..code.lines.len());
    let is_module = |(_, head): &(Range<usize>, usize)| code.bare[*head].trim().starts_with("mod ");
    while let Some(position) = items.iter().position(is_module) {
        let (lines, head) = items.remove(position);
        items.extend(code.declarations(head + 1..lines.end));
    }
    let mut banned = BTreeSet::from_iter(names.iter().map(String::as_str));
    let mut gone = BTreeSet::new();
    let uses = |lines: &Range<usize>, banned: &BTreeSet<&str>| {
        code.bare[lines.clone()].iter().flat_map(|line| words(line)).any(|word| banned.contains(word))
    };
    while let Some(position) = items.iter().position(|(lines, _)| uses(lines, &banned)) {
        let (lines, head) = items.remove(position);
        let declared = DECLARED.captures(&code.bare[head]).filter(|it| !it[0].contains("use "));
        banned.extend(declared.and_then(|it| it.get(1)).map(|name| name.as_str()));
        gone.extend(lines);
    }
    if gone.is_empty() {
        return text.into();
    }
    let kept = Vec::from_iter((0..code.lines.len()).filter(|line| !gone.contains(line)));
    // Go refuses an import that nothing uses.
    let is_unused = |line: usize| {
        let Some(import) = IMPORT.captures(&code.lines[line]).filter(|_| language == Language::Go) else {
            return false;
        };
        let used = format!("{}.", import.get(1).or(import.get(2)).map_or("", |it| it.as_str()));
        used != "_." && !kept.iter().any(|&other| code.bare[other].contains(&used))
    };
    kept.iter().filter(|&&line| !is_unused(line)).map(|&line| code.text(line..line + 1)).collect()
}
