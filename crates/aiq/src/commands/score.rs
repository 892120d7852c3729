use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use aiq_evidence::{ConfigId, TaskId};
use aiq_measure::{ConfigReport, load_bank};
use miette::{Result, bail};
use serde::Serialize;

use crate::output::{Output, Verdict, note, printable};
use crate::source::{RESULTS_HELP, Source, SourceChoice};
use crate::tables::leaderboard;

#[derive(clap::Args)]
pub struct Command {
    #[arg(help = RESULTS_HELP)]
    results: Option<PathBuf>,
    /// The bank that gives each configuration an AIQ; a run brings its own
    #[arg(long)]
    bank: Option<PathBuf>,
    /// Score each configuration on the N tasks that an adaptive run would have chosen
    #[arg(long, value_name = "N")]
    adaptive: Option<NonZeroUsize>,
    #[command(flatten)]
    source: SourceChoice,
}

#[derive(Serialize)]
struct Scores {
    configs: Vec<ConfigReport>,
    /// With `--adaptive`, each configuration's tasks in the order they were chosen.
    chosen: Option<BTreeMap<ConfigId, Vec<TaskId>>>,
    synthetic: bool,
    notes: Vec<String>,
}

impl Command {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let given = self.bank.as_deref().map(load_bank).transpose()?;
        let source = Source::open(&self.source, self.results.as_deref())?;
        let bank = given.or(source.bank);
        let (table, chosen) = match (self.adaptive, &bank) {
            (None, _) => (source.table, None),
            (Some(count), Some(bank)) => {
                let replay = source.table.replay_adaptive(bank, count.get())?;
                (replay.table, Some(replay.chosen))
            }
            (Some(_), None) => bail!(
                help = "write one with `aiq calibrate RESULTS --out BANK`, and pass it as --bank",
                "--adaptive chooses tasks by their difficulty, so it needs a bank"
            ),
        };
        let configs = table.leaderboard(bank.as_ref())?;
        let mut notes = source.notes;
        if let Some(bank) = bank.filter(|bank| !bank.failed_gates.is_empty()) {
            let text = format!("the bank is for practice only; it failed {}", bank.failed_gates.join(", "));
            note(&format!("note: {}", printable(&text)));
            notes.push(text);
        }
        output.print(&Scores { configs, chosen, synthetic: table.origin.synthetic, notes }, |scores| {
            let simulated =
                if scores.synthetic { "These agents are simulated, so they have no AIQ.\n" } else { "" };
            leaderboard(&scores.configs) + simulated
        });
        Ok(Verdict::Done)
    }
}
