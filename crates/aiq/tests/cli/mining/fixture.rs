//! A Git repository beside a project.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::runs::fixture::path_with;
use crate::support::{Project, Ran, tool};

pub struct Mine {
    pub project: Project,
    pub repository: PathBuf,
}

impl Mine {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Project::new();
        let mine = Self { repository: project.outside("the repo"), project };
        fs::create_dir(&mine.repository).unwrap();
        mine.git(&["init", "--initial-branch=main"]);
        mine.commit("Begin", files);
        mine
    }

    /// A JavaScript project with no dependencies, whose tests are quick to start.
    pub fn quick() -> Self {
        let mine = Self::new(&[("package.json", r#"{"scripts": {"test": "node --test"}}"#)]);
        mine.write(&module("first", 1));
        mine.git(&["add", "."]);
        mine.git(&["commit", "--amend", "--no-edit"]);
        mine
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(&self.repository);
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            "-c",
            "protocol.file.allow=always",
        ]);
        Ran::of(git.args(arguments)).exits(0).stdout.trim().into()
    }

    pub fn write(&self, files: &[(impl AsRef<str>, impl AsRef<str>)]) {
        aiq_files::new_folder::write(
            &self.repository,
            files.iter().map(|(name, text)| (name.as_ref(), text.as_ref())),
        )
        .unwrap();
    }

    pub fn commit(&self, message: &str, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
        self.write(files);
        self.git(&["add", "--force", "."]);
        self.git(&["commit", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A commit that adds a module with its test, and says enough of it.
    pub fn add(&self, name: &str, value: u32) -> String {
        self.commit(&describe(name, value), &module(name, value))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(arguments);
        command.env("PATH", path_with(&[tool("python/bin")]));
        command
    }

    pub fn mine_command(&self, options: &[&str]) -> Command {
        self.command(
            &[&["corpus", "mine", self.repository.to_str().unwrap(), "--out", "tasks"], options].concat(),
        )
    }

    #[track_caller]
    pub fn mine(&self, options: &[&str], code: i32) -> Value {
        Ran::of(self.mine_command(options).arg("--json")).exits(code).json()
    }

    pub fn agents(&self, top: &str, agents: &[(&str, &str)]) {
        let table = |(id, script): &(&str, &str)| {
            format!("[[config]]\nid = '{id}'\nagent = 'command'\ncommand = {}\n", json!(["sh", "-c", script]))
        };
        self.project.write("aiq.toml", format!("{top}\n{}", String::from_iter(agents.iter().map(table))));
    }

    /// A file of the task that was made from a commit.
    #[track_caller]
    pub fn read(&self, summary: &Value, commit: &str, name: &str) -> String {
        self.project.read(&format!("tasks/{}/{name}", id(summary, commit)))
    }
}

pub fn describe(name: &str, value: u32) -> String {
    format!("Add a module called {name}, whose function of the same name always gives {value}")
}

pub fn module(name: &str, value: u32) -> [(String, String); 2] {
    [
        (
            format!("lib/{name}.js"),
            format!("exports.{name} = function () {{\n  return Number({value}).valueOf();\n}};\n"),
        ),
        (format!("test/{name}.test.js"), test_file(name, &[(name, &format!("it.{name}() === {value}"))])),
    ]
}

/// Each test is a name and a condition on the module `it`.
pub fn test_file(module: &str, tests: &[(&str, &str)]) -> String {
    let test = |(name, condition): &(&str, &str)| {
        format!("\ntest('{name}', () => {{\n  assert.ok({condition});\n}});\n")
    };
    let imports = "const test = require('node:test');\nconst assert = require('node:assert');\n";
    format!("{imports}const it = require('../lib/{module}');\n{}", String::from_iter(tests.iter().map(test)))
}

#[track_caller]
pub fn task<'a>(summary: &'a Value, commit: &str) -> &'a Value {
    let tasks = summary["tasks"].as_array().unwrap();
    tasks
        .iter()
        .find(|task| task["commit"] == commit)
        .unwrap_or_else(|| panic!("no task of {commit} in {summary:#}"))
}

#[track_caller]
pub fn id<'a>(summary: &'a Value, commit: &str) -> &'a str {
    task(summary, commit)["id"].as_str().unwrap()
}

#[track_caller]
pub fn reason<'a>(summary: &'a Value, commit: &str) -> &'a str {
    let dropped = summary["dropped"].as_array().unwrap().iter().find(|it| it["commit"] == commit);
    dropped.unwrap_or_else(|| panic!("{commit} is not dropped in {summary:#}"))["reason"].as_str().unwrap()
}

/// The address of a package registry that has nothing.
pub fn empty_registry() -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        server.incoming_requests().for_each(|it| drop(it.respond(tiny_http::Response::empty(404))))
    });
    address
}
