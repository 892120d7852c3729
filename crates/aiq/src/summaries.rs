//! A run's report as JUnit XML and as Markdown, for CI systems to show.

use aiq_evidence::{Class, Status};
use aiq_measure::{CellReport, ConfigReport, Report};
use quick_xml::escape::escape;

use crate::output::printable;
use crate::tables;

/// A suite for each configuration. A score below 1 is a failure, an invalid cell an error, and any other is skipped.
pub fn junit(report: &Report) -> String {
    let text = |raw: &str| escape(printable(raw).replace(['\u{fffe}', '\u{ffff}'], " ")).into_owned();
    let counts = |cells: &[&CellReport]| {
        let count =
            |name| cells.iter().filter(|cell| verdict(cell).is_some_and(|(own, _)| own == name)).count();
        let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
        format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, cells.len())
    };
    let case = |cell: &&CellReport| {
        let repeat = if cell.repeat > 1 { format!(" (repeat {})", cell.repeat) } else { String::new() };
        let time =
            cell.spending.wall_ms.map(|ms| format!(r#" time="{:.3}""#, ms as f64 / 1e3)).unwrap_or_default();
        let inner = verdict(cell).map(|(name, message)| format!(r#"<{name} message="{}"/>"#, text(&message)));
        let (config, task) = (text(cell.config.as_str()), text(cell.task.as_str()));
        format!(
            "    <testcase classname=\"{config}\" name=\"{task}{repeat}\"{time}>{}</testcase>\n",
            inner.unwrap_or_default()
        )
    };
    let suite = |config: &ConfigReport| {
        let cells: Vec<_> = report.cells.iter().filter(|cell| cell.config == config.id).collect();
        let cases: String = cells.iter().map(case).collect();
        format!(
            "  <testsuite name=\"{}\" {}>\n{cases}  </testsuite>\n",
            text(config.id.as_str()),
            counts(&cells)
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"AIQ {} run {}\" {}>\n{}</testsuites>\n",
        report.class,
        text(report.run.as_str()),
        counts(&Vec::from_iter(&report.cells)),
        report.configs.iter().map(suite).collect::<String>()
    )
}

/// The element of a cell that did not pass, and its message.
fn verdict(cell: &CellReport) -> Option<(&'static str, String)> {
    let why = || {
        cell.reason.as_ref().map_or(cell.status.to_string(), |reason| format!("{}: {reason}", cell.status))
    };
    match (cell.score, cell.status) {
        (Some(score), _) => (score < 1.0).then(|| ("failure", format!("scored {score:.2}"))),
        (None, Status::Invalid) => Some(("error", why())),
        (None, _) => Some(("skipped", why())),
    }
}

/// The terminal's leaderboard and its notes.
pub fn markdown(report: &Report) -> String {
    let tables::Leaderboard { headings, rows, notes } = tables::Leaderboard::of(&report.configs);
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule =
        headings.iter().map(|heading| if heading.starts_with('>') { "---:" } else { "---" }.into()).collect();
    let head =
        line(headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect()) + &line(rule);
    let body: String = rows.iter().map(|row| line(row.iter().map(|cell| literal(cell)).collect())).collect();
    let simulated = (report.class == Class::Synthetic).then(|| "These agents are simulated.".to_owned());
    let notes: String = simulated.iter().chain(&notes).map(|note| format!("- {}\n", literal(note))).collect();
    format!("## AIQ run {} ({})\n\n{head}{body}\n{notes}", literal(report.run.as_str()), report.class)
}

/// Text that makes no link, tag, mention or table cell.
fn literal(text: &str) -> String {
    let mut shown = String::new();
    for character in printable(text).chars() {
        match character {
            '\n' => shown.push(' '),
            '@' | '#' => shown.extend([character, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' => {
                shown.extend(['\\', character])
            }
            _ => shown.push(character),
        }
    }
    shown.replace("://", ":\u{2060}//")
}
