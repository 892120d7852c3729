//! Packages that await a replay, and the leases on them.

use std::time::Duration;

use aiq_evidence::official::Ground;
use aiq_evidence::wire::Claim;
use aiq_evidence::{Digest, RunId, Time, insist};
use jiff::Timestamp;
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{Row, query};

use crate::database::{Columns, millis, word};
use crate::{Result, Session};

/// How many claims a package gets before an operator must look at it.
pub const ATTEMPTS: u32 = 5;
pub const LONGEST_LEASE: Duration = Duration::from_secs(15 * 60);
/// Renewals end here, so that a verifier that hangs cannot keep a package.
pub const LONGEST_CLAIM: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone, Debug, Serialize)]
pub struct Queued {
    pub run: RunId,
    pub package: Digest,
    pub artifacts: u64,
    pub held: u64,
    pub attempt: u32,
    /// The last attempt that may be made.
    pub last_attempt: u32,
    /// The token of the last claim, unless that was given back.
    pub holder: Option<Digest>,
    pub claimed_at: Time,
    pub expires_at: Time,
    /// Why the last claim was released.
    pub fault: Option<String>,
}

impl Session {
    pub async fn enqueue(&mut self, package: Digest, run: &RunId, artifacts: usize) -> Result<()> {
        let insert =
            query("INSERT INTO queue VALUES ($1, $2, $3, 0, 0, $4, NULL, 0, 0, NULL)").bind(word(package));
        insert.bind(word(run)).bind(artifacts as i64).bind(i64::from(ATTEMPTS)).execute(self.db()).await?;
        Ok(())
    }

    pub async fn queued(&mut self, package: Digest) -> Result<Queued> {
        let row = query("SELECT * FROM queue WHERE package = $1")
            .bind(word(package))
            .fetch_optional(self.db())
            .await?;
        queued(&row.ok_or_else(|| Ground::NotFound.because(format!("no package {package} was submitted")))?)
    }

    /// The packages that have no verdict yet, the least tried first and then the oldest.
    pub async fn waiting(&mut self) -> Result<Vec<Queued>> {
        let sql =
            "SELECT queue.* FROM queue JOIN runs ON runs.run = queue.run JOIN evidence ON digest = package
            WHERE state IN ('unverified', 'disputed') ORDER BY attempt, number";
        query(sql).fetch_all(self.db()).await?.iter().map(queued).collect()
    }

    /// Leases the next package whose artifacts are all held and that nobody holds.
    pub async fn claim(&mut self, holder: Digest, seconds: u32, now: Time) -> Result<Option<Claim>> {
        let expires_at = expiry(seconds, now)?;
        let is_free =
            |it: &Queued| it.held == it.artifacts && it.attempt < it.last_attempt && it.expires_at <= now;
        let Some(next) = self.waiting().await?.into_iter().find(is_free) else { return Ok(None) };
        let claimed =
            Queued { attempt: next.attempt + 1, holder: Some(holder), claimed_at: now, expires_at, ..next };
        self.write_lease(&claimed).await.map(Some)
    }

    /// The package, if this token holds it under this attempt now.
    pub async fn leased(
        &mut self,
        package: Digest,
        attempt: u32,
        holder: Digest,
        now: Time,
    ) -> Result<Queued> {
        let found = self.queued(package).await?;
        insist!(
            found.attempt == attempt,
            LeaseLost,
            "attempt {attempt} does not hold the package; {} is the latest",
            found.attempt
        );
        insist!(found.holder == Some(holder), LeaseLost, "this token does not hold the claim");
        insist!(now < found.expires_at, LeaseLost, "the lease expired at {}", found.expires_at);
        Ok(found)
    }

    pub async fn renew(&mut self, leased: Queued, seconds: u32, now: Time) -> Result<Claim> {
        let expires_at = expiry(seconds, now)?.min(Time(leased.claimed_at.0 + LONGEST_CLAIM));
        self.write_lease(&Queued { expires_at, ..leased }).await
    }

    /// Ends a lease, with the fault that kept it from a verdict if there was one.
    pub async fn release(&mut self, leased: Queued, fault: Option<&str>) -> Result<()> {
        let fault = fault.map(|text| format!("{text:.1000}").replace(char::is_control, " "));
        self.write_lease(&Queued { holder: None, expires_at: Time(Timestamp::UNIX_EPOCH), fault, ..leased })
            .await
            .map(drop)
    }

    /// Gives a run's package a new round of attempts.
    pub async fn requeue(&mut self, run: &str) -> Result<()> {
        let is_waiting = self.waiting().await?.iter().any(|queued| queued.run.as_str() == run);
        insist!(is_waiting, NotFound, "no run {run:?} awaits a replay; aiq db queue lists those that do");
        let update = query("UPDATE queue SET last_attempt = attempt + $1 WHERE run = $2");
        update.bind(i64::from(ATTEMPTS)).bind(run).execute(self.db()).await?;
        Ok(())
    }

    async fn write_lease(&mut self, queued: &Queued) -> Result<Claim> {
        query("UPDATE queue SET attempt = $1, holder = $2, claimed_at = $3, expires_at = $4, fault = $5 WHERE package = $6")
            .bind(i64::from(queued.attempt))
            .bind(queued.holder.map(word))
            .bind(millis(queued.claimed_at))
            .bind(millis(queued.expires_at))
            .bind(queued.fault.clone())
            .bind(word(queued.package))
            .execute(self.db())
            .await?;
        let Queued { run, package, attempt, expires_at, .. } = queued.clone();
        let bundles = self.bundles(package).await?.iter().map(|bundle| bundle.position).collect();
        Ok(Claim { run, package, attempt, expires_at, bundles })
    }
}

fn expiry(seconds: u32, now: Time) -> Result<Time> {
    let (asked, longest) = (Duration::from_secs(seconds.into()), LONGEST_LEASE.as_secs());
    insist!(seconds > 0 && asked <= LONGEST_LEASE, Malformed, "a lease lasts from 1 to {longest} seconds");
    Ok(Time(now.0 + asked))
}

fn queued(row: &AnyRow) -> Result<Queued> {
    Ok(Queued {
        run: row.word("run")?,
        package: row.word("package")?,
        artifacts: row.count("artifacts")?,
        held: row.count("held")?,
        attempt: row.count("attempt")? as u32,
        last_attempt: row.count("last_attempt")? as u32,
        holder: row.word("holder")?,
        claimed_at: row.time("claimed_at")?,
        expires_at: row.time("expires_at")?,
        fault: row.try_get("fault")?,
    })
}
