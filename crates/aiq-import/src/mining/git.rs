//! Reads a repository through the `git` program, and never writes to it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jiff::Timestamp;
use miette::Result;

use super::MiningError;

/// Nothing is locked, fetched or started, and a path is never a pattern.
const READ_ONLY: [(&str, &str); 4] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
];
/// A hook's variables would name another repository.
const OF_HOOKS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub struct Repository {
    /// The top of its working tree, or a bare repository's own folder.
    pub top: PathBuf,
    /// The folder in it that the user named, with a slash at its end, or nothing.
    pub part: String,
    pub git_folder: PathBuf,
    is_bare: bool,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub author: String,
    pub time: Timestamp,
    pub message: String,
}

pub struct Listed {
    pub path: String,
    pub mode: String,
    pub id: String,
    /// Null for a submodule, and where a partial clone lacks it.
    pub bytes: Option<u64>,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Repository {
    pub fn open(folder: &Path) -> Result<Self> {
        let refusal = |cause: String| MiningError::NoRepository { folder: folder.into(), cause };
        let top = folder.canonicalize().map_err(|error| refusal(error.to_string()))?;
        let mut found = Self { git_folder: top.clone(), top, part: String::new(), is_bare: false };
        let facts = found.text(["rev-parse", "--is-inside-work-tree", "--git-common-dir", "--show-prefix"]);
        let facts = facts.map_err(|error| match error.downcast() {
            Ok(MiningError::Git { said, .. }) => refusal(said).into(),
            Ok(other) => other.into(),
            Err(other) => other,
        })?;
        let mut lines = facts.lines();
        found.is_bare = lines.next() != Some("true");
        found.git_folder = found.top.join(lines.next().unwrap_or_default());
        found.part = lines.next().unwrap_or_default().into();
        if !found.is_bare {
            found.top = found.text(["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').into();
        }
        Ok(found)
    }

    /// The commit that a name stands for.
    pub fn resolve(&self, name: &str) -> Option<String> {
        let name = format!("{name}^{{commit}}");
        Some(self.text(["rev-parse", "--verify", "--quiet", "--end-of-options", &name]).ok()?.trim().into())
    }

    pub fn is_shallow(&self) -> bool {
        self.git_folder.join("shallow").exists()
    }

    pub fn has_uncommitted_changes(&self) -> bool {
        let status = || self.text(["status", "--porcelain", "--untracked-files=no", "--ignore-submodules"]);
        !self.is_bare && status().is_ok_and(|lines| !lines.is_empty())
    }

    /// Newest first. `selection` is as `git log` takes it.
    pub fn log(&self, selection: &[String]) -> Result<Vec<Commit>> {
        let form = ["log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%P%n%ae%n%ct%n%B"];
        let text = self.text(form.into_iter().chain(selection.iter().map(String::as_str)))?;
        let commit = |record: &str| {
            let mut fields = record.splitn(5, '\n');
            Some(Commit {
                id: fields.next()?.into(),
                parents: fields.next()?.split_whitespace().map(Into::into).collect(),
                author: fields.next()?.into(),
                time: Timestamp::from_second(fields.next()?.parse().ok()?).ok()?,
                message: fields.next()?.trim().into(),
            })
        };
        Ok(text.split('\0').filter_map(commit).collect())
    }

    /// Each path that differs, with its number of added and removed lines.
    pub fn differences(&self, from: &str, to: &str) -> Result<Vec<(String, u64)>> {
        let text = self.text(["diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to])?;
        let difference = |record: &str| {
            let fields = Vec::from_iter(record.splitn(3, '\t'));
            let path = fields.get(2)?.to_string();
            Some((path, fields[..2].iter().filter_map(|it| it.parse::<u64>().ok()).sum()))
        };
        Ok(text.split('\0').filter_map(difference).collect())
    }

    pub fn patch(&self, from: &str, to: &str, paths: &[&str]) -> Result<String> {
        self.text(["diff-tree", "-r", "-p", "-M", from, to, "--"].iter().chain(paths))
    }

    pub fn list(&self, commit: &str) -> Result<Vec<Listed>> {
        let entry = |record: &str| {
            let (facts, path) = record.split_once('\t')?;
            let [mode, _, id, bytes] = Vec::from_iter(facts.split_whitespace())[..] else { return None };
            Some(Listed { path: path.into(), mode: mode.into(), id: id.into(), bytes: bytes.parse().ok() })
        };
        Ok(self
            .text(["ls-tree", "-r", "-z", "-l", "--full-tree", commit])?
            .split('\0')
            .filter_map(entry)
            .collect())
    }

    /// As they are stored, with no filter applied. A name is an id, or `COMMIT:PATH`.
    pub fn contents(&self, names: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let asked = String::from_iter(names.iter().map(|name| format!("{}\n", name.replace('\n', " "))));
        let answer = self.run(["cat-file", "--batch"], asked.as_bytes())?;
        let mut rest = answer.as_slice();
        let mut next = || {
            let (header, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
            rest = after;
            let length: usize = str::from_utf8(header).ok()?.split_whitespace().last()?.parse().ok()?;
            rest = after.get(length + 1..)?;
            Some(after[..length].to_vec())
        };
        Ok(names.iter().map(|_| next()).collect())
    }

    fn text<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, &[])?).into_owned())
    }

    fn run<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>, input: &[u8]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.args(["-c", "core.fsmonitor=false", "-C"]).arg(&self.top).args(arguments).envs(READ_ONLY);
        OF_HOOKS.iter().for_each(|name| _ = command.env_remove(name));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(MiningError::NoGit)?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().map_err(MiningError::NoGit)
        })?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ").into();
            return Err(MiningError::Git { repository: self.top.clone(), said }.into());
        }
        Ok(output.stdout)
    }
}
