//! A gateway as its readers see it, and `aiq serve` as a process.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

const LISTS: [&str; 12] = [
    "leaderboard",
    "efficiency",
    "task-coverage",
    "trends",
    "matrix",
    "scoring-versions",
    "references",
    "nodes",
    "attestations",
    "speed",
    "runs",
    "calibration/runs",
];

#[derive(Clone)]
pub struct Web {
    pub url: String,
    pub client: Client,
}

impl Web {
    pub fn at(url: String) -> Self {
        Self { url, client: Client::builder().no_proxy().tls_certs_only([]).timeout(None).build().unwrap() }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.client.request(method.parse().unwrap(), format!("{}/api/{path}", self.url))
    }

    pub fn status(&self, path: &str) -> u16 {
        self.request("GET", path).send().unwrap().status().as_u16()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let (status, body) = answer(self.request("GET", path));
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// Every public answer, by its path.
    pub fn everything(&self) -> BTreeMap<String, Value> {
        let mut answers: BTreeMap<_, _> = LISTS.map(|path| (path.to_owned(), self.get(path))).into();
        for listing in ["runs", "calibration/runs"] {
            for run in answers[listing]["items"].as_array().unwrap().clone() {
                let path = |rest| format!("{listing}/{}{rest}", run["run"].as_str().unwrap());
                answers.extend(["", "/scores", "/results"].map(|rest| (path(rest), self.get(&path(rest)))));
            }
        }
        answers
    }
}

pub fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().unwrap();
    (response.status().as_u16(), serde_json::from_slice(&response.bytes().unwrap()).unwrap())
}

/// Killed on drop.
pub struct Served {
    child: Child,
    pub web: Web,
    /// The workbench, with the token if there is one.
    pub link: String,
}

impl Served {
    /// Adds `--listen` to an `aiq serve` command.
    pub fn start(command: &mut Command) -> Self {
        Self::adopt(command.args(["--listen", "0"]), |out| {
            let line = BufReader::new(out).lines().nth(1).expect("it starts").unwrap();
            line.rsplit(' ').next().unwrap().to_owned()
        })
    }

    /// Any server, whose output gives the link to its first page.
    pub fn adopt(command: &mut Command, link: impl FnOnce(ChildStdout) -> String) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let link = link(child.stdout.take().unwrap());
        Self { child, web: Web::at(link.rsplit_once('/').unwrap().0.into()), link }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
