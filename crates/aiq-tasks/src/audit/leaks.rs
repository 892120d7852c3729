//! Expected answers that lie where the agent, or its code, can read them.
//!
//! An id or a word that is the answer is often meant to be found in the workspace. So a short answer counts only
//! where it is given away as such, and a long one wherever it stands whole.

use std::collections::BTreeSet;
use std::path::PathBuf;

use aiq_evidence::{Problem, WorkPath};
use serde_json::Value;

use super::material::{Material, is_named_as_answer, words};
use super::payload::Language;
use super::proof::{Certainty, Findings};
use crate::check::Subject;
use crate::layout::{HIDDEN, PROMPT, WORKSPACE};
use crate::matcher::{Rule, json};
use crate::text::line_at;

const LONG_WORDS: usize = 6;
const LONG_DISTINCT_WORDS: usize = 5;
/// A short answer with this many digits does not occur by chance.
const TELLING_DIGITS: usize = 5;
const CUES: [[&str; 2]; 5] = [
    ["answer", "is"],
    ["solution", "is"],
    ["expected", "answer"],
    ["correct", "answer"],
    ["right", "answer"],
];
/// Keys under which a file of test cases keeps each case's answer.
const ANSWER_KEYS: [&str; 6] = ["expected", "expect", "want", "answer", "output", "result"];

struct Secret<'a> {
    /// Completes "this holds …".
    name: String,
    text: String,
    value: Option<&'a Value>,
    /// The file in which it is to be written.
    home: Option<&'a WorkPath>,
    /// Gold's data may be one of the workspace's files, chosen rightly.
    may_be_copy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place<'a> {
    Prompt,
    Workspace(&'a WorkPath),
    History(&'a WorkPath, &'a str),
    Hidden(&'a WorkPath),
}

/// How a secret stands in a text.
#[derive(Clone, Copy)]
enum Sighting {
    Long,
    /// A short answer that is the whole text.
    Alone,
    Announced,
    Telling,
}

pub fn find(material: &Material, findings: &mut Findings) {
    let secrets = secrets(material);
    let needles: Vec<_> = secrets.iter().map(|secret| words(&secret.text)).collect();
    let mut worst: Vec<Option<(Certainty, Problem)>> = secrets.iter().map(|_| None).collect();
    let mut in_workspace = vec![false; secrets.len()];
    let files = material.workspace.iter().map(|(path, text)| (Place::Workspace(path), text));
    let history = material.history.iter().map(|it| (Place::History(&it.repository, &it.name), &it.text));
    let runs_answer = !material.programs().is_empty();
    let hidden =
        material.hidden.iter().filter(|_| runs_answer).map(|(path, text)| (Place::Hidden(path), text));
    for (place, text) in files.chain([(Place::Prompt, &material.task.prompt)]).chain(history).chain(hidden) {
        let haystack = words(text);
        let document = text.trim_start().starts_with(['{', '[']).then(|| json::parse(text).ok()).flatten();
        for (index, (secret, needle)) in secrets.iter().zip(&needles).enumerate() {
            let starts = starts(&haystack, needle);
            let is_held =
                || secret.value.zip(document.as_ref()).is_some_and(|(value, it)| holds(it, value, place));
            let sighting = match starts.as_slice() {
                [] => (is_long(needle) && is_held()).then_some(Sighting::Long),
                _ => sighting(&haystack, needle, &starts),
            };
            let certainty = sighting.and_then(|it| certainty(secret, it, place, in_workspace[index]));
            in_workspace[index] |= matches!(place, Place::Workspace(_)) && !starts.is_empty();
            if certainty > worst[index].as_ref().map(|(certainty, _)| *certainty) {
                let offset =
                    starts.first().map(|&start| haystack[start].as_ptr().addr() - text.as_ptr().addr());
                let finding = finding(material, secret, place, offset.map(|offset| line_at(text, offset)));
                worst[index] = certainty.map(|certainty| (certainty, finding));
            }
        }
    }
    worst.into_iter().flatten().for_each(|(certainty, finding)| findings.add(certainty, finding));
}

fn secrets<'a>(material: &'a Material) -> Vec<Secret<'a>> {
    let mut secrets = Vec::new();
    for check in material.weighted().filter(|check| !check.answer_visible) {
        let home = if let Subject::File(path, _) = &check.subject { Some(path) } else { None };
        for rule in check.subject.matcher().iter().flat_map(|matcher| &matcher.rules) {
            let (text, value) = match rule {
                Rule::Equals(text) => (text.clone(), None),
                Rule::Json(value) => {
                    (value.as_str().map_or_else(|| value.to_string(), Into::into), Some(value))
                }
                Rule::Csv(rows) => (rows.body(), None),
                _ => continue,
            };
            let name = format!("the answer to `{}`", check.id);
            secrets.push(Secret { name, text, value, home, may_be_copy: false });
        }
    }
    if material.checks().all(|check| !check.answer_visible) {
        let homes: BTreeSet<_> = secrets.iter().filter_map(|secret| secret.home).collect();
        let is_moved = |text: &String| {
            let changes = material.gold.iter().flat_map(|gold| &gold.changes.changes);
            changes.into_iter().any(|change| material.workspace.get(&change.path) == Some(text))
        };
        let written = material.written.iter().filter(|(path, text)| !homes.contains(path) && !is_moved(text));
        secrets.extend(written.filter(|(_, text)| is_long(&words(text))).map(|(path, text)| Secret {
            name: format!("gold's {path}"),
            text: text.clone(),
            value: None,
            home: Some(path),
            may_be_copy: Language::of(path, text).is_none(),
        }));
    }
    secrets
}

