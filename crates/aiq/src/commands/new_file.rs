//! Outputs that are made once and never replaced.

use std::path::Path;

use aiq_evidence::{AtPath, durable};
use miette::{Result, bail};

/// Call this before slow work.
pub fn require_vacant(file: &Path) -> Result<()> {
    if file.symlink_metadata().is_ok() {
        bail!(help = "give --out the name of a new file", "{} already exists", file.display());
    }
    Ok(())
}

pub fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    require_vacant(file)?;
    durable::create(file, bytes, 0o666).at(file)
}
