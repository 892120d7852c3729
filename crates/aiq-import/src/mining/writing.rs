//! Gives proved drafts their prompts, from their messages or from a writer, and moves them into the corpus.

use std::path::{Path, PathBuf};

use aiq_evidence::{TaskId, json};
use aiq_files::{FileResult, new_folder};
use aiq_sandbox::folder_tree;
use aiq_tasks::StatementOrigin;
use aiq_tasks::authoring::{DEFINITION, PROMPT, WORKSPACE};
use fs_err as fs;
use miette::{IntoDiagnostic, Result};

use super::Reason;
use super::draft::Definition;
use super::statement::Brief;

/// In the corpus's folder, which passes over names that begin so.
pub const DRAFTS: &str = "_drafts";
/// A draft that has it is proved.
const BRIEF: &str = "brief.json";
const PATCH: &str = "change.diff";
const MOST_CHARS: usize = 12_000;
const WRITERS_CHECK: &str = "[[check]]\nid = \"written\"\nresponse = true\nmatches = '\\w'\n";
const WRITERS_PROMPT: &str = "\
This folder holds a project, and `change.diff` is a change that was made to it, with its tests. Write the issue that \
asks another engineer for that change. That engineer has only the project and your text, and is judged by those tests.

- Describe every behaviour that the tests check, with its edge cases, as a user or caller sees it.
- Give the public names and the exact messages and formats that the tests need.
- Do not say how to implement it. Quote no line of the changed source, and name none of its new private functions.

Change no file. Your final message is the issue, in Markdown, and nothing else.

Its author said:
";

pub fn leave_brief(draft: &Path, brief: &Brief, patch: Option<&str>) -> Result<()> {
    new_folder::write(draft, patch.map(|text| (PATCH, text)))?;
    aiq_files::durable::write(&draft.join(BRIEF), json::pretty(brief).as_bytes()).at(draft)
}

pub fn draft_folder(out: &Path, id: &TaskId) -> PathBuf {
    out.join(DRAFTS).join(id.as_str())
}

pub fn is_waiting(out: &Path, id: &TaskId) -> bool {
    draft_folder(out, id).join(BRIEF).exists()
}

/// Lays out a corpus in which each task asks for one draft's statement.
pub fn lay_out_requests(out: &Path, drafts: &[TaskId], corpus: &Path) -> Result<()> {
    folder_tree::remove(corpus);
    for id in drafts {
        let [draft, task] = [draft_folder(out, id), corpus.join(id.as_str())];
        let prompt = format!("{WRITERS_PROMPT}\n{}\n", read_brief(&draft)?.description);
        new_folder::write(&task, [(DEFINITION, WRITERS_CHECK), (PROMPT, &prompt)])?;
        folder_tree::copy(&draft.join(WORKSPACE), &task.join(WORKSPACE)).at(&task)?;
        folder_tree::remove(&task.join(WORKSPACE).join(PATCH));
        fs::copy(draft.join(PATCH), task.join(WORKSPACE).join(PATCH)).or_report()?;
    }
    Ok(())
}

/// `written` is a writer's id and its text. Where that fails a gate the message serves, and the result says why.
pub fn finish(out: &Path, id: &TaskId, written: Option<(&str, &str)>) -> Result<Option<&'static str>> {
    let draft = draft_folder(out, id);
    let brief = read_brief(&draft)?;
    let fault = written.and_then(|(_, text)| match () {
        () if brief.fix.shows_in(text) => Some("it shows some of the fix"),
        () if text.len() > MOST_CHARS => Some("it is too long"),
        () => text
            .split_whitespace()
            .nth(super::statement::LEAST_WORDS)
            .is_none()
            .then_some("it says too little"),
    });
    let written = written.filter(|_| fault.is_none());
    let Some(statement) = brief.statement(written.map_or(&brief.description, |(_, text)| text)) else {
        folder_tree::remove(&draft);
        return Err(fault
            .map_or(Reason::ThinMessage.alone(), |it| {
                Reason::ThinMessage.with(format!("the writer's was refused: {it}"))
            })
            .into());
    };
    let mut definition = Definition::read(&draft)?;
    definition.source.writer = written.map(|(writer, _)| writer.into());
    definition.source.statement = match written {
        Some(_) => StatementOrigin::Model,
        None if statement.has_examples => StatementOrigin::Examples,
        None => StatementOrigin::Message,
    };
    definition.write(&draft)?;
    fs::write(draft.join(PROMPT), statement.prompt).or_report()?;
    let task = out.join(id.as_str());
    fs::rename(draft, &task).or_report()?;
    [BRIEF, PATCH].iter().for_each(|name| folder_tree::remove(&task.join(name)));
    Ok(fault)
}

fn read_brief(draft: &Path) -> Result<Brief> {
    serde_json::from_slice(&fs::read(draft.join(BRIEF)).or_report()?).into_diagnostic()
}
