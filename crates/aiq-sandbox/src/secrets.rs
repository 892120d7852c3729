use std::io::{self, Read, Write};

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Shorter values, such as `1` or `true`, are no credentials, and replacing them would corrupt answers.
const SHORTEST: usize = 6;

/// Shorter pieces of Base64 occur by chance.
const SHORTEST_ENCODED: usize = 12;

/// What Python and JavaScript escape in a part of an address.
const IN_ADDRESS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_COMPONENT: &AsciiSet = &IN_ADDRESS.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

/// Credentials that must not reach an artifact.
#[derive(Default)]
pub struct Secrets(Option<AhoCorasick>);

impl Secrets {
    pub const REPLACEMENT: &str = "[redacted]";

    /// Finds each value as it is, line by line, as JSON writes it once or twice over, in an address, and in Base64.
    pub fn new(values: &[String]) -> Self {
        let escaped = |text: &String| {
            let quoted = serde_json::Value::from(text.as_str()).to_string();
            Some(quoted[1..quoted.len() - 1].to_owned())
        };
        let long = values.iter().map(|value| value.trim().to_owned()).filter(|value| value.len() >= SHORTEST);
        let mut forms = Vec::new();
        for value in long {
            forms.extend(in_base64(&value));
            let is_key_line = |line: &&str| line.len() >= SHORTEST_ENCODED && !line.starts_with("-----");
            forms.extend(value.lines().map(str::trim).filter(is_key_line).map(String::from));
            forms.extend([IN_ADDRESS, IN_COMPONENT].map(|set| utf8_percent_encode(&value, set).to_string()));
            forms.extend(escaped(&value).map(|json| in_ascii(&json)));
            forms.extend(std::iter::successors(Some(value), escaped).take(3));
        }
        Self((!forms.is_empty()).then(|| AhoCorasick::new(forms).expect("credentials are short")))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn occur_in_stream(&self, stream: impl Read) -> io::Result<bool> {
        let Some(finder) = &self.0 else { return Ok(false) };
        Ok(finder.stream_find_iter(stream).next().transpose()?.is_some())
    }

    pub fn occur_in(&self, bytes: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|finder| finder.is_match(bytes))
    }

    /// Copies a stream of any length with the credentials replaced.
    pub fn copy(&self, mut from: impl Read, mut to: impl Write) -> io::Result<()> {
        match &self.0 {
            None => io::copy(&mut from, &mut to).map(drop),
            Some(finder) => finder
                .try_stream_replace_all_with(from, to, |_, _, to| to.write_all(Self::REPLACEMENT.as_bytes())),
        }
    }

    pub fn redact(&self, text: &str) -> String {
        match &self.0 {
            None => text.into(),
            Some(finder) => finder.replace_all(text, &vec![Self::REPLACEMENT; finder.patterns_len()]),
        }
    }

    /// Stores a stream with the credentials replaced.
    pub fn store(
        &self,
        mut from: impl Read,
        artifacts: &aiq_evidence::Artifacts,
    ) -> miette::Result<aiq_evidence::Digest> {
        match self.0 {
            None => artifacts.put_reader(from),
            Some(_) => artifacts.put_with(|to| self.copy(&mut from, to)),
        }
    }
}

/// As Python writes JSON.
fn in_ascii(text: &str) -> String {
    let escaped =
        |unit: u16| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    text.encode_utf16().map(escaped).collect()
}

/// What a value becomes within longer text, such as an HTTP login, for each of the three places at which it can start.
/// It comes in pieces, since a line break can fall anywhere.
fn in_base64(value: &str) -> impl Iterator<Item = String> {
    let pieces = |skipped: usize| {
        value.as_bytes()[skipped..]
            .chunks_exact(SHORTEST_ENCODED / 4 * 3)
            .map(|piece| BASE64_STANDARD.encode(piece))
    };
    (0..3).flat_map(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_found_across_reads_and_inside_json() {
        let secrets = Secrets::new(&["pa\"ss\\word".into(), "1".into()]);
        let mut copied = Vec::new();
        let stream = (&b"1 pa\"ss"[..]).chain(&br#"\word {"key":"pa\"ss\\word"}"#[..]);
        secrets.copy(stream, &mut copied).unwrap();
        assert_eq!(copied, br#"1 [redacted] {"key":"[redacted]"}"#);
    }

    #[test]
    fn a_credential_is_found_as_everyday_tools_write_it() {
        let secrets =
            Secrets::new(&["dummy-pé&ss!1".into(), "-----BEGIN-----\ndummyLine0123\ndummyLine4567".into()]);
        for written in [r"dummy-p\u00e9&ss!1", "dummy-p%C3%A9%26ss!1", "dummy-p%C3%A9%26ss%211"] {
            assert_eq!(secrets.redact(written), Secrets::REPLACEMENT);
        }
        assert_eq!(secrets.redact("dummyLine0123 dummyLine4567"), "[redacted] [redacted]");
        let mut wrapped = BASE64_STANDARD.encode("dummy-key-0123456789abcdefgh");
        wrapped.insert(18, '\n');
        assert_eq!(
            Secrets::new(&["dummy-key-0123456789abcdefgh".into()])
                .redact(&wrapped)
                .matches("[redacted]")
                .count(),
            2
        );
    }

    #[test]
    fn a_credential_is_found_in_base64_wherever_it_starts() {
        let secrets = Secrets::new(&["dummy-key-0123456789".into()]);
        for user in ["", "a", "me", "you"] {
            assert!(
                secrets.occur_in(BASE64_STANDARD.encode(format!("{user}:dummy-key-0123456789")).as_bytes())
            );
        }
    }
}
