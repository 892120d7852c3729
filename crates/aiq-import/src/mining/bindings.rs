//! What a change's tests require of it that nobody could guess: its names, signatures and literals.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::code::{Code, squeezed, words};
use super::definitions::{self, Definition};
use super::parts::{ChangedFile, Parts};
use super::paths;
use super::{pattern, test_cases, unit_tests};

/// A test calls these without their own name.
const BY_CLASS_NAME: [&str; 3] = ["__init__", "__eq__", "constructor"];
/// A longer literal is the fix itself, as a template or a query is.
const LONGEST_LITERAL: usize = 240;
const MOST_LITERALS: usize = 30;
/// So many words in a row do not agree by chance.
const TELLING_WORDS: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Disclosure {
    /// By file. One that is new may have no signature.
    pub signatures: Vec<(String, Vec<String>)>,
    /// Of parameters, options and the like.
    pub names: Vec<String>,
    pub literals: Vec<String>,
    pub numbers: Vec<String>,
}

impl Disclosure {
    pub fn of(parts: &Parts, private: &BTreeSet<String>) -> Self {
        let in_tests = String::from_iter(parts.tests.iter().map(added_text));
        let codes = parts.tests.iter().flat_map(|file| &file.code);
        let whole_tests = String::from_iter(
            codes.flat_map(|code| test_cases::changed(code).into_iter().filter_map(|it| it.whole(code))),
        );
        let mut used = BTreeSet::from_iter(words(&in_tests).chain(words(&whole_tests)));
        used.retain(|word| !private.contains(*word));
        let in_test_files = BTreeSet::from_iter(parts.tests.iter().flat_map(|file| words(&file.after)));
        let mut disclosure = Self::default();
        for file in parts.sources.iter().filter(|file| {
            !(paths::name(&file.path).starts_with('_') && private.contains(paths::stem(&file.path)))
        }) {
            let signatures = signatures(file, [&used, &in_test_files], private);
            let is_required = used.contains(paths::stem(&file.path))
                || parts.hidden.has(&format!("{}{}", unit_tests::FOLDER, file.path));
            if !signatures.is_empty() || !parts.workspace.has(&file.path) && is_required {
                disclosure.signatures.push((file.path.clone(), signatures));
            }
        }
        let told = String::from_iter(
            disclosure.signatures.iter().flat_map(|(_, own)| own).map(|it| format!("{it}\n")),
        );
        let mut known = parts.known_words();
        known.extend(words(&told).chain(parts.tests.iter().flat_map(|file| words(&file.before))));
        let codes = || parts.sources.iter().flat_map(|file| &file.code);
        let brought = BTreeSet::from_iter(codes().flat_map(Code::added_code).flat_map(words));
        let fix = String::from_iter(codes().flat_map(Code::added_code).map(|line| format!("{line}\n")));
        let is_name = |word: &&str| {
            let is_error =
                ["Error", "Exception", "Warning"].iter().any(|end| word.ends_with(end) && word != end);
            let is_new = !known.contains(word)
                && !word.starts_with("__")
                && word.len() > 2
                && is_member(&in_tests, word)
                && !is_incidental(&fix, word);
            used.contains(word) && (is_new || is_error && !told.contains(word))
        };
        disclosure.names = brought.into_iter().filter(is_name).map(Into::into).collect();
        disclosure.numbers = numbers(parts, &fix, &in_tests);
        disclosure.literals = literals(parts, &in_tests);
        disclosure
            .literals
            .retain(|text| !words(text).any(|word| private.contains(word)) && !told.contains(text));
        disclosure.literals.truncate(MOST_LITERALS);
        disclosure
    }
}

fn added_text(file: &ChangedFile) -> String {
    let lines = Vec::from_iter(file.after.lines());
    let added = file
        .code
        .as_ref()
        .map_or_else(|| super::code::added_lines(&file.before, &file.after), |it| it.added.clone());
    let is_code = |line: &usize| file.code.as_ref().is_none_or(|code| code.has_added(&(*line..line + 1)));
    added.into_iter().filter(is_code).map(|line| format!("{}\n", lines[line])).collect()
}