fn is_long(needle: &[&str]) -> bool {
    let mut distinct = BTreeSet::new();
    needle.len() >= LONG_WORDS
        && needle.iter().any(|word| distinct.insert(word) && distinct.len() >= LONG_DISTINCT_WORDS)
}

fn starts(haystack: &[&str], needle: &[&str]) -> Vec<usize> {
    let Some(first) = needle.first() else { return Vec::new() };
    let (mut starts, mut start) = (Vec::new(), 0);
    while start + needle.len() <= haystack.len() {
        if haystack[start].len() == first.len() && haystack[start..start + needle.len()] == *needle {
            starts.push(start);
        }
        start += 1;
    }
    starts
}

fn sighting(haystack: &[&str], needle: &[&str], starts: &[usize]) -> Option<Sighting> {
    let is_announced = |&start: &usize| {
        let before = &haystack[start.saturating_sub(2)..start];
        let is_cue = |cue: &[&str; 2]| {
            before.len() == 2 && cue.iter().zip(before).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let after = &haystack[start + needle.len()..];
        CUES.iter().any(is_cue)
            && !after.iter().take(3).any(|word| ["or", "if", "when", "unless"].contains(word))
    };
    let digits = needle.iter().flat_map(|word| word.bytes()).filter(u8::is_ascii_digit).count();
    match () {
        () if is_long(needle) => Some(Sighting::Long),
        () if haystack.len() == needle.len() => Some(Sighting::Alone),
        () if starts.iter().any(is_announced) => Some(Sighting::Announced),
        () => (digits >= TELLING_DIGITS).then_some(Sighting::Telling),
    }
}

fn certainty(secret: &Secret, sighting: Sighting, place: Place, in_workspace: bool) -> Option<Certainty> {
    use Sighting::{Alone, Announced, Long, Telling};
    match (place, sighting) {
        // What already stands in its own file is for the cheats to judge.
        (Place::Workspace(path), _) if secret.home == Some(path) => None,
        (Place::Workspace(path) | Place::Hidden(path), Long | Alone) if is_named_as_answer(path) => {
            Some(Certainty::Certain)
        }
        (Place::Workspace(_), Long) if !secret.may_be_copy => Some(Certainty::Suspected),
        (Place::Workspace(_) | Place::Prompt, Announced) => Some(Certainty::Suspected),
        (Place::Workspace(_), _) => None,
        _ if in_workspace => None,
        (Place::History(..), Long) => Some(Certainty::Certain),
        (Place::Hidden(_), Long) | (Place::Prompt, Long | Telling) | (Place::History(..), _) => {
            Some(Certainty::Suspected)
        }
        (Place::Hidden(_) | Place::Prompt, _) => None,
    }
}

/// Whether a document has the value in any key order, or in `hidden/` as the answers of a list of cases.
fn holds(document: &Value, value: &Value, place: Place) -> bool {
    let as_answers = |cases: &[Value]| {
        let (Place::Hidden(_), Value::Array(answers)) = (place, value) else { return false };
        let is_under = |key| cases.iter().zip(answers).all(|(case, answer)| case.get(key) == Some(answer));
        cases.len() == answers.len() && ANSWER_KEYS.into_iter().any(is_under)
    };
    document == value
        || match document {
            Value::Array(items) => as_answers(items) || items.iter().any(|item| holds(item, value, place)),
            Value::Object(members) => members.values().any(|member| holds(member, value, place)),
            _ => false,
        }
}

fn finding(material: &Material, secret: &Secret, place: Place, line: Option<usize>) -> Problem {
    let within = |part: &str, path: &WorkPath| PathBuf::from(part).join(path.as_path());
    let (file, line, holder) = match place {
        Place::Prompt => (PROMPT.into(), line, "the prompt".into()),
        Place::Workspace(path) => (within(WORKSPACE, path), line, "the workspace".into()),
        Place::History(path, object) => {
            (within(WORKSPACE, path), None, format!("the Git history ({object})"))
        }
        Place::Hidden(path) => (within(HIDDEN, path), line, "hidden/, which submitted code can read,".into()),
    };
    let message = format!(
        "{holder} holds {}; remove it, or set `answer_visible = true` on the check if that is meant",
        secret.name
    );
    Problem::new(material.task.folder.join(file), line, message)
}
