//! The logs of Inspect AI and the job folders of Harbor, as results.

mod harbor;
mod inspect;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use aiq_evidence::{Cost, Status, Time, Tokens};
use miette::{Result, bail, ensure, miette};
use serde_json::Value;
use walkdir::WalkDir;

use super::Results;
use crate::{Origin, Record, TableBuilder, Usage};

/// A folder of jobs holds a trial's result three levels down.
const DEEPEST: usize = 3;

/// One sample of one epoch, or one trial.
struct Trial {
    subject: Subject,
    /// The evaluation or job, which becomes a slot.
    batch: String,
    started_at: Time,
    task: String,
    domain: Option<String>,
    score: Result<f64, Status>,
    usage: Usage,
    executable: Option<String>,
}

/// What was evaluated.
#[derive(Clone)]
struct Subject {
    name: String,
    /// Settings that make it another configuration.
    traits: BTreeMap<String, Value>,
}

/// Where a score comes from, and what was passed over.
struct Reading<'a> {
    scorer: Option<&'a str>,
    notes: BTreeSet<String>,
}

/// `None` unless the path is such a log, or a folder with any. `scorer` names one of several scores.
pub fn read(path: &Path, scorer: Option<&str>) -> Result<Option<Results>> {
    let found =
        WalkDir::new(path).max_depth(DEEPEST).follow_links(true).sort_by_file_name().into_iter().flatten();
    let files: Vec<PathBuf> =
        found.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path).collect();
    let mut reading = Reading { scorer, notes: BTreeSet::new() };
    let mut trials = inspect::read(&files, &mut reading)?;
    trials.extend(harbor::read(&files, &mut reading)?);
    if trials.is_empty() {
        return Ok(None);
    }
    ensure!(trials.iter().any(|trial| trial.score.is_ok()), "{}: nothing in it has a score", path.display());
    trials.sort_by_key(|trial| trial.started_at);

    let (mut builder, mut starts, mut repeats) = (TableBuilder::default(), HashMap::new(), HashMap::new());
    let telling = telling_traits(&trials);
    for Trial { subject, batch, started_at, task, domain, score, usage, executable } in &trials {
        let start = *starts.entry(batch).or_insert(*started_at);
        let (config, slot) =
            (subject.id(&telling[&subject.name]), start.0.strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
        builder.time(&slot, start);
        domain.iter().for_each(|domain| _ = builder.domain(task, domain));
        executable.iter().for_each(|executable| builder.executable(&slot, &config, executable));
        let repeat =
            repeats.entry((config.clone(), task, slot.clone())).and_modify(|it| *it += 1).or_insert(1);
        builder.add(Record {
            config: &config,
            task,
            slot: &slot,
            repeat: *repeat,
            score: *score,
            usage: *usage,
        });
    }
    Ok(Some(Results { table: builder.finish(Origin::default()), notes: reading.notes.into_iter().collect() }))
}

/// For each name, the traits in which its subjects differ.
fn telling_traits(trials: &[Trial]) -> HashMap<&String, BTreeSet<&String>> {
    let (mut first, mut telling) = (HashMap::new(), HashMap::<_, BTreeSet<_>>::new());
    for Subject { name, traits } in trials.iter().map(|trial| &trial.subject) {
        let other = *first.entry(name).or_insert(traits);
        let keys = traits.keys().chain(other.keys());
        telling.entry(name).or_default().extend(keys.filter(|key| traits.get(*key) != other.get(*key)));
    }
    telling
}

impl Subject {
    /// Takes the members of these objects, but for those that are null or among `ignored`.
    fn new<'a>(name: String, objects: impl IntoIterator<Item = &'a Value>, ignored: &[&str]) -> Self {
        let members = objects.into_iter().filter_map(Value::as_object).flatten();
        let kept = members.filter(|(key, value)| !value.is_null() && !ignored.contains(&key.as_str()));
        Self { name, traits: kept.map(|(key, value)| (key.clone(), value.clone())).collect() }
    }

    fn id(&self, telling: &BTreeSet<&String>) -> String {
        let shown = self.traits.iter().filter(|(key, _)| telling.contains(key));
        shown.fold(self.name.clone(), |id, (key, value)| {
            format!("{id},{key}={}", value.as_str().map_or(value.to_string(), Into::into))
        })
    }
}

impl Reading<'_> {
    /// The member that was asked for, or else `usual`. A member of an object goes by `OUTER.INNER`.
    fn choose<'v>(
        &mut self,
        scores: &BTreeMap<String, &'v Value>,
        usual: Option<&str>,
    ) -> Result<Option<&'v Value>> {
        let names = || scores.keys().cloned().collect::<Vec<_>>().join(", ");
        let only = scores.keys().next().filter(|_| scores.len() == 1).map(String::as_str);
        let Some(name) = self.scorer.or(usual.filter(|name| scores.contains_key(*name))).or(only) else {
            ensure!(
                scores.is_empty(),
                help = "choose one with --scorer",
                "it has several scores: {}",
                names()
            );
            return Ok(None);
        };
        if self.scorer.is_none() && scores.len() > 1 {
            self.notes.insert(format!("took the score `{name}` of {}; --scorer takes another", names()));
        }
        match scores.get(name) {
            None if !scores.is_empty() => bail!("it has no score `{name}`, only {}", names()),
            found => Ok(found.copied()),
        }
    }
}

fn in_range(score: f64) -> Result<f64> {
    (0.0..=1.0)
        .contains(&score)
        .then_some(score)
        .ok_or_else(|| miette!("the score {score} does not lie from 0 to 1"))
}

fn usage(tokens: Option<Tokens>, seconds: Option<f64>, dollars: Option<f64>) -> Usage {
    let nano_usd = dollars.map(|dollars| (dollars * 1e9).round() as u64);
    Usage {
        wall_ms: seconds.map(|seconds| (seconds * 1e3).round() as u64),
        output_tokens: tokens.map(|tokens| tokens.output),
        tokens,
        cost: nano_usd.map(|nano_usd| Cost { low_nano_usd: nano_usd, high_nano_usd: nano_usd }),
    }
}

/// A time without a zone is taken as UTC.
fn time(value: &Value) -> Option<Time> {
    let text = value.as_str()?;
    text.parse().or_else(|_| format!("{text}Z").parse()).ok().map(Time)
}
