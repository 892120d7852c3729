//! Mints chosen tasks without building `aiq`, for people who write generators.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use aiq_suite::{Level, Suite};

const USAGE: &str = "usage: mint OUT [--suite NAME] [--seed TEXT] [--level 1-5] [--task GLOB[,GLOB]]";

fn fits(glob: &str, name: &str) -> bool {
    let Some((head, tail)) = glob.split_once('*') else { return glob == name };
    name.strip_prefix(head).is_some_and(|rest| (0..=rest.len()).any(|skipped| fits(tail, &rest[skipped..])))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let out = arguments.next().filter(|out| !out.starts_with('-')).ok_or(USAGE)?;
    let mut suite = Suite::default();
    let mut seed = "1".to_owned();
    let mut level = Level::default();
    let mut globs = "*".to_owned();
    while let Some(option) = arguments.next() {
        match (option.as_str(), arguments.next()) {
            ("--suite", Some(value)) => suite = value.parse()?,
            ("--seed", Some(value)) => seed = value,
            ("--level", Some(value)) => level = value.parse()?,
            ("--task", Some(value)) => globs = value,
            _ => return Err(USAGE.into()),
        }
    }
    let chosen: Vec<_> = suite
        .entries()
        .filter(|it| globs.split(',').any(|glob| fits(glob, it.id) || fits(glob, it.domain)))
        .collect();
    if chosen.is_empty() {
        return Err(format!("no task or domain fits {globs}").into());
    }
    for entry in chosen {
        let id = entry.id;
        let start = Instant::now();
        let files = entry.mint(&seed, level)?;
        let elapsed = start.elapsed().as_millis();
        files.write(&Path::new(&out).join(id)).map_err(|error| format!("{out}/{id}: {error}"))?;
        let workspace = files.0.iter().filter(|(path, _)| path.starts_with("workspace/"));
        let sizes: Vec<_> = workspace.map(|(_, file)| file.bytes.len()).collect();
        println!("{id}: {} files, {} kB, {elapsed} ms", sizes.len(), sizes.iter().sum::<usize>() / 1000);
    }
    Ok(())
}
