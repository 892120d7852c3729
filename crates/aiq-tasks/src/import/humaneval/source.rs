//! HumanEval's JSON Lines, plain or gzipped.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use aiq_evidence::{AtPath, Limits, Problem, Problems};
use flate2::bufread::MultiGzDecoder;
use miette::{Result, bail};
use serde::{Deserialize, Serialize};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Three hundred times the size of the original.
const MAX_MB: u64 = 64;
const HELP: &str = "SOURCE is HumanEval.jsonl or HumanEval.jsonl.gz; the human-eval wheel on PyPI holds one";

#[derive(Debug, Serialize, Deserialize)]
pub struct Exercise {
    pub task_id: String,
    pub prompt: String,
    pub entry_point: String,
    pub canonical_solution: String,
    pub test: String,
    #[serde(skip)]
    pub line: usize,
}

impl Exercise {
    /// `HumanEval/7` becomes `humaneval-007`, which sorts in order.
    pub fn folder_name(&self) -> String {
        let parts = self.task_id.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
        let padded =
            |part: &str| part.parse::<u32>().map_or_else(|_| part.to_lowercase(), |n| format!("{n:03}"));
        parts.map(padded).collect::<Vec<_>>().join("-")
    }
}

pub fn read(path: &Path) -> Result<Vec<Exercise>> {
    let text = unpack(path)?;
    let (mut exercises, mut problems, mut lines) = (Vec::new(), Vec::new(), HashMap::new());
    for (line, row) in (1..).zip(text.lines()).filter(|(_, row)| !row.trim().is_empty()) {
        let message = match serde_json::from_str::<Exercise>(row) {
            Err(error) => {
                let cause = error.to_string().replace(" at line 1 column", " at column");
                if exercises.is_empty() {
                    bail!(help = HELP, "{}:{line}: this is not a HumanEval problem: {cause}", path.display());
                }
                cause
            }
            Ok(exercise) if exercise.folder_name().is_empty() => "`task_id` has no letter or digit".into(),
            Ok(exercise) => match lines.insert(exercise.folder_name(), line) {
                Some(earlier) => format!("`task_id` gives the same task name as line {earlier}"),
                None => {
                    exercises.push(Exercise { line, ..exercise });
                    continue;
                }
            },
        };
        problems.push(Problem::new(path, Some(line), message));
    }
    if !problems.is_empty() {
        return Err(Problems(problems).into());
    }
    if exercises.is_empty() {
        bail!(help = HELP, "{} holds no problems", path.display());
    }
    Ok(exercises)
}

fn unpack(path: &Path) -> Result<String> {
    let mut file = BufReader::new(File::open(path).at(path)?);
    let gzipped = file.fill_buf().at(path)?.starts_with(&GZIP_MAGIC);
    let reader: Box<dyn Read> = if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let (limit, mut bytes) = (Limits::bytes(MAX_MB), Vec::new());
    if reader.take(limit + 1).read_to_end(&mut bytes).at(path)? as u64 > limit {
        bail!(help = "import it in parts", "{} holds more than {MAX_MB} MB", path.display());
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => bail!(help = HELP, "{} is not UTF-8 text", path.display()),
    }
}
