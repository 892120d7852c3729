//! A run's report as Markdown, for CI systems to show.

use aiq_evidence::Class;
use aiq_measure::{Comparison, ComparisonOutcome, Recommendation, Report, Table};

use crate::terminal::output::printable;
use crate::terminal::{recommendation, tables};

/// The recommendation, the terminal's leaderboard with its notes, and each configuration against the plan's first.
pub fn summary(report: &Report, advice: &Recommendation, results: &Table, warning: Option<&str>) -> String {
    let tables::Leaderboard { headings, rows, notes } = tables::Leaderboard::of(&report.configs);
    let leaderboard = table(&headings, &rows);
    let advice = match &recommendation::lines(advice)[..] {
        [] => String::new(),
        [verdict, details @ ..] => format!("**{}**\n\n{}\n", literal(verdict), list(details)),
    };
    let simulated = (report.class == Class::Synthetic).then(|| "These agents are simulated.".to_owned());
    let notes = list(&Vec::from_iter(simulated.into_iter().chain(notes)));
    let warning = warning
        .map(|text| format!("**Do not rely on these figures:** {}\n\n", literal(text)))
        .unwrap_or_default();
    format!(
        "## AIQ run {} ({})\n\n{warning}{advice}{leaderboard}\n{notes}{}",
        literal(report.run.as_str()),
        report.class,
        comparisons(report, results)
    )
}

fn comparisons(report: &Report, results: &Table) -> String {
    let Some((first, others)) = report.configs.split_first() else { return String::new() };
    let compared =
        others.iter().filter_map(|other| results.compare(other.id.as_str(), first.id.as_str()).ok());
    let compared: Vec<_> = compared.filter(|_| report.adaptive.is_none()).collect();
    let row = |it: &Comparison| {
        let verdict = match it.outcome {
            ComparisonOutcome::ABetter => "better",
            ComparisonOutcome::BBetter => "worse",
            ComparisonOutcome::Undecided => "undecided",
        };
        vec![
            it.a.id.to_string(),
            verdict.into(),
            format!("{:+.1}", it.difference),
            format!("{:+.1} to {:+.1}", it.low, it.high),
            tables::p_value(it.p),
            format!("{:.1}", it.detectable),
            it.cost_growth.map_or(tables::UNKNOWN.into(), |growth| format!("{growth:+.0}%")),
        ]
    };
    let verdict = match &compared[..] {
        [] => return String::new(),
        [only] => format!("{}\n\n", literal(&only.verdict)),
        _ => String::new(),
    };
    let headings =
        ["Configuration", "Verdict", ">Points", ">95% interval", "Test", ">Detectable", ">Cost/task"];
    let rows = table(&headings, &Vec::from_iter(compared.iter().map(row)));
    format!("\n### Compared with {}\n\n{verdict}{rows}", literal(first.id.as_str()))
}

/// A heading that begins with `>` is that of a column of numbers.
fn table(headings: &[&str], rows: &[Vec<String>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule =
        headings.iter().map(|heading| if heading.starts_with('>') { "---:" } else { "---" }.into()).collect();
    let head =
        line(headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect()) + &line(rule);
    head + &String::from_iter(rows.iter().map(|row| line(row.iter().map(|cell| literal(cell)).collect())))
}

fn list(items: &[String]) -> String {
    items.iter().map(|item| format!("- {}\n", literal(item))).collect()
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
