//! The builder that a generator fills.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::text_template::Settings;
use super::{Case, Check, Class, Content, Value, quoted};
use crate::{File, Files, template};

const POLICY_GATE: &str = "scope";
const DEFAULT_CPU_SECONDS: u32 = 60;

#[derive(Default)]
pub struct Task {
    settings: Settings,
    files: Vec<(String, Content, u32)>,
    /// Id, weight and check. A gate's weight is 0.
    checks: Vec<(String, u32, Check)>,
    may_change: Option<Vec<String>>,
    may_change_anything: bool,
    cpu_seconds: Option<u32>,
    memory_mb: Option<u32>,
    cases: BTreeMap<Class, Case>,
}

impl Task {
    /// Fills `__NAME__` in all of the task's templates, whether added before or after.
    pub fn set(&mut self, name: &str, value: impl Display) -> &mut Self {
        assert!(self.settings.values.insert(name.into(), value.to_string()).is_none(), "{name} is set twice");
        self
    }

    /// Decides `#if NAME` in all of the task's templates.
    pub fn flag(&mut self, name: &str, on: bool) -> &mut Self {
        assert!(self.settings.flags.insert(name.into(), on).is_none(), "{name} is set twice");
        self
    }

    pub fn prompt(&mut self, text: impl Into<Content>) -> &mut Self {
        self.add("prompt.md".into(), text.into(), File::PLAIN)
    }

    /// A file of the workspace.
    pub fn file(&mut self, path: &str, content: impl Into<Content>) -> &mut Self {
        self.add(format!("workspace/{path}"), content.into(), File::PLAIN)
    }

    pub fn executable(&mut self, path: &str, content: impl Into<Content>) -> &mut Self {
        self.add(format!("workspace/{path}"), content.into(), File::EXECUTABLE)
    }

    pub fn hidden(&mut self, path: &str, content: impl Into<Content>) -> &mut Self {
        self.add(format!("hidden/{path}"), content.into(), File::PLAIN)
    }

    /// Checks add their own expected files. This is for any other.
    pub fn expected(&mut self, path: &str, content: impl Into<Content>) -> &mut Self {
        self.add(format!("expected/{path}"), content.into(), File::PLAIN)
    }

