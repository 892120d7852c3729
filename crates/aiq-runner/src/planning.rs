//! From a project and the command's choices to a plan. Nothing here runs or writes anything.

use std::collections::HashMap;

use aiq_agents::{Agent, Spec};
use aiq_evidence::official::Purpose;
use aiq_evidence::{
    Adaptive, AgentKind, Bank, Class, ConfigId, Digest, Method, Plan, PublicKey, SandboxMode, Seal, Shard,
    SlotId, TaskId, Time,
};
use aiq_tasks::toml_file::suggestion;
use aiq_tasks::{Corpus, Task, sealing};
use globset::Glob;
use miette::{Result, bail, miette};

use crate::Project;
use crate::official::Charter;

/// More cells than this would not fit one envelope.
const MAX_CELLS: usize = 500_000;

/// Which part of a project to run, and as what.
#[derive(Clone, Debug)]
pub struct Selection {
    pub class: Class,
    /// Configuration ids or globs; none means all.
    pub only: Vec<String>,
    /// Task ids or globs; none means all.
    pub tasks: Vec<String>,
    pub repeats: u32,
    pub adaptive: Option<u32>,
    /// Left out, an Official run takes the current one.
    pub slot: Option<SlotId>,
    /// Makes a calibration a qualification, for this verifier to attest.
    pub qualifier: Option<PublicKey>,
    pub shard: Option<Shard>,
}

impl Selection {
    pub fn everything(class: Class) -> Self {
        Self {
            class,
            only: Vec::new(),
            tasks: Vec::new(),
            repeats: 1,
            adaptive: None,
            slot: None,
            qualifier: None,
            shard: None,
        }
    }
}

/// A plan with everything that is needed to carry it out.
pub struct Planned {
    pub project: Project,
    pub corpus: Corpus,
    pub plan: Plan,
    pub bank: Option<Bank>,
    pub charter: Option<Charter>,
    /// The corpus's seal, in a run under a reference.
    pub seal: Option<Seal>,
    pub(crate) agents: HashMap<ConfigId, Box<dyn Agent>>,
    positions: HashMap<TaskId, usize>,
}

impl Planned {
    pub fn new(mut project: Project, corpus: Corpus, selection: &Selection) -> Result<Self> {
        let charter = Charter::of(&project, selection)?;
        if let Some(charter) = charter.as_ref().filter(|charter| charter.purpose != Purpose::Official) {
            // A bank comes from a calibration, and never goes into one.
            project.bank = None;
            project.configs.retain(|spec| {
                selection.qualifier.is_none() || charter.reference.qualification.contains(&spec.id)
            });
        }
        let specs = pick(&project.configs, |spec| spec.id.as_str(), &selection.only, "configuration")?;
        let tasks = pick(corpus.tasks(), |task| task.id.as_str(), &selection.tasks, "task")?;
        let method = Method::current(corpus.digest());
        if selection.class == Class::Official && sealing::is_sealed(&corpus) {
            // A changed corpus no longer fits its bank either, and the seal can say what changed.
            sealing::check(&corpus)?;
        }
        let bank = project.bank.as_deref().map(aiq_measure::load_bank).transpose()?;
        if let Some(bank) = &bank {
            aiq_measure::check_bank(
                bank,
                &method,
                &tasks.iter().map(|task| task.id.clone()).collect::<Vec<_>>(),
            )?;
        }
        if selection.class.is_strict() {
            let is_whole = specs.len() == project.configs.len() && tasks.len() == corpus.tasks().len();
            check_strict(selection, is_whole, &specs)?;
        }
        let is_official = selection.class == Class::Official;
        if is_official {
            check_official(&project, &corpus, bank.as_ref(), &specs)?;
        }
        let seal = charter.as_ref().map(|_| project.state.official_seal(&corpus)).transpose()?;
        let current = || SlotId::at(Time::now(), &charter.as_ref().filter(|_| is_official)?.reference.slots);
        let agents = specs.iter().map(|spec| aiq_agents::prepare(spec)).collect::<Result<Vec<_>>>()?;
        let plan = Plan {
            class: selection.class,
            method,
            sandbox: project.isolation.mode(),
            configs: agents.iter().map(|agent| agent.configuration()).collect(),
            tasks: tasks.iter().map(|task| task.planned()).collect(),
            repeats: selection.repeats,
            adaptive: selection
                .adaptive
                .map(|count| adaptive(count, tasks.len(), bank.as_ref()))
                .transpose()?,
            slot: selection.slot.or_else(current),
            shard: selection.shard,
        };
        let (cells, rounds) = (plan.whole().size(), plan.tasks.len().saturating_mul(plan.repeats as usize));
        if let Some(shard) = plan.shard.filter(|shard| shard.count() as usize > rounds) {
            bail!(
                "{} shards are too many: tasks times repeats is {rounds}, and each needs one",
                shard.count()
            );
        }
        if cells > MAX_CELLS {
            let help = "lower --repeat, or split the run with --only or --task";
            bail!(help = help, "the plan has {cells} cells, and a run can hold {MAX_CELLS}");
        }
        let agents = plan.configs.iter().map(|config| config.id.clone()).zip(agents).collect();
        let positions = corpus.tasks().iter().map(|task| task.id.clone()).zip(0..).collect();
        let planned = Self { project, corpus, plan, bank, charter, seal, agents, positions };
        if let Some((charter, seal)) = planned.charter.as_ref().zip(planned.seal.as_ref()) {
            charter.check(&planned, seal)?;
        }
        Ok(planned)
    }

