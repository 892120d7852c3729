//! Text that a spreadsheet cannot take for a formula.

use std::borrow::Cow;

/// Apostrophes count too, so that [`unescape`] restores every text.
fn is_risky(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['\t', '\r', '\n'])
        || bare.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

pub fn escape(text: &str) -> Cow<'_, str> {
    if is_risky(text) { format!("'{text}").into() } else { text.into() }
}

pub fn unescape(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_risky(rest)).unwrap_or(text)
}

/// Between the names of the models that served one cell.
pub const MODEL_SEPARATOR: &str = " + ";
