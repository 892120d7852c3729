//! Tries to read, write and connect from inside the sandbox. Each try has a control that must succeed, so a canary
//! cannot hold merely because its command is broken.

use std::ffi::OsStr;
use std::fs;
use std::net::{Ipv4Addr, TcpListener};

use aiq_evidence::{AtPath, Exit};
use aiq_sandbox::{End, Network, Sandbox, Step};
use aiq_tasks::Corpus;
use aiq_tasks::sealing::SEAL_FILE;
use miette::{IntoDiagnostic, Result, bail};
use tempfile::NamedTempFile;

use crate::State;

const READ: &str = r#"cat "$1""#;
const WRITE: &str = r#"echo changed >> "$1""#;
const CONNECT: &str = r#"node -e 'net.connect(process.argv[1], "127.0.0.1", () => process.exit(0))' "$1""#;

/// Gives the names of the canaries, which all held.
pub fn prove(sandbox: &Sandbox, corpus: &Corpus, state: &State) -> Result<Vec<String>> {
    let [offered, unoffered] = [(); 2].map(|()| NamedTempFile::new().at(std::env::temp_dir()));
    let (offered, unoffered, in_state) =
        (offered?, unoffered?, NamedTempFile::new_in(state.folder()).at(state.folder())?);
    let succeeds = |script: &str, argument: &OsStr, network| -> Result<bool> {
        let mut step =
            Step { network, read: vec![offered.path().into()], ..Step::new(["/bin/sh", "-c", script, "sh"]) };
        step.argv.push(argument.into());
        Ok(sandbox.room()?.run(&step)?.end == End::Exited(Exit::Code(0)))
    };

    let seal = corpus.folder().join(SEAL_FILE).canonicalize().at(corpus.folder())?;
    let mut is_unread = succeeds(READ, offered.path().as_ref(), Network::On)?;
    for secret in [&seal, in_state.path(), unoffered.path()] {
        is_unread &= !succeeds(READ, secret.as_ref(), Network::On)?;
    }

    let mut is_unwritten = succeeds(WRITE, "in-workspace".as_ref(), Network::On)?;
    for file in [offered.path(), in_state.path(), unoffered.path()] {
        succeeds(WRITE, file.as_ref(), Network::On)?;
        is_unwritten &= fs::read(file).at(file)?.is_empty();
    }

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).into_diagnostic()?;
    let port = listener.local_addr().into_diagnostic()?.port().to_string();
    let is_cut_off =
        succeeds(CONNECT, port.as_ref(), Network::On)? && !succeeds(CONNECT, port.as_ref(), Network::Off)?;

    let canaries = [("read", is_unread), ("write", is_unwritten), ("network", is_cut_off)];
    if let Some((name, _)) = canaries.iter().find(|(_, held)| !held) {
        bail!(
            help = "check that `bwrap` on PATH is bubblewrap itself",
            "the sandbox fails its {name} canary"
        );
    }
    Ok(canaries.map(|(name, _)| name.into()).into())
}
