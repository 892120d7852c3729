//! Times one fixed response in Normal and Fast mode, once a slot. Nothing here reads or writes a score.

mod notebook;
mod trial;

use std::sync::atomic::{AtomicBool, Ordering};

use aiq_agents::Spec;
use aiq_evidence::{AgentKind, Availability, SlotId, Speed, SpeedMode, Time, TimedMode, insist};
use aiq_sandbox::Sandbox;
use aiq_tasks::toml_file::Table;
use miette::{Result, bail};

use self::notebook::Notebook;
pub use self::notebook::{has_trials, sign};
use self::trial::{Subject, Tried};
use crate::Project;
use crate::planning::pick;

pub const MAX_TRIALS: u32 = 100;
const MODES: [SpeedMode; 2] = [SpeedMode::Normal, SpeedMode::Fast];

/// The `[speed]` table.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Ids or globs; none means every Codex configuration.
    pub configs: Vec<String>,
    /// Of each mode.
    pub trials: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { configs: Vec::new(), trials: 5 }
    }
}

impl Settings {
    pub(crate) fn read(table: &Table) -> Self {
        table.allow(&["configs", "trials"]);
        let trials = table.bounded("trials", MAX_TRIALS.into());
        Self {
            configs: table.one_or_more("configs").unwrap_or_default(),
            trials: trials.map_or(Self::default().trials, |trials| trials as u32),
        }
    }

    pub fn specs<'a>(&self, project: &'a Project) -> Result<Vec<&'a Spec>> {
        let mut specs = pick(&project.configs, |spec| spec.id.as_str(), &self.configs, "configuration")?;
        specs.retain(|spec| !self.configs.is_empty() || spec.kind == AgentKind::Codex);
        if specs.is_empty() {
            bail!("there is no Codex configuration to time; name others in `configs` under [speed]");
        }
        Ok(specs)
    }
}

/// One invocation's work on a slot's trials.
pub struct Observation<'a> {
    pub project: &'a Project,
    pub sandbox: &'a Sandbox,
    pub settings: &'a Settings,
    pub slot: SlotId,
    /// Once set, the trial at work finishes and no more begin.
    pub drain: &'a AtomicBool,
    pub say: &'a dyn Fn(&str),
}

impl Observation<'_> {
    /// Takes the trials that the slot still lacks. `None` if it was drained first.
    pub fn complete(&self) -> Result<Option<Speed>> {
        let (slot, times) = (self.slot, self.project.slot_times()?);
        let is_open = || SlotId::at(Time::now(), &times) == Some(slot);
        if !is_open() && !has_trials(&self.project.state, slot) {
            bail!(
                help = "leave out --slot",
                "{slot} is not the current slot, and speed is timed within its slot"
            );
        }
        let mut notebook = Notebook::open(&self.project.state, slot)?;
        if notebook.is_closed() || !is_open() {
            return notebook.close().map(Some);
        }
        let subjects = self.subjects()?;
        for subject in subjects.iter().flatten() {
            if notebook.mode(subject).is_none() {
                let (config, availability) = (subject.config.id.clone(), subject.availability(self.sandbox));
                notebook.add(TimedMode { config, mode: subject.mode, availability, trials: Vec::new() });
            }
        }
        notebook.save()?;
        for [normal, fast] in &subjects {
            // Whichever goes second may meet a warm cache, so the two take turns.
            let order =
                |round| if round % 2 == 0 { [normal, fast] } else { [fast, normal] }.map(|it| (round, it));
            for (round, subject) in (0..self.settings.trials as usize).flat_map(order) {
                let timed = notebook.mode(subject).expect("each was added");
                if timed.availability != Availability::Available || timed.trials.len() > round || !is_open() {
                    continue;
                }
                if self.drain.load(Ordering::Relaxed) {
                    return Ok(None);
                }
                let tried = subject.attempt(self.sandbox)?;
                (self.say)(&format!("{} in {} mode: {tried}", timed.config, timed.mode));
                match tried {
                    Tried::Timed(trial) => timed.trials.push(trial),
                    Tried::Unsupported(_) => {
                        (timed.availability, timed.trials) = (Availability::Unsupported, Vec::new())
                    }
                    Tried::Paused(_) => break,
                }
                notebook.save()?;
            }
        }
        notebook.close().map(Some)
    }

    /// Each configuration in both modes. Under a reference, they must be the ones that it pins.
    fn subjects(&self) -> Result<Vec<[Subject; 2]>> {
        let reference = self.project.reference.as_ref().map(|_| self.project.reference()).transpose()?;
        let pair = |spec: &Spec| {
            let [normal, fast] = MODES.map(|mode| Subject::new(spec, mode, self.sandbox));
            let pair = [normal?, fast?];
            let is_pinned = reference.as_ref().is_none_or(|it| it.matrix.contains(&pair[0].config));
            insist!(is_pinned, WrongMatrix, "{} is not as the reference pins it", spec.id);
            Ok(pair)
        };
        self.settings.specs(self.project)?.into_iter().map(pair).collect()
    }
}
