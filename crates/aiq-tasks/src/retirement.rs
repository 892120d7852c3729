//! Takes tasks out of a corpus, and keeps their files.

use std::path::Path;

use aiq_files::{FileResult, toml_file};
use fs_err as fs;
use miette::Result;

use crate::layout::DEFINITION;
use crate::{MANIFEST, TaskError, sealing};

/// In the corpus's folder, which passes over names that begin so.
pub const RETIRED: &str = "_retired";

/// Retires these tasks, or with `is_undo` puts them back: all of them or none. A name can be the start of an id. Gives
/// the ids.
pub fn move_tasks(corpus: &Path, names: &[String], is_undo: bool) -> Result<Vec<String>> {
    if let Some(file) =
        [MANIFEST, sealing::SEAL_FILE].map(|name| corpus.join(name)).into_iter().find(|it| it.exists())
    {
        return Err(TaskError::CorpusIsListed { file }.into());
    }
    let retired = corpus.join(RETIRED);
    let [from, to] = if is_undo { [&retired, corpus] } else { [corpus, &retired] };
    let entries =
        fs::read_dir(from).into_iter().flatten().flatten().filter(|it| it.path().join(DEFINITION).exists());
    let known = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
    let known = Vec::from_iter(known.iter().map(String::as_str));
    let mut ids = Vec::new();
    for name in names.iter().map(|name| name.trim_end_matches('/')) {
        let id = match Vec::from_iter(known.iter().filter(|id| id.starts_with(name)))[..] {
            _ if known.contains(&name) => name,
            [only] if !name.is_empty() => only,
            _ => {
                let suggestion = toml_file::suggestion(name, &known);
                return Err(
                    TaskError::NoOneTask { folder: from.into(), name: name.into(), suggestion }.into()
                );
            }
        };
        aiq_files::new_folder::require_vacant(&to.join(id))?;
        ids.extend((!ids.iter().any(|it| it == id)).then(|| id.to_owned()));
    }
    fs::create_dir_all(to).or_report()?;
    ids.iter().try_for_each(|id| fs::rename(from.join(id), to.join(id))).or_report()?;
    Ok(ids)
}
