use std::path::{Path, PathBuf};
use std::{fmt, str::FromStr};

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp, civil};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;

const FORM: &str = "%Y-%m-%dT%H-%MZ";

/// One scheduled observation, named by its start in UTC, as in `2026-08-12T03-00Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct SlotId(#[schemars(with = "String")] Timestamp);

impl SlotId {
    pub const FOLDER: &str = "slots";
    /// A run that began later would not show the time that its slot names.
    pub const BEGIN_WITHIN: SignedDuration = SignedDuration::from_hours(2);

    /// The slot that `now` lies in, where slots begin at these times of day. `None` without any.
    pub fn at(now: Time, times: &[civil::Time]) -> Option<Self> {
        let today = Offset::UTC.to_datetime(now.0).date();
        let days = [today.yesterday().ok()?, today];
        let starts = days.into_iter().flat_map(|day| times.iter().map(move |&time| day.to_datetime(time)));
        starts
            .filter_map(|start| Offset::UTC.to_timestamp(start).ok())
            .filter(|it| *it <= now.0)
            .max()
            .map(Self)
    }

    /// The slot before this one.
    pub fn previous(self, times: &[civil::Time]) -> Option<Self> {
        Self::at(Time(self.0.checked_sub(SignedDuration::from_secs(1)).ok()?), times)
    }

    /// The slot after this one, at whose start this one ends.
    pub fn next(self, times: &[civil::Time]) -> Option<Self> {
        let tomorrow = Self::at(Time(self.0.checked_add(SignedDuration::from_hours(24)).ok()?), times);
        std::iter::successors(tomorrow, |slot| slot.previous(times)).take_while(|slot| *slot > self).last()
    }

    /// Where a project's state holds what belongs to this slot.
    pub fn folder(self, state: &Path) -> PathBuf {
        state.join(Self::FOLDER).join(self.to_string())
    }

    /// The slots that have a folder in a project's state, oldest first.
    pub fn stored(state: &Path) -> Vec<Self> {
        let entries = std::fs::read_dir(state.join(Self::FOLDER)).into_iter().flatten().flatten();
        let mut slots: Vec<Self> = entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
        slots.sort();
        slots
    }

    pub fn start(self) -> Time {
        Time(self.0)
    }
}

impl fmt::Display for SlotId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.strftime(FORM))
    }
}

impl FromStr for SlotId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let start = civil::DateTime::strptime(FORM, text.trim().to_ascii_uppercase());
        start
            .and_then(|start| Offset::UTC.to_timestamp(start))
            .map(Self)
            .map_err(|_| format!("{text:?} is not a slot, such as 2026-08-12T03-00Z"))
    }
}

impl TryFrom<String> for SlotId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<SlotId> for String {
    fn from(slot: SlotId) -> Self {
        slot.to_string()
    }
}
