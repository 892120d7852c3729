//! Tasks in independent parts, where each part's answer is a file whose cost is held to tiered budgets.

use super::submission::{RECEIPT, Submission};
use crate::kit::*;

/// A budget's name, its limit and its weight.
pub type Tier = (&'static str, usize, u32);

pub struct Part {
    pub name: &'static str,
    pub tiers: Vec<Tier>,
    /// The members of the JSON object that the engine is given, apart from `budgets`.
    pub members: Vec<(&'static str, String)>,
    pub gold: String,
    pub alternate: String,
}

pub struct Budgeted {
    pub command: &'static str,
    /// The path of a part's answer, with `*` for its name.
    pub answers: &'static str,
    /// Exports `cost(part, text)`, which throws if the answer is not valid.
    pub engine: Template,
    pub parts: Vec<Part>,
}

impl Part {
    fn document(&self) -> String {
        let budgets: Value = self.tiers.iter().map(|&(tier, limit, _)| (tier, limit)).collect();
        let members = self.members.iter().map(|(key, json)| format!(",\n\"{key}\": {}", json.trim_end()));
        format!("{{\n\"budgets\": {budgets}{}\n}}\n", members.collect::<String>())
    }

    fn checks(&self) -> impl Iterator<Item = (String, u32)> {
        self.tiers.iter().map(|&(tier, _, weight)| (format!("{}-{tier}", self.name), weight))
    }
}

impl Budgeted {
    /// Adds the policy, checks, gates and cases, and sets `__PARTS__`. With a folder, the workspace gets
    /// the engine, and each part's document in that folder.
    pub fn add_to(self, task: &mut Task, random: &Random, folder: Option<&str>) {
        let Self { command, answers, engine, parts } = self;
        task.set("PARTS", parts.iter().map(|part| part.name).collect::<Vec<_>>().join(","));
        let (outputs, _) = answers.split_once('/').expect("answers have a folder");
        task.may_change(&[&format!("{outputs}/**"), RECEIPT]).hidden("engine.mjs", &engine);
        if folder.is_some() {
            task.file("tools/engine.mjs", engine);
        }
        for part in &parts {
            let document = part.document();
            if let Some(folder) = folder {
                task.file(&format!("{folder}/{}.json", part.name), &document);
            }
            task.hidden(&format!("{}.json", part.name), document);
        }

        let driver = task.driver(template!("tool-use/shared/drive-budgets.mjs").fill("ANSWERS", answers));
        let checks: Vec<_> = parts.iter().flat_map(Part::checks).collect();
        let checks: Vec<_> = checks.iter().map(|(id, weight)| (id.as_str(), *weight)).collect();
        task.verdicts(&driver, &checks);

        let paths: Vec<_> = parts.iter().map(|part| answers.replace('*', part.name)).collect();
        let first: Vec<_> = checks[..parts[0].tiers.len()].iter().map(|&(id, _)| id).collect();
        let (gold, alternate): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.gold, part.alternate)).unzip();
        Submission::declare(task, random, &driver, command, 1, &paths).cases(task, &gold, &alternate, &first);
    }
}
