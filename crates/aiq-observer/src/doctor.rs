//! What a night run needs beyond any other run. Nothing here calls a model or sends an alert.

use std::path::Path;

use aiq_client::Gateway;
use aiq_evidence::official::Standing;
use aiq_evidence::{Class, PrivateKey, Time};
use aiq_measure::counted;
use aiq_runner::doctor::Finding;
use aiq_runner::{Planned, Project, Selection};
use miette::{Result, ensure};

use crate::release::Pin;
use crate::secrets::{Secret, Secrets};
use crate::steps::require_secrets;
use crate::{Overview, Settings, alerts};

/// It is empty if the project cannot be read, which the runner's own findings report.
pub fn examine(file: &Path) -> Vec<Finding> {
    let Some(project) = &Project::for_replay(file).ok().filter(|_| file.exists()) else { return Vec::new() };
    let settings = match Settings::read(file) {
        Ok(settings) => settings,
        Err(error) => return vec![Finding::new("schedule", Err(error))],
    };
    let (class, overview) = (project.scheduled_class(), Overview::of(project));
    let lock = overview.as_ref().ok().map(|it| match it.locked {
        true => "held by a scheduled run, so another one would start nothing",
        false => "free",
    });
    let mut findings = vec![Finding::new("schedule", overview.map(|it| schedule(&it, class)))];
    findings.extend(lock.map(|lock| Finding::new("lock", Ok(lock.into()))));
    findings.extend(settings.release.as_ref().map(|pin| Finding::new("release", release(pin, project))));
    let (secrets, finding) = match require_secrets(&settings, project, class) {
        Ok(None) => (None, Ok("none are set, so the project's own keys sign".into())),
        Ok(Some(secrets)) => {
            let finding = keys(&secrets, project);
            (Some(secrets), finding)
        }
        Err(error) => (None, Err(error)),
    };
    findings.push(Finding::new("secrets", finding));
    if class == Class::Official {
        findings.push(Finding::new("official plan", plan(file)));
        findings.push(Finding::new("gateway", gateway(project, secrets.as_ref())));
    }
    findings.push(Finding::new("alerts", alerts::describe(&settings, &project.state)));
    findings
}

fn schedule(overview: &Overview, class: Class) -> String {
    let open = overview.slots.iter().filter_map(|it| it.score.as_ref()).filter(|it| !it.state.is_final());
    let shift = Time::shift()
        .map(|shift| format!("; {} moves the clock by {} seconds", Time::CLOCK_VARIABLE, shift.as_secs()));
    let (next, open) = (overview.next_slot, counted(open.count(), "unfinished slot"));
    format!("{class} runs; the next slot is {next}; {open}{}", shift.unwrap_or_default())
}

fn release(pin: &Pin, project: &Project) -> Result<String> {
    project.state.create()?;
    pin.restore(project.state.folder())?;
    Ok(format!("{} is whole, and its source restores", pin.digest.short()))
}

fn keys(secrets: &Secrets, project: &Project) -> Result<String> {
    if project.reference.is_none() {
        return Ok("all four are there".into());
    }
    for secret in Secret::ALL.into_iter().filter(|it| it.is_key()) {
        let key = PrivateKey::parse(secrets.get(secret), secret.name())?;
        project.reference()?.key(key.public().id(), secret.role(), Standing::Active)?;
    }
    Ok("all four are there, and the reference pins both keys".into())
}

fn plan(file: &Path) -> Result<String> {
    let (project, corpus) = Project::load(file)?;
    let planned = Planned::new(project, corpus, &Selection::everything(Class::Official))?;
    planned.rehearse()?;
    Ok(format!(
        "{} on {}",
        counted(planned.plan.size(), "cell"),
        counted(planned.project.jobs as usize, "worker")
    ))
}

fn gateway(project: &Project, secrets: Option<&Secrets>) -> Result<String> {
    let address = project.address()?;
    ensure!(
        Gateway::public(address)?.reference()? == Some(project.reference()?.digest()),
        help = "aiq db pin puts a reference in force",
        "it has another reference in force than this project's"
    );
    let Some(secrets) = secrets else { return Ok("it has this reference in force".into()) };
    for token in Secret::ALL.into_iter().filter(|it| !it.is_key()) {
        let checked = Gateway::new(address, secrets.get(token))?.check_token(token.role());
        checked.map_err(|error| miette::Report::from(error).wrap_err(token.name()))?;
    }
    Ok("it has this reference in force, and takes both tokens".into())
}