/// `used` are the words of the changed tests, and `in_test_files` those of their whole files.
fn signatures(
    file: &ChangedFile,
    [used, in_test_files]: [&BTreeSet<&str>; 2],
    private: &BTreeSet<String>,
) -> Vec<String> {
    let Some(code) = &file.code else { return Vec::new() };
    let earlier = definitions::of(&Code::new(code.language, &file.before));
    let is_needed = |it: &Definition| {
        let name = match &it.owner {
            Some(owner) if BY_CLASS_NAME.contains(&&*it.name) => class_name(owner),
            Some(_) if it.name.starts_with("__") && it.name.ends_with("__") && !used.contains(&*it.name) => {
                it.name.trim_matches('_')
            }
            _ => &it.name,
        };
        let is_same_owner =
            |old: &&Definition| old.owner.as_deref().map(class_name) == it.owner.as_deref().map(class_name);
        let versions = Vec::from_iter(earlier.iter().filter(|old| old.name == it.name).filter(is_same_owner));
        let differs_for_callers = |old: &&Definition| {
            let old_words = BTreeSet::from_iter(words(&old.signature));
            old.signature != it.signature
                && (code.language.is_compiled() && types(&old.signature) != types(&it.signature)
                    || old.signature.matches(',').count() != it.signature.matches(',').count()
                    || !code.language.is_compiled()
                        && words(&it.signature).any(|word| !old_words.contains(word) && used.contains(word)))
        };
        let is_in_private = it.owner.iter().flat_map(|owner| words(owner)).any(|word| private.contains(word));
        // A compiler holds an unchanged call to the new signature too.
        let is_used = used.contains(name)
            || code.language.is_compiled() && !versions.is_empty() && in_test_files.contains(name);
        !is_in_private && is_used && versions.iter().all(differs_for_callers)
    };
    let needed = Vec::from_iter(definitions::of(code).into_iter().filter(is_needed));
    let mut lines: Vec<String> = Vec::new();
    for members in needed.chunk_by(|a, b| a.owner == b.owner) {
        let owner = members[0].owner.as_ref();
        lines.extend(owner.cloned());
        lines.extend(
            members.iter().map(|it| format!("{}{}", if owner.is_some() { "    " } else { "" }, it.signature)),
        );
    }
    lines.dedup();
    lines
}

/// A Rust or Go signature without the names of its parameters.
fn types(signature: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"([(,] ?)(mut )?\w+:? "));
    NAME.replace_all(signature, "$1").into()
}

/// Any other owner is known by its whole signature.
fn class_name(owner: &str) -> &str {
    words(owner)
        .skip_while(|word| !["class", "interface", "struct", "trait", "enum"].contains(word))
        .nth(1)
        .unwrap_or(owner)
}