    pub(crate) fn task(&self, id: &TaskId) -> &Task {
        &self.corpus.tasks()[self.positions[id]]
    }
}

/// The items that any pattern names, in their own order. A pattern that names nothing is a mistake.
pub(crate) fn pick<'a, T>(
    items: &'a [T],
    name: impl Fn(&T) -> &str,
    patterns: &[String],
    noun: &str,
) -> Result<Vec<&'a T>> {
    let names: Vec<&str> = items.iter().map(name).collect();
    let mut is_picked = vec![patterns.is_empty(); items.len()];
    for pattern in patterns {
        let mut hits: Vec<usize> = names.iter().position(|name| name == pattern).into_iter().collect();
        if hits.is_empty() {
            let glob = Glob::new(pattern).map_err(|error| miette!("{error}"))?.compile_matcher();
            hits.extend((0..names.len()).filter(|&index| glob.is_match(names[index])));
        }
        if hits.is_empty() {
            bail!("no {noun} matches {pattern:?}{}", suggestion(pattern, &names));
        }
        hits.into_iter().for_each(|index| is_picked[index] = true);
    }
    Ok(items.iter().zip(is_picked).filter_map(|(item, is_picked)| is_picked.then_some(item)).collect())
}

fn adaptive(count: u32, tasks: usize, bank: Option<&Bank>) -> Result<Adaptive> {
    let Some(bank) = bank else {
        bail!(help = "set `bank` in aiq.toml; aiq calibrate --out writes one", "--adaptive needs a bank");
    };
    if count as usize > tasks {
        bail!("--adaptive asks for {count} tasks, and there are {tasks} to choose from");
    }
    Ok(Adaptive { count, bank: Digest::of_json(bank) })
}

fn check_strict(selection: &Selection, is_whole: bool, specs: &[&Spec]) -> Result<()> {
    let class = selection.class;
    if !is_whole || selection.adaptive.is_some() {
        bail!(
            help = "leave out --only, --task and --adaptive",
            "a run of class {class} takes the whole matrix"
        );
    }
    if let Some(spec) =
        specs.iter().find(|spec| spec.preflight == Some(false) && spec.kind != AgentKind::Command)
    {
        bail!(help = "remove that line", "{} has preflight = false, which only practice runs allow", spec.id);
    }
    Ok(())
}

fn check_official(project: &Project, corpus: &Corpus, bank: Option<&Bank>, specs: &[&Spec]) -> Result<()> {
    let sandbox = project.isolation.mode();
    if sandbox == SandboxMode::None {
        bail!(help = "remove sandbox = \"none\" from aiq.toml", "an Official run needs the sandbox");
    }
    for spec in specs {
        if let Some(bar) = aiq_agents::official_bar(spec.kind, sandbox) {
            bail!(help = "run it in a practice run", "{} is barred from Official runs: {bar}", spec.id);
        }
    }
    project.state.official_seal(corpus)?;
    if !bank.is_some_and(|bank| bank.method.is_some() && bank.failed_gates.is_empty()) {
        bail!(
            help = "set `bank` in aiq.toml to the file that aiq verifier admit-calibration wrote",
            "an Official run needs a bank of this corpus that passed every gate"
        );
    }
    project.reference().map(drop)
}
