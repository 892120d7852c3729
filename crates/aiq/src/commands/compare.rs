use std::path::PathBuf;

use aiq_measure::{Comparison, Outcome, Side, counted, some_of};
use miette::{Result, bail};
use serde::Serialize;

use crate::output::{Output, Verdict, printable, table};
use crate::source::{RESULTS_HELP, Source, SourceChoice};
use crate::tables::{UNKNOWN, cost, count, duration, p_value};

const SHOWN_TASKS: usize = 20;

#[derive(clap::Args)]
#[command(override_usage = "aiq compare [OPTIONS] [RESULTS] <A> <B>", after_help = format!("RESULTS: {RESULTS_HELP}."))]
pub struct Command {
    /// The results, if any, and then the ids of two configurations
    #[arg(value_name = "NAME", num_args = 2..=3, required = true, action = clap::ArgAction::Set)]
    names: Vec<PathBuf>,
    /// Exit 1 if A is worse than B beyond chance, or if either has cells without a score
    #[arg(long)]
    fail_on_worse: bool,
    #[command(flatten)]
    source: SourceChoice,
}

#[derive(Serialize)]
struct Compared {
    #[serde(flatten)]
    comparison: Comparison,
    synthetic: bool,
    notes: Vec<String>,
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let (results, [a, b]) = self.names.split_last_chunk().expect("clap requires two names");
        if results.is_empty() && a.is_file() && a.extension().is_some() {
            bail!(help = "aiq compare RESULTS A B", "name two configurations after {}", a.display());
        }
        let source = Source::open(&self.source, results.first().map(PathBuf::as_path))?;
        let comparison = source.table.compare(&a.to_string_lossy(), &b.to_string_lossy())?;
        let is_whole =
            comparison.a.unscored + comparison.b.unscored == 0 && comparison.unpaired_tasks.is_empty();
        let fails = self.fail_on_worse && (comparison.outcome == Outcome::BBetter || !is_whole);
        let synthetic = source.table.origin.synthetic;
        output.print(&Compared { comparison, synthetic, notes: source.notes }, |compared| {
            let simulated = if compared.synthetic { "These agents are simulated.\n" } else { "" };
            let comparison = &compared.comparison;
            [printable(&summary(comparison)) + simulated, sides(comparison), tasks(comparison)].join("\n")
        });
        Ok(if fails { Verdict::Negative } else { Verdict::Done })
    }
}

fn summary(comparison: &Comparison) -> String {
    let Comparison { verdict, difference, low, high, detectable, a, b, .. } = comparison;
    let mut lines = vec![
        format!("{verdict}\n"),
        format!("{} − {}: {difference:+.1} points of mean task score, {}", a.id, b.id, p_value(comparison.p)),
        format!("  on these tasks       {low:+.1} to {high:+.1} (95%)"),
    ];
    let like_these = |wide: aiq_measure::Interval| {
        format!("  on tasks like these  {:+.1} to {:+.1} (95%)", wide.low, wide.high)
    };
    lines.extend(comparison.over_tasks.map(like_these));
    lines.push(match *detectable > 100.0 {
        true => "This little data cannot be relied on to detect any difference.".into(),
        false => format!(
            "This much data detects a difference of {detectable:.1} points or more, four times in five."
        ),
    });
    if comparison.outcome == Outcome::Undecided {
        lines.push(match comparison.more_repeats {
            Some(more) => format!(
                "If the gap is really {:.1} points, about {} of each would settle it.",
                difference.abs(),
                counted(more as usize, "more repeat")
            ),
            None => "There is no gap to settle. Four times the repeats would halve the interval.".into(),
        });
    }
    if !comparison.unpaired_tasks.is_empty() {
        let (tasks, names) =
            (counted(comparison.unpaired_tasks.len(), "task"), some_of(&comparison.unpaired_tasks));
        lines.push(format!("Left out {tasks} that only one has a score on: {names}."));
    }
    lines.join("\n") + "\n"
}

fn sides(comparison: &Comparison) -> String {
    let row = |side: &Side| {
        let efforts =
            [side.wall_ms.map(duration), side.output_tokens.map(count), side.cost_range_usd.map(cost)];
        let own = [
            side.id.to_string(),
            format!("{:.1}", side.mean),
            side.scored.to_string(),
            side.unscored.to_string(),
        ];
        own.into_iter().chain(efforts.map(|figure| figure.unwrap_or_else(|| UNKNOWN.into()))).collect()
    };
    let headings = [
        "Configuration",
        ">Mean score",
        ">Scored",
        ">Unscored",
        ">Time/task",
        ">Tokens out/task",
        ">Cost/task",
    ];
    table(&headings, [&comparison.a, &comparison.b].map(row))
}

fn tasks(comparison: &Comparison) -> String {
    let Comparison { tasks, a, b, .. } = comparison;
    if tasks.is_empty() {
        return "No task differs.".into();
    }
    let ahead = tasks.iter().filter(|task| task.a > task.b).count();
    let rest = if tasks.len() > SHOWN_TASKS { "; --json lists them all" } else { "" };
    let (count, behind) = (counted(ahead, "task"), tasks.len() - ahead);
    let heading = printable(&format!("{} is ahead on {count} and {} on {behind}{rest}.", a.id, b.id));
    let rows = tasks.iter().take(SHOWN_TASKS);
    let rows = rows.map(|it| {
        vec![it.task.to_string(), it.domain.clone(), format!("{:.2}", it.a), format!("{:.2}", it.b)]
    });
    let [a, b] = [a, b].map(|side| format!(">{}", printable(side.id.as_str())));
    format!("{heading}\n{}", table(&["Task", "Domain", &a, &b], rows))
}
