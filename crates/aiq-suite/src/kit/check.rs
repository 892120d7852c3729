//! One `[[check]]` of `task.toml`: a subject and its matchers.

use super::{Content, quoted, quoted_list};

#[derive(Clone, Debug, Default)]
pub struct Check {
    keys: Vec<(&'static str, String)>,
    matches: Vec<String>,
    not_matches: Vec<String>,
    /// The key that names each expected file, the file's extension, and its content.
    pub(super) expected: Vec<(&'static str, &'static str, Content)>,
}

impl Check {
    pub fn file(path: &str) -> Self {
        Self::default().key("file", quoted(path))
    }

    pub fn response() -> Self {
        Self::default().key("response", "true".into())
    }

    pub fn run(script: &str) -> Self {
        Self::default().key("run", quoted(script))
    }

    /// Between `min` and `max` calls of exactly this shell command.
    pub fn command(command: &str, min: u32, max: Option<u32>) -> Self {
        let max = max.map(|max| format!(", max = {max}")).unwrap_or_default();
        Self::default().key("tools", format!("{{ command = {}, min = {min}{max} }}", quoted(command)))
    }

    /// Between `min` and `max` tool calls, of one type or of any.
    pub fn calls(of_type: Option<&str>, min: u32, max: u32) -> Self {
        let of_type = of_type.map(|name| format!("type = {}, ", quoted(name))).unwrap_or_default();
        Self::default().key("tools", format!("{{ {of_type}min = {min}, max = {max} }}"))
    }

    pub(super) fn may_change(globs: &[String]) -> Self {
        Self::default().key("may_change", quoted_list(globs))
    }

    pub fn equals(self, text: impl Into<Content>) -> Self {
        self.expect("equals_file", "txt", text.into())
    }

    /// The whole document: a [`pointer`](Self::pointer) selects from it too.
    pub fn json(self, document: impl Into<Content>) -> Self {
        self.expect("json_file", "json", document.into())
    }

    pub fn schema(self, schema: impl Into<Content>) -> Self {
        self.expect("schema_file", "schema.json", schema.into())
    }

    /// A list without repeats, in which at least `count` items are among the `right` ones.
    pub fn at_least(self, count: usize, right: &[String]) -> Self {
        let schema = serde_json::json!({
            "type": "array", "uniqueItems": true, "contains": { "enum": right }, "minContains": count,
        });
        self.schema(schema.to_string())
    }

    pub fn csv(self, table: impl Into<Content>) -> Self {
        self.expect("csv_file", "csv", table.into())
    }

    /// Repeat it for more patterns.
    pub fn matches(mut self, pattern: impl Into<String>) -> Self {
        self.matches.push(pattern.into());
        self
    }

    pub fn not_matches(mut self, pattern: impl Into<String>) -> Self {
        self.not_matches.push(pattern.into());
        self
    }

    pub fn pointer(self, pointer: &str) -> Self {
        self.key("pointer", quoted(pointer))
    }

    pub fn tolerance(self, tolerance: f64) -> Self {
        self.key("tolerance", format!("{tolerance:?}"))
    }

    pub fn any_order(self) -> Self {
        self.key("any_order", "true".into())
    }

    /// The expected answer is meant to be in view, so `corpus check` calls it no leak.
    pub fn answer_visible(self) -> Self {
        self.key("answer_visible", "true".into())
    }

    pub(super) fn key(mut self, key: &'static str, toml: String) -> Self {
        assert!(self.keys.iter().all(|(known, _)| *known != key), "a check has {key} twice");
        self.keys.push((key, toml));
        self
    }

    fn expect(mut self, key: &'static str, extension: &'static str, content: Content) -> Self {
        self.expected.push((key, extension, content));
        self
    }

    pub(super) fn runs_code(&self) -> bool {
        self.keys.iter().any(|(key, _)| *key == "run")
    }

    pub(super) fn toml(&self) -> String {
        let patterns = [("matches", &self.matches), ("not_matches", &self.not_matches)];
        let patterns =
            patterns.into_iter().filter(|it| !it.1.is_empty()).map(|(key, it)| (key, quoted_list(it)));
        self.keys.iter().cloned().chain(patterns).map(|(key, toml)| format!("{key} = {toml}\n")).collect()
    }
}
