//! Credentials that a repository tracks, which an agent would send to its provider.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use globset::GlobSet;
use miette::Result;
use regex::Regex;
use serde::Serialize;

use super::git::Repository;
use super::{paths, pattern, tree};

/// A larger file is data.
const LARGEST_SEARCHED: u64 = 2 << 20;
const SETTINGS: [&str; 6] = [".env", ".netrc", ".npmrc", ".pypirc", "credentials", "secrets."];

static KINDS: LazyLock<[(&str, Regex); 8]> = LazyLock::new(|| {
    [
        ("a private key", r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----"),
        ("an AWS key", r"(AKIA|ASIA)[0-9A-Z]{16}"),
        ("a GitHub or GitLab token", r"gh[pousr]_[0-9A-Za-z]{30,}|github_pat_[0-9A-Za-z_]{30,}|glpat-[0-9A-Za-z_-]{20,}"),
        ("a model provider's key", r"(?-u:\b)sk-[0-9A-Za-z_-]{0,20}[0-9A-Za-z]{20,}"),
        ("a Google key", r"AIza[0-9A-Za-z_-]{35}"),
        ("a Slack, Stripe, npm or PyPI token", r"xox[abprs]-[0-9A-Za-z-]{20,}|[sr]k_live_[0-9A-Za-z]{16,}|npm_[0-9A-Za-z]{36}|pypi-AgE[0-9A-Za-z_-]{40,}"),
        ("a password in an address", r"://[0-9A-Za-z_.-]+:[^\s/@:$<{%'\x22]{10,}@[0-9A-Za-z]"),
        ("a password or token", r#"(?i-u)(secret|password|token|api_?key)[a-z_]*["']? *[=:] *["'][a-z+/_-]*[0-9][a-z0-9+/=_-]{19,}["']"#),
    ]
    .map(|(kind, source)| (kind, pattern(source)))
});
/// In a file that is meant for them, any value counts.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?im)^[^#\n]*(secret|password|passwd|token|key|_auth)\w*["']?[ =:]+["']?[^\s$<{"']{6,}"#)
});

/// It never holds the value.
#[derive(Clone, Debug, Serialize)]
pub struct Secret {
    pub path: String,
    pub line: usize,
    pub kind: &'static str,
    /// One that has the file so.
    pub commit: String,
}

/// One for each path, in any version that a task could hold.
pub fn find(repository: &Repository, commits: &[&String]) -> Result<Vec<Secret>> {
    let mut searched = HashSet::new();
    let mut found = BTreeMap::new();
    for &commit in commits {
        let mut listed = tree::wanted(repository.list(commit)?, &GlobSet::empty());
        listed.retain(|it| {
            it.bytes.is_some_and(|bytes| bytes <= LARGEST_SEARCHED)
                && !found.contains_key(&it.path)
                && searched.insert((it.id.clone(), it.path.clone()))
        });
        for some in listed.chunks(500) {
            let contents = repository.contents(&Vec::from_iter(some.iter().map(|it| it.id.as_str())))?;
            for (file, bytes) in some.iter().zip(contents) {
                let first = first_in(&file.path, &String::from_utf8_lossy(&bytes.unwrap_or_default()));
                let secret =
                    |(kind, line)| Secret { path: file.path.clone(), line, kind, commit: commit.clone() };
                found.extend(first.map(|it| (file.path.clone(), secret(it))));
            }
        }
    }
    Ok(found.into_values().collect())
}

fn first_in(path: &str, text: &str) -> Option<(&'static str, usize)> {
    let name = paths::name(path);
    let is_settings = (SETTINGS.iter().any(|it| name.starts_with(it)) || name.ends_with(".env"))
        && paths::Language::of(path).is_none()
        && !["example", "sample", "template"].iter().any(|it| name.contains(it));
    let kinds = KINDS.iter().map(|(kind, pattern)| (*kind, pattern));
    let mut kinds = kinds.chain(is_settings.then_some(("a password or token", &*SETTING)));
    kinds.find_map(|(kind, pattern)| {
        Some((kind, aiq_files::text_file::line_at(text, pattern.find(text)?.start())))
    })
}
