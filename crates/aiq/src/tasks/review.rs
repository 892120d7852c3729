//! `aiq corpus review` and `aiq corpus retire`

use aiq_files::{counted, some_of};
use aiq_project::history::ReviewedTask;
use aiq_tasks::Corpus;
use clap::Args;
use miette::Result;
use serde_json::json;

use crate::arguments::ProjectChoice;
use crate::running::review::{FINDINGS, review};
use crate::terminal::output::{self, ExitStatus, Output, printable, shell_word};

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    project: ProjectChoice,
}

#[derive(Args)]
pub struct Retire {
    /// A task's id, or the start of it
    #[arg(required = true, value_name = "TASK")]
    tasks: Vec<String>,
    /// Put them back
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    project: ProjectChoice,
}

impl Review {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        let project = self.project.open()?;
        let tasks = review(&project, &Corpus::load(&project.corpus)?)?;
        output.print(&json!({"tasks": tasks}), |_| render(&tasks));
        Ok(ExitStatus::Done)
    }
}

impl Retire {
    pub fn execute(self, output: Output) -> Result<ExitStatus> {
        let tasks = aiq_tasks::move_tasks(&self.project.open()?.corpus, &self.tasks, self.undo)?;
        output.print(&json!({"tasks": tasks, "retired": !self.undo}), |_| {
            printable(&match self.undo {
                true => format!("Put back {}, with their results.", some_of(&tasks)),
                false => format!(
                    "Retired {}. Their files and results are kept, and --undo puts them back.",
                    some_of(&tasks)
                ),
            })
        });
        Ok(ExitStatus::Done)
    }
}

fn render(tasks: &[ReviewedTask]) -> String {
    let Some(first) = tasks.first() else {
        return "Every task that has results is solved by some answers and not by others.".into();
    };
    let row = |it: &ReviewedTask| {
        let answers = format!("{} of {}", it.answers, counted(it.configs, "configuration"));
        let finding = FINDINGS[it.finding as usize].1.into();
        vec![
            it.task.to_string(),
            finding,
            answers,
            format!("{:.2}", it.best),
            it.reason.clone().unwrap_or_default(),
        ]
    };
    let table = output::table(&["task", "finding", "answers", ">best", ""], tasks.iter().map(row));
    let id = printable(&shell_word(first.task.as_str()));
    format!(
        "{table}\nA task that nobody solves may only be hard. Read an answer first, then mend the task's prompt.md or retire it:\n  \
         aiq show latest CONFIG {id}\n  aiq corpus retire {id}"
    )
}
