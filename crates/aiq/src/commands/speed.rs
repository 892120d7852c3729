//! `aiq runner observe-speed` and `submit-speed`

use aiq_client::Document;
use aiq_evidence::{Availability, Digest, Role, SlotId, Speed, Time};
use aiq_measure::Pace;
use aiq_observer::Target;
use aiq_runner::Project;
use aiq_runner::speed::{self, MAX_TRIALS, Observation};
use clap::{Args, value_parser};
use miette::Result;
use serde_json::json;

use super::{ProjectChoice, run};
use crate::output::{self, Output, Verdict, note, printable};
use crate::tables::duration;

#[derive(Args)]
pub struct Observe {
    /// Time only this configuration; takes a glob, and may be repeated [default: those under [speed], or else all of Codex's]
    #[arg(long, value_name = "CONFIG")]
    only: Vec<String>,
    /// Trials of each mode [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_TRIALS)))]
    trials: Option<u32>,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
pub struct Place {
    #[arg(long, value_name = "ID|due", default_value = "due")]
    slot: Target,
    #[command(flatten)]
    project: ProjectChoice,
}

pub fn slot_of(target: Target, project: &Project) -> Result<SlotId> {
    Ok(match target {
        Target::Named(slot) => slot,
        _ => SlotId::at(Time::now(), &project.slot_times()?).expect("a schedule is never empty"),
    })
}

impl Observe {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let (project, corpus) = &Project::load(&self.place.project.file)?;
        let mut settings = project.speed.clone().unwrap_or_default();
        settings.trials = self.trials.unwrap_or(settings.trials);
        settings.configs = if self.only.is_empty() { settings.configs } else { self.only };
        let (slot, sandbox, drain) =
            (slot_of(self.place.slot, project)?, &project.sandbox(corpus)?, &run::drain()?);
        let say = &|line: &str| note(&printable(line));
        let Some(speed) =
            Observation { project, sandbox, settings: &settings, slot, drain, say }.complete()?
        else {
            let reason = "the trials were interrupted, and the same command goes on with them";
            output.print(&json!({"slot": slot, "reason": reason}), |_| format!("Slot {slot}: {reason}."));
            return Ok(Verdict::Pending);
        };
        let medians: Vec<Pace> = speed.modes.iter().map(Pace::of).collect();
        output
            .print(&json!({"slot": slot, "medians": medians, "speed": speed}), |_| render(&speed, &medians));
        Ok(Verdict::Done)
    }
}

impl Place {
    pub fn submit(self, output: Output) -> Result<Verdict> {
        let project = Project::for_replay(&self.project.file)?;
        let slot = slot_of(self.slot, &project)?;
        let gateway = project.gateway.as_ref().map(|_| project.gateway(Role::Runner)).transpose()?;
        let envelope = speed::sign(&project, slot)?;
        let receipt = gateway.map(|gateway| gateway.send(Document::Speed, &envelope)).transpose()?;
        let place = if receipt.is_some() { "The gateway" } else { "The project's own store" };
        output.print(&json!({"slot": slot, "digest": Digest::of(&envelope), "receipt": receipt}), |_| {
            format!("{place} holds the signed speed trials of {slot}.")
        });
        Ok(Verdict::Done)
    }
}

fn render(speed: &Speed, medians: &[Pace]) -> String {
    let row = |pace: &Pace| {
        let shown = |figure: Option<f64>, write: fn(f64) -> String| figure.map_or("-".into(), write);
        vec![
            pace.config.to_string(),
            pace.mode.to_string(),
            match pace.availability {
                Availability::Available => format!("{}/{}", pace.completed, pace.trials),
                other => other.to_string(),
            },
            shown(pace.elapsed_ms, duration),
            shown(pace.tokens_per_second, |rate| format!("{rate:.1}")),
            pace.first_token_ms.map_or("unavailable".into(), duration),
            shown(pace.credits, |credits| format!("{credits:.2}")),
        ]
    };
    let headings = ["config", "mode", ">completed", ">elapsed", ">tokens/s", ">first token", ">credits"];
    format!(
        "Speed in the slot {}\n\n{}\nMedians of the completed trials; credits are estimates. \
         aiq runner submit-speed publishes them.",
        speed.slot,
        output::table(&headings, medians.iter().map(row))
    )
}
