//! Takes one job as far as it can go, writing each stage to the journal.

use std::time::Duration;

use aiq_evidence::{Artifacts, Attempt, Cell, CellKey, ConfigId, Outcome, Prices};
use aiq_sandbox::{Environment, Sandbox, Snapshot};
use aiq_tasks::Verdict;
use miette::Result;

use crate::Planned;
use crate::attempt::{Buyer, Detail};
use crate::journal::Journal;
use crate::ledger::{Job, Record};
use crate::preflight::{self, Challenge};

/// How often one invocation tries to evaluate an answer.
const EVALUATIONS: u32 = 3;
const BETWEEN_EVALUATIONS: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Worker<'a> {
    pub planned: &'a Planned,
    pub sandbox: &'a Sandbox,
    pub journal: &'a Journal,
    pub artifacts: &'a Artifacts,
    pub prices: &'a Prices,
}

/// What one turn at a job added.
#[derive(Default)]
pub struct Turn {
    pub attempt: Option<Attempt>,
    /// Why the answer could not be evaluated. It stays sealed for the next invocation.
    pub evaluator_fault: Option<String>,
}

impl Worker<'_> {
    /// An error is the harness's own, and ends the invocation.
    pub fn work(self, job: &Job) -> Result<Turn> {
        match job {
            Job::Preflight(config) => self.preflight(job, config),
            Job::Cell(key) => self.cell(job, key),
        }
    }

    fn preflight(self, job: &Job, config: &ConfigId) -> Result<Turn> {
        let agent = &*self.planned.agents[config];
        let conclude = |refusal| self.journal.append(Record::Preflighted { config: config.clone(), refusal });
        if let Some(refusal) = preflight::catalog_refusal(self.sandbox, agent)? {
            return conclude(Some(refusal)).map(|()| Turn::default());
        }
        let challenge = Challenge::new(self.sandbox)?;
        // An agent whose tools do not work in a root filesystem would score zero there, so the probe takes one.
        let tasks = self.planned.plan.tasks.iter().map(|task| self.planned.task(&task.id));
        let rooted = tasks
            .into_iter()
            .find(|task| task.environment().root.is_some() && task.lacks(self.sandbox).is_none());
        let environment = rooted.map(|task| task.environment().clone()).unwrap_or_default();
        let attempt = self.buy(job, &challenge.workspace, &environment, &agent.probe(preflight::COMMAND))?;
        let empty =
            self.journal.ledger().attempts(job).iter().filter(|it| it.outcome == Outcome::Empty).count();
        match attempt.outcome {
            Outcome::Paused { .. } => {}
            Outcome::Empty if empty < Cell::EMPTY_ATTEMPTS => {}
            _ => conclude(challenge.refusal(&attempt, self.artifacts)?)?,
        }
        Ok(Turn { attempt: Some(attempt), evaluator_fault: None })
    }

    fn cell(self, job: &Job, key: &CellKey) -> Result<Turn> {
        let task = self.planned.task(&key.task);
        let sealed = self.journal.ledger().attempts(job).last().filter(|last| last.answer.is_some()).cloned();
        let mut turn = Turn::default();
        let attempt = match &sealed {
            Some(attempt) => attempt,
            None => turn.attempt.insert(self.buy(job, &task.workspace, task.environment(), &task.prompt)?),
        };
        if attempt.answer.is_none() {
            return Ok(turn);
        }
        let mut verdict = self.evaluate(key, attempt);
        for _ in 1..EVALUATIONS {
            if verdict.is_err() {
                std::thread::sleep(BETWEEN_EVALUATIONS);
                verdict = self.evaluate(key, attempt);
            }
        }
        match verdict {
            Ok(mut verdict) => {
                if self.planned.plan.class.is_strict() {
                    task.withhold_commands(&mut verdict);
                }
                self.journal
                    .append(Record::Judged { key: key.clone(), judgement: verdict.store(self.artifacts)? })?;
            }
            Err(fault) => turn.evaluator_fault = Some(format!("{fault:#}")),
        }
        Ok(turn)
    }

    fn evaluate(self, key: &CellKey, attempt: &Attempt) -> Result<Verdict> {
        let (task, buyer) = (self.planned.task(&key.task), self.buyer(&key.config));
        let tools = match attempt.transcript.filter(|_| task.needs_tools()) {
            None => None,
            Some(stored) => {
                let Attempt { exit, started_at, .. } = *attempt;
                aiq_agents::read_stored(buyer.config, stored, self.artifacts, exit, started_at, self.prices)?
                    .tools
            }
        };
        task.judge(self.sandbox, self.artifacts, attempt.answer.expect("it was sealed"), tools.as_ref())
    }

    fn buy(
        self,
        job: &Job,
        workspace: &Snapshot,
        environment: &Environment,
        prompt: &str,
    ) -> Result<Attempt> {
        let announce = |at| self.journal.append(Record::Started { job: job.clone(), at });
        let attempt = self.buyer(job.config()).attempt(workspace, environment, prompt, announce)?;
        self.journal.append(Record::Ended { job: job.clone(), attempt: Box::new(attempt.clone()) })?;
        Ok(attempt)
    }

    fn buyer(&self, config: &ConfigId) -> Buyer<'_> {
        let plan = &self.planned.plan;
        Buyer {
            sandbox: self.sandbox,
            artifacts: self.artifacts,
            agent: &*self.planned.agents[config],
            config: plan.config(config).expect("jobs come from the plan"),
            prices: self.prices,
            detail: if plan.class.is_strict() { Detail::WithoutCommands } else { Detail::Whole },
        }
    }
}
