//! One create-once file for each step that a run under a permit has finished.

use std::fmt;
use std::path::{Path, PathBuf};

use aiq_evidence::json::{self, Version};
use aiq_evidence::{AtPath, Digest, Time, durable};
use miette::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Its output is the permit. For an Official run it includes the registration.
    AdmitPermissions,
    /// Its output is the preflights.
    Preflight,
    /// Its output is the cells.
    Run,
    /// Its output is the run as it will be signed.
    Score,
    /// Its output is the envelope.
    Package,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepReceipt {
    pub version: Version<1>,
    pub step: Step,
    pub permit: Digest,
    pub output: Digest,
    pub at: Time,
}

pub struct Receipts {
    folder: PathBuf,
    permit: Digest,
}

impl Receipts {
    pub fn new(run_folder: &Path, permit: Digest) -> Self {
        Self { folder: run_folder.join("receipts"), permit }
    }

    pub fn read(&self, step: Step) -> Result<Option<StepReceipt>> {
        let file = self.file(step);
        let help = "restore it from a backup";
        let receipt =
            file.exists().then(|| json::load::<StepReceipt>(&file, "a receipt", help)).transpose()?;
        if receipt.as_ref().is_some_and(|receipt| (receipt.step, receipt.permit) != (step, self.permit)) {
            bail!(help = help, "{} is the receipt of another step or permit", file.display());
        }
        Ok(receipt)
    }

    /// The receipt of an earlier step, whose output must still be what it was.
    pub fn require(&self, step: Step, output: Digest) -> Result<StepReceipt> {
        match self.read(step)? {
            None => bail!(help = format!("run aiq runner {step} first"), "the step {step} has not finished"),
            Some(receipt) if receipt.output != output => {
                bail!("the output of the step {step} has changed since its receipt")
            }
            Some(receipt) => Ok(receipt),
        }
    }

    pub fn write(&self, step: Step, output: Digest) -> Result<()> {
        if self.read(step)?.is_none() {
            let receipt =
                StepReceipt { version: Version, step, permit: self.permit, output, at: Time::now() };
            std::fs::create_dir_all(&self.folder).at(&self.folder)?;
            durable::create(&self.file(step), json::pretty(&receipt).as_bytes(), 0o444).at(&self.folder)?;
        }
        self.require(step, output).map(drop)
    }

    fn file(&self, step: Step) -> PathBuf {
        self.folder.join(format!("{step}.json"))
    }
}
