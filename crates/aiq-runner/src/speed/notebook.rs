//! A slot's trials on disk. Each is saved as it ends, so none is paid twice.

use std::fs::{self, File};
use std::path::PathBuf;

use aiq_evidence::json::{self, Version};
use aiq_evidence::{
    AtPath, Availability, Digest, Envelope, SPEED_FILE, SlotId, Speed, Time, TimedMode, durable,
};
use miette::{Result, bail, miette};
use serde::{Deserialize, Serialize};

use super::trial::Subject;
use crate::{Project, State};

const TRIALS_FILE: &str = "trials.json";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    version: Version<1>,
    closed: bool,
    speed: Speed,
}

pub struct Notebook {
    file: PathBuf,
    draft: Draft,
    _lock: File,
}

impl Notebook {
    pub fn open(state: &State, slot: SlotId) -> Result<Self> {
        let folder = slot.folder(state.folder());
        let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).at(&folder)?;
        lock.try_lock().map_err(|_| miette!("another aiq process is timing the slot {slot}"))?;
        let file = folder.join(TRIALS_FILE);
        let draft = if file.exists() {
            json::load(&file, "a slot's speed trials", "restore it from a backup")?
        } else {
            let speed = Speed { version: Version, slot, observed_at: Time::now(), modes: Vec::new() };
            Draft { version: Version, closed: false, speed }
        };
        Ok(Self { file, draft, _lock: lock })
    }

    pub fn is_closed(&self) -> bool {
        self.draft.closed
    }

    pub fn mode(&mut self, subject: &Subject) -> Option<&mut TimedMode> {
        self.draft.speed.modes.iter_mut().find(|it| it.config == subject.config.id && it.mode == subject.mode)
    }

    pub fn add(&mut self, timed: TimedMode) {
        self.draft.speed.modes.push(timed);
    }

    pub fn save(&self) -> Result<()> {
        durable::write(&self.file, json::pretty(&self.draft).as_bytes()).at(&self.file)
    }

    /// A mode that the catalog offers and that got no trial was unavailable.
    pub fn close(mut self) -> Result<Speed> {
        for timed in &mut self.draft.speed.modes {
            if timed.availability == Availability::Available && timed.trials.is_empty() {
                timed.availability = Availability::Unavailable;
            }
        }
        self.draft.closed = true;
        self.save().map(|()| self.draft.speed)
    }
}

pub fn has_trials(state: &State, slot: SlotId) -> bool {
    slot.folder(state.folder()).join(TRIALS_FILE).exists()
}

/// Signs a slot's finished trials once, and gives the envelope's bytes.
pub fn sign(project: &Project, slot: SlotId) -> Result<Vec<u8>> {
    let notebook =
        has_trials(&project.state, slot).then(|| Notebook::open(&project.state, slot)).transpose()?;
    let Some(notebook) = notebook.filter(Notebook::is_closed) else {
        bail!(help = "run aiq runner observe-speed first", "the slot {slot} has no finished speed trials");
    };
    let (file, speed) = (notebook.file.with_file_name(SPEED_FILE), notebook.draft.speed);
    if file.exists() {
        let bytes = fs::read(&file).at(&file)?;
        let signed = Envelope::parse(&bytes).and_then(|envelope| envelope.peek::<Speed>());
        if !signed.is_ok_and(|statement| statement.predicate == speed) {
            bail!(
                help = "restore both from a backup",
                "{} does not hold the trials beside it",
                file.display()
            );
        }
        return Ok(bytes);
    }
    let key = project.signing_key(project.reference.is_some())?;
    let bytes = Envelope::about("slot", Digest::of(slot.to_string()), speed, &key).to_bytes();
    durable::create(&file, &bytes, 0o666).at(&file).map(|()| bytes)
}
