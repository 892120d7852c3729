//! Signs a finished run's folder of artifacts, reads it back, and hands it on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use aiq_client::Gateway;
use aiq_evidence::wire::Submission;
use aiq_evidence::{
    ARTIFACTS_FOLDER, Artifacts, AtPath, Digest, ENVELOPE_FILE, Envelope, PrivateKey, Run, Statement,
    Subject, durable,
};
use miette::{IntoDiagnostic, Result, miette};

/// Turns `work` into `package` in one rename, so a package is whole or absent.
pub fn sign(run: Run, work: &Path, package: &Path, key: &PrivateKey) -> Result<()> {
    let artifacts = Artifacts::at(work.join(ARTIFACTS_FOLDER));
    let named = run.artifacts(&artifacts)?;
    // An interrupted attempt or write leaves files that no record names.
    keep_only(artifacts.folder(), |name| name.parse::<Digest>().is_ok_and(|digest| named.contains(&digest)))?;
    keep_only(work, |name| name == ARTIFACTS_FOLDER)?;
    let statement = Statement::new(Subject::of_package(&run.plan, named), run);
    let file = work.join(ENVELOPE_FILE);
    durable::write(&file, &Envelope::sign(&statement, key).to_bytes()).at(&file)?;
    fs::rename(work, package).at(package)?;
    durable::sync_folder(package.parent().expect("a package lies in its run's folder")).at(package)
}

fn keep_only(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<()> {
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        if !entry.file_name().to_str().is_some_and(&wanted) {
            fs::remove_file(entry.path()).at(entry.path())?;
        }
    }
    durable::sync_folder(folder).at(folder)
}

/// The run in a package and the digest of its envelope. The signature is not checked.
pub fn read(package: &Path) -> Result<(Run, Digest)> {
    let file = package.join(ENVELOPE_FILE);
    let bytes = Envelope::read_bytes(&file).map_err(|error| miette!(error))?;
    let statement = Envelope::parse(&bytes).and_then(|envelope| envelope.peek::<Run>());
    Ok((statement.map_err(|error| miette!("{}: {error}", file.display()))?.predicate, Digest::of(bytes)))
}

/// Hands a package to a gateway. It goes on from wherever an earlier try ended.
pub fn submit(package: &Path, gateway: &Gateway) -> Result<Submission> {
    let bytes = Envelope::read_bytes(&package.join(ENVELOPE_FILE)).map_err(|error| miette!(error))?;
    let statement = Envelope::parse(&bytes).and_then(|envelope| envelope.peek::<Run>());
    let digests =
        Subject::artifacts(&statement.map_err(|error| miette!("{}: {error}", package.display()))?.subject);
    Ok(gateway.submit(&bytes, &Artifacts::at(package.join(ARTIFACTS_FOLDER)), &digests)?)
}

/// Writes a package as a tar archive. The same package always gives the same bytes.
pub fn write_tar(package: &Path, out: impl Write) -> Result<()> {
    let folder = package.join(ARTIFACTS_FOLDER);
    let listed =
        fs::read_dir(&folder).at(&folder)?.map(|it| Ok(Path::new(ARTIFACTS_FOLDER).join(it?.file_name())));
    let mut names = listed.collect::<io::Result<Vec<_>>>().at(&folder)?;
    names.sort();
    names.insert(0, ENVELOPE_FILE.into());
    let mut archive = tar::Builder::new(out);
    for name in names {
        let path = package.join(&name);
        let file = File::open(&path).at(&path)?;
        let mut header = tar::Header::new_ustar();
        header.set_size(file.metadata().at(&path)?.len());
        header.set_mode(0o644);
        archive.append_data(&mut header, name, file).into_diagnostic()?;
    }
    archive.into_inner().and_then(|mut out| out.flush()).into_diagnostic()
}
