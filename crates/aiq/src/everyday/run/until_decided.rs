//! `aiq run --until-decided`, where the history leaves nothing to buy.

use aiq_measure::{Recommendation, Steering};
use aiq_runner::{PlannedRun, Resumable};
use miette::Result;
use serde_json::json;

use crate::running::standing;
use crate::terminal::output::Output;
use crate::terminal::{recommendation, tables};

/// The history's answer, if no cell would change it and no unfinished run waits.
pub fn settled(planned: &PlannedRun) -> Result<Option<Recommendation>> {
    let steering = Steering::of_plan(&planned.plan).filter(|steering| steering.next(0, &[]).is_none());
    let Some(steering) = steering else { return Ok(None) };
    Ok(Resumable::find(planned, &planned.plan)?.same_plan.is_none().then(|| steering.recommendation()))
}

pub fn print(planned: &PlannedRun, advice: &Recommendation, output: Output) {
    let history = standing::history(&planned.project).as_ref().and_then(standing::leaderboard);
    let document = json!({"run": null, "package": null, "configs": [], "cells": [], "history": history, "recommendation": advice});
    output.print(&document, |_| {
        let table = history.as_deref().map(tables::leaderboard).unwrap_or_default();
        let is_given_up = advice.candidates.len() < planned.plan.configs.len();
let why = match is_given_up {
 true => "Nothing was bought. A configuration that lost its cells has been given up; aiq run --fill tries it again.",
 false => "No further cell would change the answer, so nothing was bought.",
};
format!("{why}\n\n{table}\n{}", recommendation::text(advice))
    });
}
