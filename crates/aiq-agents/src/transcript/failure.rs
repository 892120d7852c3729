//! Sorts an agent's own error report into "later", "never" and "broken". Codex gives no codes, only sentences.

use std::sync::LazyLock;

use aiq_evidence::{Outcome, Pause, Time};
use jiff::civil::{self, DateTime};
use jiff::{ToSpan, tz::TimeZone};
use regex::Regex;
use regex::bytes::{RegexSet, RegexSetBuilder};

const LONGEST_MESSAGE: usize = 1000;

#[derive(Clone, Copy)]
enum Class {
    Later(Pause),
    Unsupported,
    Broken,
}

/// The first match decides. A status that came as a field is matched as `status NNN`.
const RULES: [(&str, Class); 12] = [
    // The model was cut short by a filter or by its output limit. Asking again would be a second chance.
    (r"incomplete response returned", Class::Broken),
    (r"^code mode is unavailable|^codex ran out of room|^prompt is too long", Class::Broken),
    (r"hit your [\w -]*limit|usage limit|exhausted your daily quota", Class::Later(Pause::UsageLimit)),
    (
        r"^quota exceeded\. check|insufficient_quota|credit balance|out of credits|spend cap|status:? 402",
        Class::Later(Pause::NoCredit),
    ),
    (r"status:? 429|^rate limit", Class::Later(Pause::RateLimit)),
    (r"is at capacity|high demand|overloaded|status:? 5\d\d", Class::Later(Pause::Capacity)),
    (
        r"status:? 401|access token could not be refreshed|(log|sign) ?in again|api key not valid|^not logged in",
        Class::Later(Pause::Credentials),
    ),
    (
        r"\b(model|effort|service.tier)s?\b.*(not (be )?(exist|found|supported|available|advertised)|not_found)",
        Class::Unsupported,
    ),
    (
        r"(unsupported|unknown|invalid|access to|not support)\b.{0,80}\b(model|effort)\b|status:? 404|^to use codex with",
        Class::Unsupported,
    ),
    (r"status:? 403", Class::Later(Pause::Credentials)),
    (
        r"^stream disconnected|^connection failed|error sending request|timed out|status:? 408",
        Class::Later(Pause::Connection),
    ),
    (
        r"^\[?api error: .*(connect|socket|fetch failed|terminated|stream)|^error while reading the server response",
        Class::Later(Pause::Connection),
    ),
];

pub fn classify(message: &str, status: Option<u64>, resets_at: Option<Time>, started_at: Time) -> Outcome {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| {
        let patterns = RULES.map(|(pattern, _)| pattern);
        RegexSetBuilder::new(patterns).unicode(false).build().expect("the patterns are valid")
    });
    let message = message.trim();
    let message = message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned();
    let status = status.map(|status| format!(" status {status}")).unwrap_or_default();
    let subject = message.to_ascii_lowercase().replace('\n', " ") + &status;
    match SET.matches(subject.as_bytes()).iter().next().map_or(Class::Broken, |rule| RULES[rule].1) {
        Class::Later(cause) => {
            Outcome::Paused { cause, until: resets_at.or_else(|| reset_time(&message, started_at)), message }
        }
        Class::Unsupported => Outcome::Unsupported { message },
        Class::Broken => Outcome::Failed { message },
    }
}

/// Reads "try again at Mar 17th, 2030 5:46 PM", where the date is left out for today. Agents run with `TZ=UTC`.
fn reset_time(message: &str, started_at: Time) -> Option<Time> {
    static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[Tt]ry again at (?:([A-Z][a-z]{2} [0-9]{1,2})[a-z]{2}, ([0-9]{4}) )?([0-9]{1,2}:[0-9]{2} [AP]M)")
            .expect("the pattern is valid")
    });
    let found = PHRASE.captures(message)?;
    let time = civil::Time::strptime("%I:%M %p", &found[3]).ok()?;
    let moment = match found.get(1) {
        Some(day) => civil::Date::strptime("%b %d %Y", format!("{} {}", day.as_str(), &found[2]))
            .ok()?
            .to_datetime(time),
        None => next(time, TimeZone::UTC.to_datetime(started_at.0))?,
    };
    TimeZone::UTC.to_timestamp(moment).ok().map(Time)
}

/// The first time that the clock shows this minute.
fn next(time: civil::Time, from: DateTime) -> Option<DateTime> {
    let passed = (time.hour(), time.minute()) < (from.hour(), from.minute());
    from.date().to_datetime(time).checked_add(i64::from(passed).days()).ok()
}
