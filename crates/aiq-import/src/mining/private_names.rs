//! Keeps a task from requiring the names that its change chose for itself.

use std::collections::BTreeSet;

use super::code::words;
use super::parts::{ChangedFile, Parts};
use super::paths::{self, Language};
use super::tree::Tree;
use super::{definitions, pattern, test_cases};

/// Names that the change brings in as private, which another right answer would not have.
pub fn of(parts: &Parts) -> BTreeSet<String> {
    let known = parts.known_words();
    let defined = Vec::from_iter(parts.sources.iter().flat_map(|file| &file.code).flat_map(definitions::of));
    let is_private = |name: &str| defined.iter().filter(|it| it.name == name).all(|it| it.is_private);
    let modules = parts.sources.iter().map(|file| paths::stem(&file.path));
    let modules = modules.filter(|stem| stem.starts_with('_') && !stem.ends_with("__"));
    // A module that only its own crate can name is told as a new file.
    let names = defined
        .iter()
        .filter(|it| !it.signature.starts_with("mod "))
        .map(|it| it.name.as_str())
        .chain(modules);
    names.filter(|name| !known.contains(name) && is_private(name)).map(Into::into).collect()
}

/// Takes the tests that use such names out of Rust and Go files. Gives the names that any test used.
pub fn drop_uses(parts: &mut Parts, private: &BTreeSet<String>) -> BTreeSet<String> {
    let mut used = BTreeSet::new();
    for file in &mut parts.tests {
        let Some(code) = &file.code else { continue };
        let text = if code.language.is_compiled() { code.bare.join("\n") } else { file.after.clone() };
        let own = BTreeSet::from_iter(words(&text).filter(|word| private.contains(*word)).map(String::from));
        if code.language.is_compiled() && !own.is_empty() {
            let rest = test_cases::without_uses(code.language, &file.after, &own);
            parts.hidden.set_text(&file.path, rest.clone());
            *file = ChangedFile::new(&file.path, Some(code.language), file.before.clone(), rest);
        }
        used.extend(own);
    }
    used
}

/// Gold as someone else might have named it. A test that fails on this binds a private name.
pub fn renamed(gold: &Tree, names: &BTreeSet<String>) -> Tree {
    let any =
        pattern(&format!(r"\b({})\b", Vec::from_iter(names.iter().map(|it| regex::escape(it))).join("|")));
    let rename = |text: &str| any.replace_all(text, "${1}_renamed").into_owned();
    let mut other = Tree::default();
    for (path, file) in &gold.files {
        // A file that moves must be one that its language finds by that name.
        let own = if Language::of(path) == Some(Language::Go) { path.clone() } else { rename(path) };
        other.files.insert(own.clone(), file.clone());
        if any.is_match(gold.text(path)) {
            other.set_text(&own, rename(gold.text(path)));
        }
    }
    other
}
