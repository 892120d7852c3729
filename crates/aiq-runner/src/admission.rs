//! A new run's folder and journal, and under a reference its permit and registration.

use std::fs;
use std::path::{Path, PathBuf};

use aiq_evidence::json::Version;
use aiq_evidence::official::{Ground, Permit};
use aiq_evidence::wire::Application;
use aiq_evidence::{
    ARTIFACTS_FOLDER, Artifacts, AtPath, Class, Digest, Plan, Role, RunId, Shard, Time, durable,
};
use aiq_sandbox::Sandbox;
use miette::{Result, miette};

use crate::journal::{JOURNAL_FILE, Journal};
use crate::ledger::Beginning;
use crate::official::{Copies, Receipts, Step};
use crate::state::WORK_FOLDER;
use crate::{Planned, SlotRun};

/// Ids begin with the start time, so their order is the runs' order.
pub fn run_id(started_at: Time, random: u32) -> RunId {
    RunId::new(format!("{}{:05x}", started_at.0.strftime("%Y%m%d-%H%M%S-%3f"), random >> 12))
}

/// Shards that share a permit all begin together, and this gives the plan's own.
pub fn begin(planned: &Planned, sandbox: &Sandbox) -> Result<(PathBuf, Journal)> {
    let (own, started_at) = (planned.plan.shard, Time::now());
    planned.plan.slot.map_or(Ok(()), |slot| SlotRun::require_timely(slot, started_at))?;
    let whole = run_id(
        started_at,
        getrandom::u32().map_err(|error| miette!("no randomness for a run's id: {error}"))?,
    );
    let permit = planned.charter.as_ref().map(|it| it.permit(planned, sandbox, whole.clone())).transpose()?;
    let create = |shard: Option<Shard>| -> Result<_> {
        let id = shard.map_or(whole.clone(), |shard| shard.run(&whole));
        let folder = planned.project.state.run_folder(&id);
        let artifacts = Artifacts::create(folder.join(WORK_FOLDER).join(ARTIFACTS_FOLDER))?;
        let above = artifacts.folder().ancestors().skip(1).take(4);
        above.into_iter().try_for_each(|folder: &Path| durable::sync_folder(folder).at(folder))?;
        let (plan, prices) = (Plan { shard, ..planned.plan.clone() }, planned.project.prices.clone());
        let beginning = Beginning { version: Version, id, started_at, plan, permit: permit.clone(), prices };
        Journal::create(&folder.join(JOURNAL_FILE), beginning).map(|journal| (folder, journal))
    };
    let fellows = Shard::all(permit.as_ref().and_then(|permit| permit.shards).unwrap_or(0));
    fellows.filter(|shard| Some(*shard) != own).try_for_each(|shard| create(Some(shard)).map(drop))?;
    create(own)
}

/// Registers an Official run, and gives the run or each of its shards the first receipt.
pub fn complete(planned: &Planned, permit: Permit) -> Result<()> {
    let Planned { project, plan, .. } = planned;
    let folders: Vec<PathBuf> = match permit.shards {
        Some(count) => {
            Shard::all(count).map(|shard| project.state.run_folder(&shard.run(&permit.run))).collect()
        }
        None => vec![project.state.run_folder(&permit.run)],
    };
    if let ([only], None) = (&folders[..], permit.shards) {
        Copies::of(planned, only)?;
    }
    if plan.class == Class::Official {
        // The journal comes first, so a lost answer is asked for again and never costs the slot.
        let application = Application { permit: permit.clone(), plan: plan.whole() };
        let registered = project.gateway(Role::Runner)?.register(&application);
        // A refused run has bought nothing. A refused token does not tell whether an earlier try got through.
        if let Err(aiq_client::Error::Refused(refusal)) = &registered
            && !matches!(refusal.code, Ground::Unauthenticated | Ground::WrongRole)
        {
            folders.iter().try_for_each(|folder| fs::remove_dir_all(folder).at(folder))?;
        }
        registered?;
    }
    let admit = |folder: &PathBuf| {
        Receipts::new(folder, permit.digest()).write(Step::AdmitPermissions, Digest::of_json(&permit))
    };
    folders.iter().try_for_each(admit)
}