/// Whether the tests use the word as a member, a keyword or a key, and not as a variable of their own.
fn is_member(in_tests: &str, word: &str) -> bool {
    let word = regex::escape(word);
    !word.starts_with(|it: char| it.is_ascii_digit())
        && pattern(&format!(r#"(\.|::|import |["']){word}\b|\b{word}(=[^=]|:[^=]|\()"#)).is_match(in_tests)
}

/// Whether the fix has the word as a variable of its own, or only calls it, as it does a library's methods.
fn is_incidental(fix: &str, word: &str) -> bool {
    let word = regex::escape(word);
    let count = |source: String| pattern(&source).find_iter(fix).count();
    count(format!(r"\b(const|let|var|mut) {word}\b|\b{word} :=")) > 0
        || count(format!(r"\.{word}\(")) == count(format!(r"\b{word}\b"))
}

/// The fix's new constants, such as a rate or a limit, if the tests have new numbers that could follow from them.
fn numbers(parts: &Parts, fix: &str, in_tests: &str) -> Vec<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d[\d_]*\.\d+\b|\b\d[\d_]+\b"));
    let all = |text: &str| BTreeSet::from_iter(NUMBER.find_iter(text).map(|it| it.as_str().to_owned()));
    let new = |text: &str, files: &[ChangedFile]| {
        files.iter().fold(all(text), |rest, file| &rest - &all(&file.before))
    };
    let brought = new(fix, &parts.sources).into_iter().filter(|_| !new(in_tests, &parts.tests).is_empty());
    brought.take(MOST_LITERALS).collect()
}

/// The fix's new texts, of which the tests hold a telling part.
fn literals(parts: &Parts, in_tests: &str) -> Vec<String> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\$?\{[^{}]*\}|%(\(\w+\))?[-+#\d.]*[a-z]|\\[nrt]"));
    let plain =
        |text: &str| format!(" {} ", Vec::from_iter(words(&PLACEHOLDER.replace_all(text, " "))).join(" "));
    let of_tests = Vec::from_iter(parts.tests.iter().flat_map(|file| match &file.code {
        Some(code) => Vec::from_iter(code.added_literals().map(String::from)),
        None => vec![added_text(file)],
    }));
    let plain_tests = Vec::from_iter(of_tests.iter().map(|text| plain(text)));
    let plain_code = format!(" {} ", Vec::from_iter(words(in_tests)).join(" "));
    let is_bound = |literal: &str| {
        let own = plain(literal);
        let own_words = Vec::from_iter(words(&own));
        let runs = own_words.windows(TELLING_WORDS).map(|run| format!(" {} ", run.join(" ")));
        let wholes = PLACEHOLDER.split(literal).map(plain).filter(|part| part.trim().len() >= 3);
        let is_mark = own_words.is_empty() && PLACEHOLDER.replace_all(literal, "").trim().len() >= 2;
        // A pattern need not be a literal, as JavaScript's are not.
        let is_held = |part: String| {
            plain_tests.iter().any(|test| test.contains(&part))
                || part.trim().contains(' ') && plain_code.contains(&part)
        };
        runs.chain(wholes).any(is_held)
            || plain_tests
                .iter()
                .any(|test| test.trim().len() >= 5 && own_words.len() >= TELLING_WORDS && own.contains(test))
            || is_mark && in_tests.contains(literal) && of_tests.iter().any(|test| test.contains(literal))
    };
    let fixed_part = |text: &str| squeezed(&PLACEHOLDER.replace_all(text, " "));
    let mut found = Vec::new();
    for (file, code) in parts.sources.iter().filter_map(|file| Some((file, file.code.as_ref()?))) {
        let is_import = |text: &str| code.lines.iter().any(|line| line.contains(text) && is_import(line));
        let earlier = BTreeSet::from_iter(
            Code::new(code.language, &file.before).literals.iter().map(|(_, text)| fixed_part(text)),
        );
        let is_new = |text: &&str| text.len() <= LONGEST_LITERAL && !earlier.contains(&fixed_part(text));
        // An expression inside a text is code, and stays hidden.
        let shown = |text: &str| {
            let text = pattern(r"\$?\{[^{}]*[(\[ ][^{}]*\}").replace_all(text, "{…}");
            squeezed(&pattern(r"\{(self|this)\.[_#]+").replace_all(&text, "{"))
        };
        found.extend(
            code.added_literals().filter(is_new).filter(|it| is_bound(it) && !is_import(it)).map(shown),
        );
    }
    let mut seen = BTreeSet::new();
    found.retain(|text| seen.insert(text.clone()));
    found
}

fn is_import(line: &str) -> bool {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^\s*import\b|\bfrom ['"]|\brequire\(|^\t(\w+ )?"\S+"$"#));
    IMPORT.is_match(line)
}

#[cfg(test)]
mod tests {
    use super::paths::Language;
    use super::*;

    fn told(language: Language, [before, after]: [&str; 2], used: &str, in_test_files: &str) -> Vec<String> {
        let file = ChangedFile::new("a", Some(language), before.into(), after.into());
        let [used, all] = [used, in_test_files].map(|text| BTreeSet::from_iter(words(text)));
        signatures(&file, [&used, &all], &BTreeSet::new())
    }

    #[test]
    fn a_changed_signature_is_told_although_its_call_did_not_change() {
        let texts =
            ["func Compare(o *V) {}\nfunc Other(o *V) {}\n", "func Compare(o V) {}\nfunc Other(o V) {}\n"];
        assert_eq!(told(Language::Go, texts, "v := New()", "Compare(v)"), ["func Compare(o V)"]);
    }

    #[test]
    fn a_method_is_told_whatever_its_name_and_however_it_is_called() {
        let methods =
            ["function", "__eq__", "__repr__", "__len__"].map(|name| format!("    def {name}(self)"));
        let class = format!("class Frame:\n{}: pass\n", methods.join(": pass\n"));
        let test = "assert repr(Frame()) == Frame().function()";
        assert_eq!(told(Language::Python, ["", &class], test, test)[1..], methods[..3]);
    }
}
