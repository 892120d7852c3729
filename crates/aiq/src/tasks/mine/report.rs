//! What mining prints at its end.

use std::collections::BTreeMap;
use std::path::Path;

use aiq_files::{counted, some_of};
use aiq_import::mining::{DroppedChange, MinedTask, Secret, Summary};

use crate::terminal::output::{self, ExitStatus, printable};

const PUBLIC_HISTORY: &str = "If this repository is public, models may have been trained on these changes, and can score by recalling them.";
const MOST_SECRETS: usize = 20;

pub fn exit_status(summary: &Summary) -> ExitStatus {
    match summary {
        Summary { unwritten, .. } if !unwritten.is_empty() => ExitStatus::Pending,
        Summary { tasks, .. } if tasks.is_empty() => ExitStatus::BadSetUp,
        _ => ExitStatus::Done,
    }
}

pub fn render(summary: &Summary, out: &Path) -> String {
    let Summary { tasks, dropped, untried, unwritten, notes, .. } = summary;
    let new = tasks.iter().filter(|task| task.is_new).count();
    let mut totals = match tasks.len() {
        0 => "No task was made".into(),
        all if all == new => format!("Mined {} into {}", counted(all, "task"), out.display()),
        all => format!("Added {} to {}, which now holds {all}", counted(new, "task"), out.display()),
    };
    totals += &format!(
        ". Of {} to source and tests, {} dropped",
        counted(summary.changes, "change"),
        match dropped.len() {
            1 => "1 was".into(),
            count => format!("{count} were"),
        }
    );
    totals += &if *untried > 0 {
        format!(" and {untried} not tried; a higher --limit goes on.")
    } else {
        ".".into()
    };
    let waiting = format!(
        "Waiting for the writer: {}. The same command goes on; without --writer it takes the messages.",
        some_of(unwritten)
    );
    let mut lines = vec![totals];
    lines.extend((!unwritten.is_empty()).then_some(waiting));
    lines.extend(notes.iter().cloned().chain((!tasks.is_empty()).then(|| PUBLIC_HISTORY.into())));
    let parts = [
        kept(tasks),
        reasons(dropped),
        printable(&lines.join("\n")),
        secrets(&summary.secrets).unwrap_or_default(),
    ];
    Vec::from_iter(parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty())).join("\n\n")
}

pub fn secrets(found: &[Secret]) -> Option<String> {
    let line =
        |it: &Secret| format!("  {}:{}: {}, at commit {}\n", it.path, it.line, it.kind, &it.commit[..8]);
    let more = found
        .len()
        .checked_sub(MOST_SECRETS + 1)
        .map(|it| format!("  and {} more; --json lists all\n", it + 1));
    let lines = String::from_iter(found.iter().take(MOST_SECRETS).map(line).chain(more));
    (!found.is_empty()).then(|| {
        printable(&format!(
            "warning: these tracked files seem to hold secrets, which an agent would send to its provider:\n{lines}\
             To leave one out, mine into a new folder with --exclude PATH."
        ))
    })
}

fn kept(tasks: &[MinedTask]) -> String {
    let row = |task: &MinedTask| {
        let source = &task.source;
        let names = [task.id.to_string(), source.date.clone(), task.domain.clone()];
        let counts = [task.level, source.lines as usize, task.fixed, task.kept].map(|it| it.to_string());
        names.into_iter().chain(counts).chain([source.statement.name().into()]).collect()
    };
    let headings = ["task", "date", "domain", ">level", ">lines", ">fixes", ">keeps", "statement"];
    let rows = Vec::from_iter(tasks.iter().filter(|task| task.is_new).map(row));
    if rows.is_empty() { String::new() } else { output::table(&headings, rows) }
}

/// Each reason once, with one change as its example.
fn reasons(dropped: &[DroppedChange]) -> String {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    dropped.iter().for_each(|it| by_reason.entry(it.reason).or_default().push(it));
    let mut groups = Vec::from_iter(by_reason.into_values());
    groups.sort_by_key(|same| std::cmp::Reverse(same.len()));
    let rows = |same: &Vec<&DroppedChange>| {
        let first = same.iter().find(|it| it.detail.is_some()).unwrap_or(&same[0]);
        let example =
            format!("such as {}: {}", &first.commit[..8], first.detail.as_ref().unwrap_or(&first.title));
        let below = [example].into_iter().chain(first.next_step.map(|step| format!("next: {step}")));
        let below = below.map(|line| vec![String::new(), format!("  {line}")]);
        Vec::from_iter([vec![same.len().to_string(), first.cause.into()]].into_iter().chain(below))
    };
    if groups.is_empty() {
        String::new()
    } else {
        output::table(&[">dropped", "because"], groups.iter().flat_map(rows))
    }
}
