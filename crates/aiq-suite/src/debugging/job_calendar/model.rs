//! When a job runs, in a zone with one clock change.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::kit::calendar::{MINUTE, WEEKDAYS, days_in_month};
use crate::kit::*;

pub struct Rules {
    pub shifts_to_change: bool,
    pub lead: i64,
}

/// Offsets are minutes east of UTC.
pub struct Zone {
    pub before: i64,
    pub change: i64,
    pub after: i64,
}

pub enum Days {
    Weekdays(Vec<usize>),
    OfMonth(i64),
    Every(i64, Date),
}

pub struct Job {
    pub times: Vec<i64>,
    pub days: Days,
    pub holidays: Vec<Date>,
    pub gap: &'static str,
    pub overlap: &'static str,
}

impl Zone {
    pub fn json(&self) -> Value {
        json!({ "offset": self.before, "changes": [[self.change, self.after]] })
    }
}

impl Job {
    pub fn json(&self) -> Value {
        let days = match &self.days {
            Days::Weekdays(days) => {
                json!({ "weekdays": days.iter().map(|&day| WEEKDAYS[day]).collect::<Value>() })
            }
            Days::OfMonth(day) => json!({ "monthDay": day }),
            Days::Every(every, since) => json!({ "every": every, "since": since.to_string() }),
        };
        let times: Value =
            self.times.iter().map(|time| format!("{:02}:{:02}", time / 60, time % 60)).collect();
        let holidays: Value = self.holidays.iter().map(Date::to_string).collect();
        json!({ "times": times, "days": days, "holidays": holidays, "gap": self.gap, "overlap": self.overlap })
    }

    fn is_due(&self, date: Date) -> bool {
        let (year, month, day) = date.parts();
        let length = days_in_month(year, month);
        !self.holidays.contains(&date)
            && match self.days {
                Days::Weekdays(ref days) => days.contains(&date.weekday()),
                Days::OfMonth(wanted) if wanted < 0 => day == length + 1 + wanted,
                Days::OfMonth(wanted) => day == wanted.min(length),
                Days::Every(every, since) => date >= since && (date - since) % every == 0,
            }
    }

    pub fn runs(&self, zone: &Zone, rules: &Rules, span: Range<i64>) -> Value {
        let mut runs = BTreeSet::new();
        for date in (-6..=6).map(|days| Date::of(zone.change) + days).filter(|&date| self.is_due(date)) {
            for &time in &self.times {
                let [old, new] =
                    [zone.before, zone.after].map(|offset| date.at(0, 0) + (time - offset) * MINUTE);
                runs.extend(match (old < zone.change, new >= zone.change, self.overlap) {
                    (false, false, _) if self.gap == "skip" => vec![],
                    (false, false, _) if rules.shifts_to_change => vec![zone.change],
                    (_, false, _) | (true, true, "first") => vec![old],
                    (false, true, _) | (true, true, "last") => vec![new],
                    (true, true, _) => vec![old, new],
                });
            }
        }
        runs.range(span).map(|at| json!({ "at": at, "wake": at - rules.lead })).collect()
    }
}
