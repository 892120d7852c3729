//! The leaderboard that several commands print, and the way it writes figures.

use aiq_evidence::Configuration;
use aiq_measure::ConfigReport;

use crate::terminal::output::table;

/// Stands for a figure that is not known.
pub const UNKNOWN: &str = "-";

type Column = (&'static str, fn(&ConfigReport) -> Option<String>);

/// It is left out where it would repeat quality.
const MEAN: &str = ">Mean score";

/// A column in which nothing is known is left out.
const COLUMNS: [Column; 16] = [
    (">Rank", |line| Some(line.rank?.to_string())),
    ("Tied", |line| line.tied_ranks.filter(|[best, worst]| best < worst).map(|[a, b]| format!("{a}–{b}"))),
    ("Configuration", |line| Some(line.id.to_string())),
    (">AIQ", |line| Some(format!("{:.1}", whole(line)?.aiq?.score))),
    (">Wald 95%", |line| whole(line)?.aiq.map(|aiq| interval([aiq.low, aiq.high]))),
    (">Sandwich 95%", |line| whole(line)?.aiq.map(|aiq| interval([aiq.sandwich_low, aiq.sandwich_high]))),
    (MEAN, |line| Some(format!("{:.1}", whole(line)?.mean?))),
    (">Quality", |line| {
        line.quality_range.map(interval).or_else(|| Some(format!("{:.1}", whole(line)?.quality?)))
    }),
    (">Task mix", |line| whole(line)?.task_mix.map(interval)),
    (">Strict pass", |line| Some(format!("{:.0}%", 100.0 * whole(line)?.per_task.strict_pass?.rate))),
    (">Wilson 95%", |line| {
        whole(line)?.per_task.strict_pass.map(|it| format!("{:.0}–{:.0}%", 100.0 * it.low, 100.0 * it.high))
    }),
    (">Coverage", |line| Some(format!("{}/{}", line.scored, line.cells()))),
    (">Time/task", |line| line.per_task.wall_ms.map(duration)),
    (">Tokens out/task", |line| line.per_task.output_tokens.map(count)),
    (">Cost/task", |line| line.per_task.cost_range_usd.map(cost)),
    (">Cost/solved", |line| {
        let solved = whole(line)?.per_task.strict_pass.filter(|pass| pass.rate > 0.0)?.rate;
        Some(cost(line.per_task.cost_range_usd?.map(|usd| usd / solved)))
    }),
];

/// A figure over only the scored cells would flatter a configuration that loses its hard ones.
fn whole(line: &ConfigReport) -> Option<&ConfigReport> {
    line.complete.then_some(line)
}

/// The configurations from best to worst, and the notes that a reader needs.
pub struct Leaderboard {
    /// As [`table`] takes them.
    pub headings: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

pub fn leaderboard(configs: &[ConfigReport]) -> String {
    let Leaderboard { headings, rows, notes } = Leaderboard::of(configs);
    notes.iter().fold(table(&headings, rows) + "\n", |text, note| {
        text + &crate::terminal::output::printable(note) + "\n"
    })
}

impl Leaderboard {
    pub fn of(configs: &[ConfigReport]) -> Self {
        let mut lines: Vec<_> = configs.iter().collect();
        let least = |line: &ConfigReport| {
            line.quality_range
                .map(|[low, _]| low)
                .or(whole(line).and_then(ConfigReport::headline))
                .unwrap_or(-1.0)
        };
        lines.sort_by(|a, b| {
            let by_rank = a.rank.unwrap_or(usize::MAX).cmp(&b.rank.unwrap_or(usize::MAX));
            by_rank.then(if a.rank.is_none() { least(b).total_cmp(&least(a)) } else { by_rank })
        });
        let is_shown = |(heading, field): &&Column| {
            configs
                .iter()
                .any(|line| field(line).is_some() && (*heading != MEAN || differs_from_quality(line)))
        };
        let columns: Vec<_> = COLUMNS.iter().filter(is_shown).collect();
        let headings: Vec<_> = columns.iter().map(|(heading, _)| *heading).collect();
        let row =
            |line| columns.iter().map(|(_, field)| field(line).unwrap_or_else(|| UNKNOWN.into())).collect();
        let notes = incomplete(&lines).into_iter().chain(reordered(&lines)).chain(notes(configs)).collect();
        Self { headings, rows: lines.iter().copied().map(row).collect(), notes }
    }
}

fn differs_from_quality(line: &ConfigReport) -> bool {
    !line.adaptive
        && line.mean.zip(line.quality).is_some_and(|(mean, quality)| (mean - quality).abs() >= 0.05)
}

/// The pair that quality puts most clearly the other way round. The lines are in order of rank.
fn reordered(lines: &[&ConfigReport]) -> Option<String> {
    let ranked = lines.iter().filter(|line| line.rank.is_some() && !line.adaptive);
    let mut lowest: Option<(&ConfigReport, f64)> = None;
    let mut widest = None;
    for (line, quality) in ranked.filter_map(|line| Some((*line, line.quality?))) {
        match lowest {
            Some((above, least)) if least <= quality => {
                if above.rank < line.rank && quality - least > widest.map_or(0.05, |(gap, _)| gap) {
                    widest = Some((quality - least, [above, line]));
                }
            }
            _ => lowest = Some((line, quality)),
        }
    }
    let (_, [above, below]) = widest?;
    Some(format!(
        "Ranks go by mean score. Quality puts {} above {} only because it gives a small domain the weight of a large one.",
        below.id, above.id
    ))
}

fn incomplete(lines: &[&ConfigReport]) -> Vec<String> {
    const SHOWN: usize = 20;
    let note = |line: &&&ConfigReport| {
        let counts = [
            (line.invalid, "invalid"),
            (line.missing, "missing"),
            (line.pending, "pending"),
            (line.unsupported, "unsupported"),
        ];
        let counts: Vec<_> =
            counts.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}")).collect();
        let range = line.quality_range.filter(|_| line.scored > 0);
        let range = range.map(|[low, high]| format!("; its quality could be {low:.1} to {high:.1}"));
        format!("{} is not ranked ({}){}.", line.id, counts.join(", "), range.unwrap_or_default())
    };
    let incomplete: Vec<_> = lines.iter().filter(|line| !line.complete).collect();
    let mut notes: Vec<_> = incomplete.iter().take(SHOWN).map(note).collect();
    if incomplete.len() > SHOWN {
        notes.push(format!("{} more are not ranked; --json gives their ranges.", incomplete.len() - SHOWN));
    }
    notes
}

fn notes(configs: &[ConfigReport]) -> impl Iterator<Item = String> {
    let any = |test: fn(&ConfigReport) -> bool| configs.iter().any(test);
    let notes = [
        (
            any(|line| line.tied_ranks.is_some_and(|[best, worst]| best < worst)),
            "Tied: the ranks that these results cannot rule out. More repeats narrow them.",
        ),
        (
            any(|line| line.adaptive),
            "Each configuration took tasks chosen for it, so compare AIQ and not quality or strict pass.",
        ),
        (
            any(|line| line.complete && line.aiq.is_some()),
            "AIQ holds for this bank only and is not an IQ. With partial credit, read the sandwich interval.",
        ),
        (
            any(|line| line.complete && line.task_mix.is_some()),
            "Task mix: how far quality moves with the choice of tasks. It is not a confidence interval.",
        ),
        (
            any(|line| line.complete && line.task_mix.is_some_and(|[low, high]| low == high)),
            "A task mix of no width is not certainty: each domain has one task, or the same score on all.",
        ),
        (
            any(|line| line.per_task.cost_range_usd.is_some()),
            "Cost is an estimate at API prices from provider-reported tokens, not a subscription bill.",
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into())
}

fn interval([low, high]: [f64; 2]) -> String {
    format!("{low:.1}–{high:.1}")
}

pub fn duration(milliseconds: f64) -> String {
    let seconds = (milliseconds / 1000.0).round() as u64;
    match seconds {
        _ if milliseconds < 999.5 => format!("{milliseconds:.0}ms"),
        ..60 => format!("{:.1}s", milliseconds / 1000.0),
        60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

pub fn count(number: f64) -> String {
    match number {
        ..9_999.5 => format!("{number:.0}"),
        ..999_950.0 => format!("{:.1}k", number / 1e3),
        _ => format!("{:.1}M", number / 1e6),
    }
}

/// US dollars, as a range where the ends differ.
pub fn cost([low, high]: [f64; 2]) -> String {
    let digits = if high > 0.0 && high < 0.1 { 4 } else { 2 };
    let low = format!("{low:.digits$}");
    let high = format!("{high:.digits$}");
    if low == high { format!("${low}") } else { format!("${low}–{high}") }
}

pub fn p_value(p: f64) -> String {
    if p < 0.0001 { "p < 0.0001".into() } else { format!("p = {p:.4}") }
}

pub fn matrix(configs: &[Configuration]) -> String {
    let row = |config: &Configuration| {
        let text = |value: &Option<String>| value.clone().unwrap_or("-".into());
        let preflight = if config.preflight { "one paid probe" } else { "none" };
        let id = config.id.to_string();
        let agent = config.agent.to_string();
        vec![id, agent, text(&config.model), text(&config.effort), text(&config.endpoint), preflight.into()]
    };
    table(&["config", "agent", "model", "effort", "endpoint", "preflight"], configs.iter().map(row))
}
