//! How hard an instance is.

use std::fmt;
use std::str::FromStr;

/// From 1 to 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(u8);

impl Level {
    pub const ALL: [Self; 5] = [Self(1), Self(2), Self(3), Self(4), Self(5)];

    pub fn get(self) -> usize {
        self.0.into()
    }

    /// This level's value of a setting.
    pub fn pick<T: Clone>(self, by_level: [T; 5]) -> T {
        by_level[self.get() - 1].clone()
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(3)
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim().parse().ok();
        number.map(Self).filter(|level| Self::ALL.contains(level)).ok_or("a level is 1, 2, 3, 4 or 5")
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
