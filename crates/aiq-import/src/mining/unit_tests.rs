//! Rust's unit tests lie in the file that an answer changes. A copy of their module is added to that file for the run.

use std::ops::Range;

use super::code::Code;
use super::paths::Language;

/// The name of each copy, and so a part of its tests' names.
pub const MODULE: &str = "aiq_hidden_tests";
/// Where the copies lie in `hidden/`.
pub const FOLDER: &str = ".aiq-unit-tests/";

/// The file's test module, under the name [`MODULE`].
pub fn module(text: &str) -> Option<String> {
    let code = Code::new(Language::Rust, text);
    let (lines, head) = find(&code)?;
    let [attributes, body] = [lines.start..head, head + 1..lines.end].map(|lines| code.text(lines));
    Some(format!("\n{attributes}mod {MODULE} {{\n{body}"))
}

pub fn without_module(text: &str) -> String {
    let code = Code::new(Language::Rust, text);
    find(&code)
        .map_or(text.into(), |(lines, _)| code.text(0..lines.start) + &code.text(lines.end..code.lines.len()))
}

fn find(code: &Code) -> Option<(Range<usize>, usize)> {
    code.declarations(0..code.lines.len()).into_iter().rfind(|(lines, head)| {
        let bare = code.bare[*head].trim_start_matches("pub ");
        bare.starts_with("mod ")
            && bare.ends_with('{')
            && code.bare[lines.start..*head]
                .iter()
                .any(|it| it.contains("cfg(test)") || it.contains("cfg(all(test"))
    })
}
