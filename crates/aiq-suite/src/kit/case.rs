//! Acceptance cases: answers with known scores.

use std::collections::BTreeMap;

use super::text_template::Settings;
use super::{Content, quoted, quoted_list};
use crate::{File, Files};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Gold,
    Alternate,
    Partial,
    Adversarial,
    Empty,
}

impl Class {
    pub const ALL: [Self; 5] = [Self::Gold, Self::Alternate, Self::Partial, Self::Adversarial, Self::Empty];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Gold => "gold",
            Self::Alternate => "alternate_correct",
            Self::Partial => "partial",
            Self::Adversarial => "adversarial_format",
            Self::Empty => "empty",
        }
    }
}

#[derive(Clone, Debug)]
enum Outcome {
    Passes(Vec<String>),
    Fails(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    files: BTreeMap<String, (Content, u32)>,
    response: Option<Content>,
    commands: Vec<String>,
    calls: Vec<String>,
    deleted: Vec<String>,
    outcome: Option<Outcome>,
}

impl Case {
    /// Replaces an earlier file at that path.
    pub fn file(&mut self, path: &str, content: impl Into<Content>) -> &mut Self {
        self.files.insert(path.into(), (content.into(), File::PLAIN));
        self
    }

    pub fn executable(&mut self, path: &str, content: impl Into<Content>) -> &mut Self {
        self.files.insert(path.into(), (content.into(), File::EXECUTABLE));
        self
    }

    pub fn delete(&mut self, path: &str) -> &mut Self {
        self.deleted.push(path.into());
        self
    }

    pub fn response(&mut self, text: impl Into<Content>) -> &mut Self {
        self.response = Some(text.into());
        self
    }

    pub fn command(&mut self, command: &str) -> &mut Self {
        self.commands.push(command.into());
        self
    }

    pub fn calls(&mut self, of_type: &str, count: u32) -> &mut Self {
        self.calls.push(format!("{} = {count}", quoted(of_type)));
        self
    }

    /// Declares the score by the only weighted checks that pass. `&[]` declares 0.
    pub fn passes(&mut self, checks: &[&str]) -> &mut Self {
        self.outcome = Some(Outcome::Passes(checks.iter().map(|&id| id.into()).collect()));
        self
    }

    /// Declares the score by the only checks that fail. A gate among them declares 0.
    pub fn fails(&mut self, checks: &[&str]) -> &mut Self {
        self.outcome = Some(Outcome::Fails(checks.iter().map(|&id| id.into()).collect()));
        self
    }

    /// `weights` holds every check, and a gate's weight is 0.
    fn score(&self, class: Class, weights: &BTreeMap<&str, u32>) -> f64 {
        let weight =
            |id: &String| *weights.get(id.as_str()).unwrap_or_else(|| panic!("no check is called {id}"));
        let total: u32 = weights.values().sum();
        let passed = match (class, &self.outcome) {
            (Class::Gold | Class::Alternate, _) => total,
            (Class::Empty, _) => 0,
            (_, None) => panic!("{class:?} declares no score"),
            (_, Some(Outcome::Passes(ids))) => ids.iter().map(weight).sum(),
            (_, Some(Outcome::Fails(ids))) if ids.iter().any(|id| weight(id) == 0) => 0,
            (_, Some(Outcome::Fails(ids))) => total - ids.iter().map(weight).sum::<u32>(),
        };
        assert!(class != Class::Partial || (1..total).contains(&passed), "Partial must lie between 0 and 1");
        f64::from(passed) / f64::from(total)
    }

    pub(super) fn write(
        self,
        class: Class,
        weights: &BTreeMap<&str, u32>,
        settings: &mut Settings,
        to: &mut Files,
    ) {
        let mut toml = format!("score = {:.4}\n", self.score(class, weights));
        if let Some(response) = self.response {
            let text =
                String::from_utf8(response.file(File::PLAIN, settings).bytes).expect("a response is text");
            toml += &format!("response = {}\n", quoted(&text));
        }
        for (key, items) in [("delete", &self.deleted), ("commands", &self.commands)] {
            if !items.is_empty() {
                toml += &format!("{key} = {}\n", quoted_list(items));
            }
        }
        if !self.calls.is_empty() {
            toml += &format!("calls = {{ {} }}\n", self.calls.join(", "));
        }
        let folder = format!("acceptance/{}", class.folder());
        to.add(format!("{folder}/aiq-case.toml"), File::plain(toml));
        for (path, (content, mode)) in self.files {
            to.add(format!("{folder}/{path}"), content.file(mode, settings));
        }
    }
}
