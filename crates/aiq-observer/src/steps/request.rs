//! What a step is asked to do, and the command line that asks it.

use std::ffi::OsString;
use std::path::PathBuf;

use aiq_evidence::{Class, RunId, SlotId};

use crate::secrets::Secret;

/// What the command line adds to the project's settings.
#[derive(Clone, Debug)]
pub struct WakeOptions {
    pub class: Class,
    /// Globs of the configurations of a new run; none means all.
    pub configs: Vec<String>,
    /// Likewise of its tasks.
    pub tasks: Vec<String>,
    pub repeats: u32,
    /// So many cells for each configuration, in place of the repeats.
    pub focus: Option<u32>,
    pub limits: WorkLimits,
    /// Whether a run that goes to no gateway is replayed.
    pub replay: bool,
}

/// For the steps that call models. What is unset comes from the project.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkLimits {
    pub jobs: Option<u32>,
    pub max_cost_usd: Option<f64>,
    pub wait: bool,
}

#[derive(Clone, Debug)]
pub enum Step<'a> {
    Admit {
        slot: SlotId,
        options: &'a WakeOptions,
    },
    Preflight {
        run: &'a RunId,
        limits: WorkLimits,
    },
    Run {
        run: &'a RunId,
        limits: WorkLimits,
    },
    Score {
        run: &'a RunId,
    },
    Package {
        run: &'a RunId,
    },
    Submit {
        run: &'a RunId,
    },
    /// The verifier's work for the gateway.
    ReplayForGateway,
    /// A replay in the project itself.
    Verify {
        package: PathBuf,
        corpus: PathBuf,
    },
    ObserveSpeed {
        slot: SlotId,
    },
    SubmitSpeed {
        slot: SlotId,
    },
}

impl WorkLimits {
    pub fn flags(self) -> Vec<String> {
        let flags = [
            self.jobs.map(|jobs| format!("--jobs={jobs}")),
            self.max_cost_usd.map(|cap| format!("--max-cost={cap}")),
            self.wait.then(|| "--wait".into()),
        ];
        flags.into_iter().flatten().collect()
    }
}

impl Step<'_> {
    pub(super) fn command(&self) -> &'static [&'static str] {
        match self {
            Self::Admit { .. } => &["runner", "admit-permissions"],
            Self::Preflight { .. } => &["runner", "preflight"],
            Self::Run { .. } => &["runner", "run"],
            Self::Score { .. } => &["runner", "score"],
            Self::Package { .. } => &["runner", "package"],
            Self::Submit { .. } => &["runner", "submit"],
            Self::ReplayForGateway => &["verifier", "work"],
            Self::Verify { .. } => &["verify"],
            Self::ObserveSpeed { .. } => &["runner", "observe-speed"],
            Self::SubmitSpeed { .. } => &["runner", "submit-speed"],
        }
    }

    pub(super) fn arguments(&self) -> Vec<OsString> {
        let words = match self {
            Self::Admit { slot, options } => {
                let mut words = vec![format!("--slot={slot}"), format!("--class={}", options.class)];
                words.extend(options.configs.iter().map(|glob| format!("--only={glob}")));
                words.extend(options.tasks.iter().map(|glob| format!("--task={glob}")));
                words.push(
                    options
                        .focus
                        .map_or(format!("--repeat={}", options.repeats), |cells| format!("--focus={cells}")),
                );
                words.extend(WorkLimits { jobs: options.limits.jobs, ..WorkLimits::default() }.flags());
                words
            }
            Self::Preflight { run, limits } | Self::Run { run, limits } => {
                [vec![run.to_string()], limits.flags()].concat()
            }
            Self::Score { run } | Self::Package { run } | Self::Submit { run } => vec![run.to_string()],
            Self::ReplayForGateway => Vec::new(),
            Self::Verify { package, corpus } => {
                return vec![package.into(), "--corpus".into(), corpus.into()];
            }
            Self::ObserveSpeed { slot } | Self::SubmitSpeed { slot } => vec![format!("--slot={slot}")],
        };
        words.into_iter().map(Into::into).collect()
    }

    pub(super) fn secrets(&self) -> &'static [Secret] {
        match self {
            Self::Preflight { .. } | Self::Run { .. } | Self::Score { .. } | Self::ObserveSpeed { .. } => &[],
            Self::Admit { .. } | Self::Submit { .. } => &[Secret::RunnerToken],
            Self::Package { .. } => &[Secret::RunnerKey],
            Self::SubmitSpeed { .. } => &[Secret::RunnerKey, Secret::RunnerToken],
            Self::ReplayForGateway => &[Secret::VerifierKey, Secret::VerifierToken],
            Self::Verify { .. } => &[Secret::VerifierKey],
        }
    }

    pub(super) fn calls_models(&self) -> bool {
        matches!(self, Self::Preflight { .. } | Self::Run { .. } | Self::ObserveSpeed { .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_that_looks_like_a_flag_stays_a_value() {
        let limits = WorkLimits { jobs: Some(3), max_cost_usd: Some(5.0), wait: true };
        let options = WakeOptions {
            class: Class::Practice,
            configs: vec!["--wait".into()],
            tasks: vec!["a b*".into()],
            repeats: 2,
            focus: None,
            limits,
            replay: true,
        };
        let step = Step::Admit { slot: "2026-08-12T03-00Z".parse().unwrap(), options: &options };
        assert_eq!(
            step.arguments(),
            [
                "--slot=2026-08-12T03-00Z",
                "--class=practice",
                "--only=--wait",
                "--task=a b*",
                "--repeat=2",
                "--jobs=3"
            ]
        );
        let run = RunId::new("run");
        assert_eq!(
            Step::Run { run: &run, limits }.arguments(),
            ["run", "--jobs=3", "--max-cost=5", "--wait"]
        );
    }
}