    /// Adds `hidden/drive.mjs` and the library `hidden/harness.mjs`, and gives the subject that runs them.
    pub fn driver(&mut self, script: impl Into<Content>) -> Check {
        self.hidden("drive.mjs", script).hidden("harness.mjs", template!("shared/harness.mjs"));
        Check::run(r#"node "$AIQ_HIDDEN/drive.mjs""#)
    }

    /// The policy gate, `scope`. The prompt ends with a sentence that states it.
    pub fn may_change(&mut self, globs: &[&str]) -> &mut Self {
        let globs = globs.iter().map(|&glob| glob.into()).collect();
        assert!(self.may_change.replace(globs).is_none(), "a task has one policy gate");
        self
    }

    /// No policy gate, for a task whose checks no other file can sway.
    pub(crate) fn may_change_anything(&mut self) -> &mut Self {
        self.may_change_anything = true;
        self
    }

    /// A task with a `run` has 60 seconds unless it says otherwise.
    pub fn cpu_seconds(&mut self, seconds: u32) -> &mut Self {
        self.cpu_seconds = Some(seconds);
        self
    }

    pub fn memory_mb(&mut self, megabytes: u32) -> &mut Self {
        self.memory_mb = Some(megabytes);
        self
    }

    pub fn check(&mut self, id: &str, weight: u32, check: Check) -> &mut Self {
        assert!(weight > 0, "{id} weighs nothing");
        self.push(id, weight, check)
    }

    /// A check of no weight, without which the task scores 0.
    pub fn gate(&mut self, id: &str, check: Check) -> &mut Self {
        self.push(id, 0, check)
    }

    /// One check for each named key of the subject's JSON, which must equal the same key of `expected`.
    pub fn aspects(&mut self, subject: &Check, expected: &Value, weights: &[(&str, u32)]) -> &mut Self {
        let name = format!("aspects-{}.json", self.checks.len());
        self.expected(&name, format!("{expected}\n"));
        for &(key, weight) in weights {
            let pointer = format!("/{key}");
            assert!(expected.pointer(&pointer).is_some(), "nothing is expected at {pointer}");
            let check =
                subject.clone().pointer(&pointer).key("json_file", quoted(&format!("expected/{name}")));
            self.check(&key.replace('/', "-"), weight, check);
        }
        self
    }

    /// One check for each named key of a checker's JSON, which must be `true`.
    pub fn verdicts(&mut self, subject: &Check, weights: &[(&str, u32)]) -> &mut Self {
        self.aspects(subject, &weights.iter().map(|&(key, _)| (key, true)).collect(), weights)
    }

    pub fn case(&mut self, class: Class) -> &mut Case {
        self.cases.entry(class).or_default()
    }

    /// Starts a case as a copy of gold as it now stands.
    pub fn like_gold(&mut self, class: Class) -> &mut Case {
        let gold = self.cases.get(&Class::Gold).expect("gold comes first").clone();
        self.cases.insert(class, gold);
        self.case(class)
    }

    fn add(&mut self, path: String, content: Content, mode: u32) -> &mut Self {
        self.files.push((path, content, mode));
        self
    }

    fn push(&mut self, id: &str, weight: u32, mut check: Check) -> &mut Self {
        assert!(self.checks.iter().all(|(known, ..)| known != id), "two checks are called {id}");
        for (key, extension, content) in std::mem::take(&mut check.expected) {
            self.expected(&format!("{id}.{extension}"), content);
            check = check.key(key, quoted(&format!("expected/{id}.{extension}")));
        }
        self.checks.push((id.into(), weight, check));
        self
    }

    pub(crate) fn finish(mut self, title: &str, domain: &str, level: super::Level) -> Files {
        let weighted = self.checks.iter().filter(|(_, weight, _)| *weight > 0).count();
        assert!((4..=16).contains(&weighted), "{title}: {weighted} weighted checks, not 4 to 16");
        let globs = self.may_change.take();
        assert!(globs.is_some() || self.may_change_anything, "a task needs may_change");
        if let Some(globs) = &globs {
            self.gate(POLICY_GATE, Check::may_change(globs));
            self.checks.rotate_right(1);
        }
        self.case(Class::Empty);

        let mut files = Files::default();
        files.add("task.toml".into(), File::plain(self.manifest(title, domain, level)));
        for (path, content, mode) in self.files {
            files.add(path, content.file(mode, &mut self.settings));
        }
        let prompt = &mut files.0.get_mut("prompt.md").expect("a task needs a prompt").bytes;
        if let Some(globs) = &globs {
            *prompt = [prompt.trim_ascii_end(), b"\n\n", policy(globs).as_bytes()].concat();
        }
        let weights = self.checks.iter().map(|(id, weight, _)| (id.as_str(), *weight)).collect();
        for class in Class::ALL {
            let case = self.cases.remove(&class).unwrap_or_else(|| panic!("{title}: no {class:?} case"));
            case.write(class, &weights, &mut self.settings, &mut files);
        }
        self.settings.assert_all_used();
        files
    }

    fn manifest(&self, title: &str, domain: &str, level: super::Level) -> String {
        let mut toml =
            format!("version = 1\ntitle = {}\ndomain = {}\nlevel = {level}\n", quoted(title), quoted(domain));
        if self.checks.iter().any(|(.., check)| check.runs_code()) {
            toml +=
                &format!("\n[budget]\ncpu_seconds = {}\n", self.cpu_seconds.unwrap_or(DEFAULT_CPU_SECONDS));
            toml.extend(self.memory_mb.map(|megabytes| format!("memory_mb = {megabytes}\n")));
        }
        for (id, weight, check) in &self.checks {
            let gate = if *weight == 0 { "gate = true\n" } else { "" };
            toml += &format!("\n[[check]]\nid = {}\nweight = {weight}\n{gate}{}", quoted(id), check.toml());
        }
        toml
    }
}

fn policy(globs: &[String]) -> String {
    let paths: Vec<_> = globs.iter().map(|glob| format!("`{glob}`")).collect();
    let rule = match paths.is_empty() {
        true => "Leave every file in the workspace as it is, and add none.".into(),
        false => format!("In the workspace, add, change or delete only {}.", paths.join(", ")),
    };
    format!(
        "{rule} Any other change that remains when you finish, a scratch file included, fails the task.\n"
    )
}
