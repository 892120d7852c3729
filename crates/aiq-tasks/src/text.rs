//! Text that an author saved, on any system.

use std::fs;
use std::path::Path;

use aiq_evidence::{Limits, Problem};

/// The largest text file that is read whole: an author's, or an answer.
pub(crate) const MAX_MB: u64 = 16;
pub(crate) const EXCERPT_CHARS: usize = 160;

/// Reads UTF-8, or UTF-16 with a byte-order mark. Lines end in `\n` in the result.
pub fn read(path: &Path) -> Result<String, Problem> {
    let problem = |message: String| Problem::new(path, None, message);
    let metadata = fs::metadata(path).map_err(|error| problem(error.to_string()))?;
    if !metadata.is_file() {
        return Err(problem("this is not a regular file".into()));
    }
    if metadata.len() > Limits::bytes(MAX_MB) {
        return Err(problem(format!("the file is larger than {MAX_MB} MB")));
    }
    let bytes = fs::read(path).map_err(|error| problem(error.to_string()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(offset) = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        let message = "this is not UTF-8 text; save the file as UTF-8";
        return Err(Problem::new(path, Some(line_at(&text, offset)), message));
    }
    Ok(text.replace("\r\n", "\n"))
}

/// Whether two names are the same, however their accents are composed. File systems and editors differ in that.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let composer = icu_normalizer::ComposingNormalizerBorrowed::new_nfc();
    a == b || (!a.is_ascii() && composer.normalize(a) == composer.normalize(b))
}

/// The line that holds a byte, counted from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The start of a text, short enough for one line of a note.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// An excerpt in quotes, with its line breaks written out.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", excerpt(text))
}

/// "1 row", "2 rows".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
