//! Checks everything that a run needs, without calling a model.

use std::path::Path;

use aiq_agents::Spec;
use aiq_evidence::{Exit, Method, Role, SandboxMode};
use aiq_sandbox::{End, Sandbox, Step};
use aiq_tasks::Corpus;
use aiq_tasks::text::counted;
use miette::{Result, bail};
use serde::Serialize;

use crate::{Project, preflight, session};

#[derive(Serialize)]
pub struct Finding {
    pub subject: String,
    pub ok: bool,
    pub detail: String,
    pub help: Option<String>,
}

impl Finding {
    pub fn new(subject: impl Into<String>, result: Result<String>) -> Self {
        let help = result.as_ref().err().and_then(|error| error.help()).map(|help| help.to_string());
        let ok = result.is_ok();
        Self {
            subject: subject.into(),
            ok,
            detail: result.unwrap_or_else(|error| format!("{error:#}")),
            help,
        }
    }
}

pub fn examine(file: &Path) -> Vec<Finding> {
    let (project, corpus) = match Project::load(file) {
        Ok(loaded) => loaded,
        Err(error) => {
            let sandbox = Project::for_replay(file).unwrap_or_else(|_| Project::defaults(file));
            let sandbox =
                Sandbox::new(sandbox.isolation, sandbox.limits, &[]).map(|it| it.mode().to_string());
            return vec![Finding::new("settings", Err(error)), Finding::new("sandbox", sandbox)];
        }
    };
    let sizes = [
        counted(project.configs.len() as u64, "configuration"),
        counted(corpus.tasks().len() as u64, "task"),
    ];
    let mut findings =
        vec![Finding::new("settings", Ok(sizes.join(", "))), Finding::new("keys", keys(&project))];
    findings.extend(project.bank.as_ref().map(|path| Finding::new("bank", bank(path, &corpus))));
    findings.push(Finding::new("runs", runs(&project)));
    match project.sandbox(&corpus) {
        Err(error) => findings.push(Finding::new("sandbox", Err(error))),
        Ok(sandbox) => {
            findings.push(Finding::new("sandbox", concealment(&sandbox, &project)));
            findings.push(Finding::new("checks", runtimes(&sandbox, &corpus)));
            let config =
                |spec: &Spec| Finding::new(format!("config {}", spec.id), agent(spec, &project, &sandbox));
            findings.extend(project.configs.iter().map(config));
        }
    }
    findings
}

fn keys(project: &Project) -> Result<String> {
    project.state.create()?;
    let keys = project.state.keys();
    // A key that was made here would not be the one that a reference pins.
    let is_own = |role: &Role| project.reference.is_none() || keys.path(*role).exists();
    [Role::Runner, Role::Verifier]
        .into_iter()
        .filter(is_own)
        .try_for_each(|role| keys.private(role).map(drop))?;
    Ok(format!("others verify your packages with {}", keys.trust_file().display()))
}

fn bank(path: &Path, corpus: &Corpus) -> Result<String> {
    let tasks: Vec<_> = corpus.tasks().iter().map(|task| task.id.clone()).collect();
    aiq_measure::check_bank(&aiq_measure::load_bank(path)?, &Method::current(corpus.digest()), &tasks)?;
    Ok("it fits the corpus".into())
}

fn runs(project: &Project) -> Result<String> {
    let (mut finished, mut pending, mut running) = (0, 0, 0);
    for (_, stored) in project.state.runs()? {
        let stored = stored?;
        *match (stored.package.is_some() || stored.is_expired, stored.is_running) {
            (true, _) => &mut finished,
            (false, true) => &mut running,
            (false, false) => &mut pending,
        } += 1;
    }
    Ok(format!("{finished} finished, {pending} waiting to be resumed, {running} held by another process"))
}

fn concealment(sandbox: &Sandbox, project: &Project) -> Result<String> {
    if sandbox.mode() == SandboxMode::None {
        return Ok("none: agents run with your rights and can read the answers".into());
    }
    let corpus = std::path::absolute(&project.corpus).unwrap_or(project.corpus.clone());
    let mut step = Step::new([
        "/bin/sh",
        "-c",
        r#"test -z "$(ls -A "$@" 2>/dev/null | grep -v -e ':$' -e '^$')""#,
        "sh",
    ]);
    step.argv.extend([corpus.into(), project.state.folder().into()]);
    if sandbox.room()?.run(&step)?.end != End::Exited(Exit::Code(0)) {
        bail!(help = "please report this", "the corpus or the state folder can be read from the sandbox");
    }
    Ok(format!("{}; the corpus and the keys cannot be read from it", sandbox.mode()))
}

fn runtimes(sandbox: &Sandbox, corpus: &Corpus) -> Result<String> {
    corpus.tasks().iter().try_for_each(|task| task.require_runtime(sandbox))?;
    Ok("their programs are on PATH".into())
}

fn agent(spec: &Spec, project: &Project, sandbox: &Sandbox) -> Result<String> {
    let agent = aiq_agents::prepare(spec)?;
    session::check_agent(&*agent, spec, sandbox)?;
    project.max_cost_usd.map_or(Ok(()), |_| session::check_price(&agent.configuration(), &project.prices))?;
    if let Some(refusal) = preflight::catalog_refusal(sandbox, &*agent)? {
        bail!("{refusal}");
    }
    let executables = agent.configuration().executables;
    Ok(executables
        .iter()
        .map(|it| format!("{} {}", it.name, it.sha256.short()))
        .collect::<Vec<_>>()
        .join(", "))
}
