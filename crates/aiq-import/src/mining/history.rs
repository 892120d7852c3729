//! Finds the changes in a history that touch both source and tests: commits, merged branches, and runs of commits.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use miette::Result;
use regex::Regex;

use super::git::{Commit, Repository};
use super::paths::Role;
use super::{pattern, unit_tests};

/// A branch or a run with more commits is not one change.
const MOST_COMMITS: usize = 30;
const RUN_GAP: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug)]
pub struct Change {
    pub parent: String,
    /// Its last commit, or its merge.
    pub commit: String,
    pub time: Timestamp,
    /// A merge comes first, and then the oldest.
    pub commits: Vec<Commit>,
    /// Each with its number of changed lines.
    pub files: Vec<(String, u64)>,
    touches_source: bool,
    touches_tests: bool,
}

impl Change {
    pub fn paths(&self, role: Role) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(path, _)| path.as_str()).filter(move |path| Role::of(path) == role)
    }

    pub fn source_lines(&self) -> u64 {
        self.files.iter().filter(|(path, _)| Role::of(path) == Role::Source).map(|(_, lines)| lines).sum()
    }

    fn is_whole(&self) -> bool {
        self.touches_source && self.touches_tests
    }

    /// Whether `next`, which follows it directly, is the same piece of work.
    fn goes_on_in(&self, next: &Self) -> bool {
        static FOLLOW_UP: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?i)^(fixup!|squash!|amend!|follow[- ]?up|address(ed)? (the )?(review|comments|feedback))",
            )
        });
        let ([.., own], [other]) = (&self.commits[..], &next.commits[..]) else { return false };
        let is_close = self.commits.iter().chain([other]).all(|it| it.parents.len() == 1)
            && next.parent == self.commit
            && own.author == other.author
            && other.time.duration_since(own.time).abs() <= RUN_GAP
            && self.commits.len() < MOST_COMMITS;
        let shares_source =
            next.paths(Role::Source).any(|path| self.paths(Role::Source).any(|it| it == path));
        is_close
            && match [self, next].map(|it| (it.touches_source, it.touches_tests)) {
                [(true, false), (false, true)] | [(false, true), (true, false)] => true,
                [(true, false), (true, false)] => shares_source,
                _ => shares_source && FOLLOW_UP.is_match(other.subject()),
            }
    }
}

pub struct History<'a> {
    repository: &'a Repository,
    window: HashMap<&'a str, &'a Commit>,
    seen: HashSet<String>,
    found: Vec<Change>,
}

impl<'a> History<'a> {
    /// Of the commits in `window`, which holds `head`.
    pub fn changes(repository: &'a Repository, window: &'a [Commit], head: &str) -> Result<Vec<Change>> {
        let window = window.iter().map(|commit| (commit.id.as_str(), commit)).collect();
        let mut history = Self { repository, window, seen: HashSet::new(), found: Vec::new() };
        history.follow(head, None)?;
        Ok(history.found)
    }

    /// Along first parents. On a `branch`, it stays among those commits.
    fn follow(&mut self, tip: &str, branch: Option<&BTreeSet<String>>) -> Result<()> {
        let is_inside = |id: &str| branch.is_none_or(|own| own.contains(id));
        let mut line = Vec::new();
        let mut next = self.window.get(tip).copied();
        while let Some(commit) = next.filter(|it| is_inside(&it.id) && self.seen.insert(it.id.clone())) {
            match &commit.parents[..] {
                [] => {}
                [parent] => line.push(self.change(parent, commit, vec![commit.clone()])?),
                [_, merged, ..] if is_inside(merged) => line.extend(self.merge(commit)?),
                _ => {}
            }
            next = commit.parents.first().and_then(|id| self.window.get(id.as_str()).copied());
        }
        let mut joined: Vec<Change> = Vec::new();
        for change in line.into_iter().rev() {
            match joined.pop_if(|last| last.goes_on_in(&change)) {
                Some(start) => {
                    let commits = [&start.commits[..], &change.commits].concat();
                    joined.push(self.change(&start.parent, &change.commits[0], commits)?);
                }
                None => joined.push(change),
            }
        }
        self.found.extend(joined.into_iter().filter(Change::is_whole));
        Ok(())
    }

    /// A branch that gathers several changes, as a release branch does, gives each of those instead.
    fn merge(&mut self, merge: &Commit) -> Result<Option<Change>> {
        static SQUASHED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(#\d+\)$"));
        static OF_LONG_LIVED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^Merge (remote-tracking )?branch '(\S+/)?(main|master|stable|develop|release\S*|v?\d[\d.x]*)'",
            )
        });
        let [parent, merged] = [&merge.parents[0], &merge.parents[1]];
        let branch = self.repository.log(&[merged.clone(), format!("^{parent}"), "--".into()])?;
        let own = BTreeSet::from_iter(branch.iter().map(|commit| commit.id.clone()));
        let gathers = branch.len() > MOST_COMMITS
            || OF_LONG_LIVED.is_match(merge.subject())
            || branch.iter().any(|it| it.parents.get(1).is_some_and(|inner| own.contains(inner)))
            || branch.iter().filter(|it| SQUASHED.is_match(it.subject())).count() > 1;
        if gathers {
            return self.follow(merged, Some(&own)).map(|()| None);
        }
        let commits = branch.into_iter().rev().filter(|commit| commit.parents.len() == 1);
        self.change(parent, merge, [merge.clone()].into_iter().chain(commits).collect()).map(Some)
    }

    fn change(&self, parent: &str, last: &Commit, commits: Vec<Commit>) -> Result<Change> {
        let repository = self.repository;
        let mut change = Change {
            parent: parent.into(),
            commit: last.id.clone(),
            time: last.time,
            files: repository.differences(parent, &last.id)?,
            commits,
            touches_source: false,
            touches_tests: false,
        };
        let touches_source = change.paths(Role::Source).any(|path| path.starts_with(&repository.part));
        let mut touches_tests = change.paths(Role::Test).next().is_some();
        for path in change.paths(Role::Source).filter(|path| path.ends_with(".rs")) {
            if !touches_tests {
                let names = [parent, &last.id].map(|commit| format!("{commit}:{path}"));
                let texts = repository.contents(&[&names[0], &names[1]])?;
                let [before, after] = [0, 1].map(|side| {
                    unit_tests::module(&String::from_utf8_lossy(texts[side].as_deref().unwrap_or_default()))
                });
                touches_tests = after.is_some() && before != after;
            }
        }
        change.touches_source = touches_source;
        change.touches_tests = touches_tests;
        Ok(change)
    }
}
