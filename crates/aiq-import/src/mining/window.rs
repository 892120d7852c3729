//! The commits that one start looks at.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use miette::Result;

use super::MiningError;
use super::git::{Commit, Repository};

/// Unless the user or an earlier start says where to begin.
pub const USUAL_COMMITS: usize = 200;
const DATE_FORMS: [&str; 6] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%B %d %Y", "%b %d %Y"];

/// `since` is a commit or a date, and comes before `earlier_head`.
pub fn commits(
    repository: &Repository,
    head: &str,
    since: Option<&str>,
    earlier_head: Option<&str>,
) -> Result<Vec<Commit>> {
    let after = |name: &str| repository.resolve(name).map(|commit| format!("^{commit}"));
    let bound = match since.map(str::trim) {
        Some(since) => after(since)
            .or_else(|| Some(format!("--max-age={}", time(since)?.as_second().max(0))))
            .ok_or_else(|| MiningError::BadSince(since.into()))?,
        None => earlier_head.and_then(after).unwrap_or(format!("--max-count={USUAL_COMMITS}")),
    };
    repository.log(&[bound, head.into(), "--".into()])
}

fn time(typed: &str) -> Option<Timestamp> {
    let plain = typed.replace(',', "");
    let dates = [plain.clone(), format!("{plain}-01"), format!("{plain}-01-01")].into_iter();
    let date = dates
        .flat_map(|text| DATE_FORMS.map(|form| civil::Date::strptime(form, &text)))
        .flatten()
        .find(|it| it.year() >= 1970);
    let date = date.and_then(|it| it.to_zoned_datetime(TimeZone::UTC).ok());
    let ago = || ZonedDateTime::now().checked_sub(typed.to_lowercase().parse::<Span>().ok()?.abs()).ok();
    typed.parse().ok().or_else(|| Some(date.or_else(ago)?.timestamp()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_as_people_type_it_unless_it_is_ambiguous() {
        for typed in
            ["2026-03-01", "2026/3/1", "1 March 2026", "Mar 1, 2026", "2026-03", "2026-03-01T00:00:00Z"]
        {
            assert_eq!(time(typed), "2026-03-01T00:00:00Z".parse().ok(), "{typed}");
        }
        assert!(time("6 months ago").is_some_and(|it| it < Timestamp::now()));
        assert_eq!(["03/01/2026", "mian"].map(time), [None, None]);
    }
}
