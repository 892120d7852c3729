//! `--writer`: an ordinary run, apart from the project's history, in which each task asks for one statement.

use std::io::read_to_string;
use std::path::Path;

use aiq_evidence::{AttemptOutcome, Cell, CellStatus, Class};
use aiq_files::FileResult;
use aiq_files::toml_file::suggestion;
use aiq_import::mining::Miner;
use aiq_project::{CONFIG_FILE, Project, StateFolder};
use aiq_runner::Selection;
use aiq_sandbox::folder_tree;
use aiq_tasks::Corpus;
use miette::Result;

use crate::arguments::WorkChoice;
use crate::error::UsageError;
use crate::running::launch::Launch;
use crate::terminal::output::{note, printable};

/// In the corpus's folder. It keeps the writer's runs.
const FOLDER: &str = "_writing";

pub struct Writer {
    /// With that one configuration.
    project: Project,
}

impl Writer {
    pub fn choose(project: &Project, id: &str) -> Result<Self> {
        project.require_file()?;
        let mut project = Project::clone(project);
        let known = Vec::from_iter(project.configs.iter().map(|it| it.id.as_str()));
        if !known.contains(&id) {
            return Err(UsageError::NoSuchWriter { id: id.into(), suggestion: suggestion(id, &known) }.into());
        }
        project.configs.retain(|it| it.id.as_str() == id);
        project.bank = None;
        project.reference = None;
        Ok(Self { project })
    }

    /// A draft whose cell is pending, as at the spending cap, goes on waiting.
    pub fn write(mut self, miner: &Miner, out: &Path) -> Result<()> {
        if miner.unwritten().is_empty() {
            return Ok(());
        }
        let folder = out.join(FOLDER);
        let requests = folder.join("tasks");
        miner.lay_out_requests(&requests)?;
        self.project.corpus = requests.clone();
        self.project.state = StateFolder::beside(&folder.join(CONFIG_FILE));
        let options = WorkChoice::default().options(&self.project)?;
        let selection = Selection { new: true, ..Selection::everything(Class::Practice) };
        let launch = Launch::plan(self.project, Corpus::load(&requests)?, selection, None)?;
        let (run, outcome) = launch.work(&launch.sandbox()?, &options)?;
        let session = run.steps().session();
        let artifacts = launch.planned.project.reader()?.read(&session.folder)?.artifacts;
        for cell in &outcome.run.cells {
            let id = &cell.key.task;
            let Some(answer) = cell.answer().filter(|_| is_whole(cell)) else {
                let reason = cell.reason.as_ref().filter(|_| cell.status != CellStatus::Pending);
                reason.inspect(|reason| {
                    note(&printable(&format!("The writer gave no statement for {id}: {reason}")))
                });
                continue;
            };
            let text = read_to_string(artifacts.open(answer.response)?).at(&folder)?;
            let fault = miner.finish(id, Some((cell.key.config.as_str(), &text)))?;
            fault.inspect(|fault| {
                note(&format!("The writer's statement for {id} is not used, since {fault}."))
            });
        }
        outcome.holds.iter().for_each(|hold| note(&printable(&hold.to_string())));
        folder_tree::remove(&requests);
        session.close()
    }
}

fn is_whole(cell: &Cell) -> bool {
    cell.attempts.last().is_some_and(|attempt| attempt.outcome == AttemptOutcome::Answered)
}
