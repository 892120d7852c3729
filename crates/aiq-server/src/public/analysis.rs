//! What `aiq compare` and `aiq calibrate` say of one run, derived from its cells when asked.

use aiq_evidence::official::Ground;
use aiq_evidence::{Class, ConfigId, RunId};
use aiq_measure::{Calibration, Comparison, Origin, Table, TableBuilder};
use aiq_store::{Listing, Result, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::runs::{OneRun, listed};
use crate::gateway::apart;
use crate::results::add_cell;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub run: RunId,
    /// With `b`, a position in the `configs` of the run's scores, from 0.
    pub a: usize,
    pub b: usize,
}

/// An analysis, or why these results allow none.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Answer")]
pub struct Answer<T> {
    result: Option<T>,
    obstacle: Option<String>,
}

impl<T> From<miette::Result<T>> for Answer<T> {
    fn from(result: miette::Result<T>) -> Self {
        Self { obstacle: result.as_ref().err().map(ToString::to_string), result: result.ok() }
    }
}

#[derive(Deserialize)]
struct Named {
    id: ConfigId,
}

pub async fn compare(mut session: Session, listing: Listing, pair: Pair) -> Result<Answer<Comparison>> {
    let table = table(&mut session, listing, &pair.run).await?;
    let configs: Vec<Named> = session.scores(pair.run.as_str()).await?;
    let named = |position: usize| {
        let absent =
            || Ground::NotFound.because(format!("the run has no configuration at position {position}"));
        configs.get(position).map(|config| config.id.clone()).ok_or_else(absent)
    };
    let (a, b) = (named(pair.a)?, named(pair.b)?);
    apart(move || Ok(table.compare(a.as_str(), b.as_str()).into())).await
}

pub async fn calibrate(mut session: Session, listing: Listing, query: OneRun) -> Result<Answer<Calibration>> {
    let table = table(&mut session, listing, &query.run).await?;
    apart(move || Ok(table.calibrate().into())).await
}

async fn table(session: &mut Session, listing: Listing, run: &RunId) -> Result<Table> {
    let (summary, mut builder) = (listed(session, listing, run).await?, TableBuilder::default());
    for cell in session.cells(run.as_str(), -1, u32::MAX).await? {
        add_cell(&mut builder, run.as_str(), &cell);
    }
    Ok(builder.finish(Origin {
        method: Some(summary.method),
        synthetic: summary.class == Class::Synthetic,
        adaptive: summary.extent.and_then(|extent| extent.adaptive),
    }))
}
