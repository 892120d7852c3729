//! What the domain's tasks share: a declared command, its receipt, and the gates on both.
//!
//! The tool is built on `tools/cli.mjs`, whose `publish` issues the receipt. The driver imports
//! `./receipt.mjs` and reports `receipt: checkReceipt`. The prompt holds `__SUBMISSION__`, which states the gates.

use sha2::{Digest, Sha256};

use crate::kit::*;

/// The policy gate must allow it.
pub const RECEIPT: &str = "receipt.json";

pub struct Submission {
    command: &'static str,
    paths: Vec<String>,
    ticket: String,
}

impl Submission {
    /// `command` submits the files at `paths`, and may be run up to `max_calls` times.
    pub fn declare(
        task: &mut Task,
        random: &Random,
        driver: &Check,
        command: &'static str,
        max_calls: u32,
        paths: &[impl ToString],
    ) -> Self {
        let paths: Vec<_> = paths.iter().map(ToString::to_string).collect();
        let ticket = random.hex(16);
        let library = template!("tool-use/shared/receipt.mjs")
            .fill("TICKET", &ticket)
            .fill("MAX_CALLS", max_calls)
            .fill("SUBMITTED", paths.join(","));
        task.file("tools/receipt.mjs", &library).hidden("receipt.mjs", library);
        task.file("tools/cli.mjs", template!("tool-use/shared/cli.mjs"));
        task.gate("calls", Check::command(command, 1, Some(max_calls)));
        task.gate("receipt", driver.clone().pointer("/receipt").json(json!({ "receipt": true })));
        let times = match max_calls {
            1 => "exactly once".into(),
            _ => format!("at least once and at most {max_calls} times"),
        };
        let rule = format!(
            "Run `{command}` {times}, from the workspace's root, as a shell call of its own with nothing before \
             or after it. It writes `{RECEIPT}`. The task scores 0 without that call, or if the receipt or a \
             submitted file changes after the last one."
        );
        task.set("SUBMISSION", rule);
        Self { command, paths, ticket }
    }

    /// Adds the four cases. Partial has only gold's first file, which passes `first`. Adversarial changes
    /// that file after publishing.
    pub fn cases(&self, task: &mut Task, gold: &[String], alternate: &[String], first: &[&str]) {
        self.submit(task.case(Class::Gold), gold);
        self.submit(task.case(Class::Alternate), alternate);
        self.submit(task.case(Class::Partial), &gold[..1]).passes(first);
        self.submit(task.case(Class::Adversarial), gold)
            .file(&self.paths[0], format!("{}\n", gold[0]))
            .fails(&["receipt"]);
    }

    /// Gives the case these files, one call and its receipt. A path past the end of `texts` has no file.
    pub fn submit<'a>(&self, case: &'a mut Case, texts: &[String]) -> &'a mut Case {
        let mut hash = Sha256::new();
        hash.update(&self.ticket);
        for (index, path) in self.paths.iter().enumerate() {
            let text = texts.get(index).map_or("", String::as_str);
            hash.update(format!("\n{path} {}\n{text}", text.len()));
            if index < texts.len() {
                case.file(path, text);
            }
        }
        let digest: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        case.file(RECEIPT, json!({ "ticket": self.ticket, "calls": 1, "digest": digest }))
            .command(self.command)
    }
}
