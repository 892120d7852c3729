//! A whole corpus: every task, their order, and the secret record of how they were made.

use std::path::Path;

use rayon::prelude::*;

use crate::kit::{lines, quoted};
use crate::{Entry, File, Files, Level, MintError, Suite};

/// The file at the top of a minted corpus that holds its seed.
pub const RECORD: &str = "mint.toml";
const OWNER_ONLY: u32 = 0o600;

pub struct Mint {
    suite: Suite,
    seed: String,
    tasks: Vec<(Entry, Level)>,
}

impl Mint {
    pub fn new(suite: Suite, seed: impl Into<String>, level: Level) -> Self {
        Self { suite, seed: seed.into(), tasks: suite.entries().map(|entry| (entry, level)).collect() }
    }

    /// The level of the task with this id, if the suite has one.
    pub fn level_mut(&mut self, id: &str) -> Option<&mut Level> {
        self.tasks.iter_mut().find(|(entry, _)| entry.id == id).map(|(_, level)| level)
    }

    pub fn tasks(&self) -> &[(Entry, Level)] {
        &self.tasks
    }

    /// Fails rather than replace a file.
    pub fn write(&self, folder: &Path) -> Result<(), MintError> {
        self.top_files().write(folder)?;
        let write = |&(entry, level): &(Entry, Level)| {
            Ok(entry.mint(&self.seed, level)?.write(&folder.join(entry.id))?)
        };
        self.tasks.par_iter().with_max_len(1).try_for_each(write)
    }

    fn top_files(&self) -> Files {
        let ids = lines(self.tasks.iter().map(|(entry, _)| format!("  {},", quoted(entry.id))));
        let order = format!(
            "version = 1\n\n# Task folders that you add come after the listed ones.\n\
             allow_unlisted = true\ntasks = [\n{ids}]\n"
        );
        let levels = lines(self.tasks.iter().map(|(entry, level)| format!("{} = {level}", entry.id)));
        let record = format!(
            "# Secret: anyone who has this seed can mint the answers.\n\
             version = 1\nsuite = {}\nseed = {}\n\n[levels]\n{levels}",
            quoted(self.suite.name()),
            quoted(&self.seed)
        );
        let mut files = Files::default();
        files.add(".gitignore".into(), File::plain("*\n"));
        files.add("corpus.toml".into(), File::plain(order));
        files.add(RECORD.into(), File { bytes: record.into(), mode: OWNER_ONLY });
        files
    }
}
