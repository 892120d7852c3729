//! What the history says of the tasks themselves.

use aiq_files::some_of;
use aiq_project::Project;
use aiq_project::history::{Finding, History, ReviewedTask};
use aiq_tasks::Corpus;
use miette::Result;

use crate::arguments::read_index;
use crate::terminal::output::{note, printable};

pub const FINDINGS: [(Finding, &str); 3] = [
    (Finding::LooksUnfair, "looks unfair"),
    (Finding::NobodySolves, "nobody solves"),
    (Finding::EverybodySolves, "everybody solves"),
];

/// After a run on mined tasks. The run stands whatever goes wrong here.
pub fn remark(project: &Project, corpus: &Corpus) {
    let is_mined = corpus.tasks().iter().any(|task| task.source.is_some());
    let Some(tasks) = is_mined.then(|| review(project, corpus).ok()).flatten().filter(|it| !it.is_empty())
    else {
        return;
    };
    note("\nTasks that do not tell these agents apart so far:");
    for (finding, words) in FINDINGS {
        let ids = Vec::from_iter(tasks.iter().filter(|it| it.finding == finding).map(|it| &it.task));
        ids.first().inspect(|_| note(&printable(&format!("  {words}: {}", some_of(&ids)))));
    }
    note("aiq corpus review says more, and aiq corpus retire takes a task out.");
}

pub fn review(project: &Project, corpus: &Corpus) -> Result<Vec<ReviewedTask>> {
    let history = History::of(project, &read_index(project)?)?.map_err(|_| History::missing(project))?;
    history.review(corpus, &project.reader()?)
}
