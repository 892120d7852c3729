//! The Node.js and ripgrep that a sandbox offers.

use std::fs;

use aiq_evidence::{AtPath, Digest, Exit, Limits, Seal, Tool};
use aiq_sandbox::{End, Isolation, Sandbox, Step};
use miette::{Result, bail, miette};

const PROGRAMS: [&str; 2] = ["node", "rg"];

pub fn identify() -> Result<Vec<Tool>> {
    let sandbox = Sandbox::new(Isolation::None, Limits::default(), &[])?;
    let tool = |name: &str| {
        let sha256 = digest(&sandbox, name)?;
        let room = sandbox.room()?;
        let finished = room.run(&Step::new(["/bin/sh", "-c", &format!("{name} --version")]))?;
        let printed = fs::read_to_string(&finished.stdout).at(&finished.stdout)?;
        match printed.lines().next().filter(|_| finished.end == End::Exited(Exit::Code(0))) {
            Some(version) => Ok(Tool { name: name.into(), version: version.trim().into(), sha256 }),
            None => bail!(help = "put a working one first on PATH", "`{name} --version` fails"),
        }
    };
    PROGRAMS.into_iter().map(tool).collect()
}

/// Refuses a sandbox whose programs are not, byte for byte, those of the seal.
pub fn check_toolchain(seal: &Seal, sandbox: &Sandbox) -> Result<()> {
    for Tool { name, version, sha256 } in &seal.toolchain {
        if digest(sandbox, name)? != *sha256 {
            let help =
                format!("put {version} with SHA-256 {sha256} first on PATH, or seal a copy of the corpus");
            bail!(help = help, "`{name}` on PATH is not the one with which the corpus was sealed");
        }
    }
    Ok(())
}

fn digest(sandbox: &Sandbox, name: &str) -> Result<Digest> {
    let help = "install Node.js and ripgrep; scripts/setup does";
    let path = sandbox
        .which(name)
        .ok_or_else(|| miette!(help = help, "a seal binds `{name}`, which is not on PATH"))?;
    Digest::of_file(&path).at(&path)
}
