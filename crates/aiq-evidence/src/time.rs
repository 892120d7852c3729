use std::{env, fmt, fs};

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An instant, written in RFC 3339 form in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Time(#[schemars(with = "String")] pub Timestamp);

impl Time {
    /// Names a file that holds a number of seconds to add to the machine's clock, to rehearse a schedule.
    pub const CLOCK_VARIABLE: &str = "AIQ_CLOCK";

    /// The present, to the millisecond.
    pub fn now() -> Self {
        let milliseconds = Timestamp::now().as_millisecond();
        let now = Timestamp::from_millisecond(milliseconds).expect("the clock's own reading is in range");
        Self(now + Self::shift().unwrap_or_default())
    }

    /// How far [`Time::CLOCK_VARIABLE`] moves the clock at this moment.
    pub fn shift() -> Option<SignedDuration> {
        let text = fs::read_to_string(env::var_os(Self::CLOCK_VARIABLE)?).ok()?;
        Some(SignedDuration::from_secs(text.trim().parse::<i32>().ok()?.into()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.strftime("%Y-%m-%d %H:%M:%S UTC"))
    }
}
