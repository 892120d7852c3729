use std::io::{self, Read, Write};

use aho_corasick::AhoCorasick;

const REPLACEMENT: &str = "[redacted]";
/// Shorter values, such as `1` or `true`, are no credentials, and replacing them would corrupt answers.
const SHORTEST: usize = 6;

/// Credentials that must not reach an artifact.
#[derive(Default)]
pub struct Secrets(Option<AhoCorasick>);

impl Secrets {
    /// Finds each value as it is, and as JSON writes it once or twice over.
    pub fn new(values: &[String]) -> Self {
        let escaped = |text: &String| {
            let quoted = serde_json::Value::from(text.as_str()).to_string();
            Some(quoted[1..quoted.len() - 1].to_owned())
        };
        let long = values.iter().map(|value| value.trim().to_owned()).filter(|value| value.len() >= SHORTEST);
        let forms: Vec<String> =
            long.flat_map(|value| std::iter::successors(Some(value), escaped).take(3)).collect();
        Self((!forms.is_empty()).then(|| AhoCorasick::new(forms).expect("credentials are short")))
    }

    pub fn occur_in(&self, bytes: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|finder| finder.is_match(bytes))
    }

    /// Copies a stream of any length with the credentials replaced.
    pub fn copy(&self, mut from: impl Read, mut to: impl Write) -> io::Result<()> {
        match &self.0 {
            None => io::copy(&mut from, &mut to).map(drop),
            Some(finder) => {
                finder.try_stream_replace_all_with(from, to, |_, _, to| to.write_all(REPLACEMENT.as_bytes()))
            }
        }
    }

    pub fn redact(&self, text: &str) -> String {
        match &self.0 {
            None => text.into(),
            Some(finder) => finder.replace_all(text, &vec![REPLACEMENT; finder.patterns_len()]),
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
}
