//! Text with `__PLACEHOLDERS__` and `#if` sections.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

/// A file under `templates/`, as a [`Template`](crate::kit::Template).
#[macro_export]
macro_rules! template {
    ($path:literal) => {
        $crate::kit::Template::new(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $path)))
    };
}

#[derive(Clone, Debug)]
pub struct Template(String);

/// What a task's templates share.
#[derive(Default)]
pub(super) struct Settings {
    pub values: BTreeMap<String, String>,
    pub flags: BTreeMap<String, bool>,
    used: BTreeSet<String>,
}

impl Template {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Fills a placeholder in this copy alone.
    #[track_caller]
    pub fn fill(self, name: &str, value: impl Display) -> Self {
        let placeholder = format!("__{name}__");
        assert!(self.0.contains(&placeholder), "the template has no {placeholder}");
        Self(self.0.replace(&placeholder, &value.to_string()))
    }

    /// Replaces text that occurs exactly once. Both texts may hold placeholders.
    #[track_caller]
    pub fn swap(self, old: &str, new: &str) -> Self {
        let count = self.0.matches(old).count();
        assert!(count == 1, "the template has {old:?} {count} times");
        Self(self.0.replace(old, new))
    }

    /// The text now, for a template that uses none of the task's settings.
    pub fn text(&self) -> String {
        Settings::default().render(self)
    }
}

impl Settings {
    pub fn render(&mut self, template: &Template) -> String {
        let mut open: Vec<bool> = Vec::new();
        let mut text = String::new();
        for line in template.0.split_inclusive('\n') {
            match directive(line) {
                Some("else") => *open.last_mut().expect("#else follows #if") ^= true,
                Some("end") => drop(open.pop().expect("#end follows #if")),
                Some(condition) => open.push(self.holds(&condition["if ".len()..])),
                None if open.contains(&false) => self.used.extend(placeholders(line).map(|it| it.1.into())),
                None => self.fill(line, &mut text),
            }
        }
        assert!(open.is_empty(), "an #if has no #end");
        text
    }

    fn holds(&mut self, condition: &str) -> bool {
        let name = condition.trim_start_matches('!');
        self.used.insert(name.into());
        *self.flags.get(name).unwrap_or_else(|| panic!("the flag {name} is not set")) == (name == condition)
    }

    fn fill(&mut self, line: &str, text: &mut String) {
        let mut done = 0;
        for (start, name) in placeholders(line) {
            *text += &line[done..start];
            *text += self.values.get(name).unwrap_or_else(|| panic!("__{name}__ is not filled in {line:?}"));
            self.used.insert(name.into());
            done = start + name.len() + "____".len();
        }
        *text += &line[done..];
    }

    pub fn assert_all_used(&self) {
        for name in self.values.keys().chain(self.flags.keys()) {
            assert!(self.used.contains(name), "no template uses {name}");
        }
    }
}

fn directive(line: &str) -> Option<&str> {
    let comment =
        ["// #", "<!-- #", "# #"].iter().find_map(|opening| line.trim_start().strip_prefix(opening))?;
    let words = comment.trim_end().trim_end_matches(" -->");
    (words == "else" || words == "end" || words.starts_with("if ")).then_some(words)
}

/// Where each placeholder starts, and its name.
fn placeholders(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + line[from..].find("__")?;
            let (name, _) = line[start + 2..].split_once("__")?;
            if name.starts_with(|it: char| it.is_ascii_uppercase())
                && name.chars().all(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'))
            {
                from = start + name.len() + "____".len();
                return Some((start, name));
            }
            from = start + 1;
        }
    })
}
