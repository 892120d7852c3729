//! The policy as bubblewrap's arguments, on Linux.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use aiq_evidence::AtPath;
use miette::{Result, ensure};

use crate::environment::{self, Piece};
use crate::policy::Rule;
use crate::{Network, Place, Room, Step, shell};

/// The user inside. Codex's own sandbox does not nest under a user id of 0.
pub const USER: &str = "1000";
pub const HOME: &str = "/aiq/home";
pub const HIDDEN: &str = "/aiq/hidden";
pub const SYSTEM: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
/// What a root filesystem does not supply: these folders, and the user, the resolver and the certificates in `/etc`.
/// An image of a Harbor task can hold its tests and its solution.
pub const OWN_FOLDERS: [&str; 8] = ["/aiq", "/dev", "/logs", "/proc", "/solution", "/sys", "/tests", "/tmp"];
const FROM_HOST: [&str; 5] = ["group", "hosts", "passwd", "resolv.conf", "ssl"];

pub const MISSING_HELP: &str = "install it (Debian and Ubuntu: sudo apt-get install bubblewrap; Fedora: sudo dnf \
    install bubblewrap), or run without isolation by setting sandbox = \"none\" in aiq.toml";
pub const REFUSED_HELP: &str = "bubblewrap needs user namespaces.
  Ubuntu 23.10 and later: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    (keep it in /etc/sysctl.d/, or give /usr/bin/bwrap an AppArmor profile with the userns permission)
  Other systems: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1
  Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  Or run without isolation by setting sandbox = \"none\" in aiq.toml";

pub fn arguments(room: &Room, etc: &Path, rules: &[(PathBuf, Rule)], step: &Step) -> Result<Vec<OsString>> {
    let workdir = room.inside(Place::Workspace);
    if let Some((path, _)) =
        rules.iter().find(|(path, _)| path.starts_with(&workdir) || workdir.starts_with(path))
    {
        ensure!(
            room.environment.workdir.is_none(),
            "the task's workdir {} clashes with {}",
            workdir.display(),
            path.display()
        );
    }
    let mut arguments: Vec<OsString> = Vec::new();
    let mut add = |flag: &str, values: &[&dyn AsRef<OsStr>]| {
        arguments.push(flag.into());
        arguments.extend(values.iter().map(|value| value.as_ref().to_owned()));
    };
    for flag in ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts"] {
        add(flag, &[]);
    }
    if step.network == Network::Off {
        add("--unshare-net", &[]);
    }
    add("--uid", &[&USER]);
    add("--gid", &[&USER]);
    add("--cap-drop", &[&"ALL"]);
    add("--die-with-parent", &[]);
    add("--new-session", &[]);
    if let Some(root) = &room.environment.root {
        let ours = FROM_HOST.map(|name| Path::new("/etc").join(name));
        let mut holes: Vec<&Path> = OWN_FOLDERS.map(Path::new).into();
        holes.extend(
            ours.iter().chain([&workdir]).chain(rules.iter().map(|(path, _)| path)).map(PathBuf::as_path),
        );
        for (path, piece) in environment::pieces(root, Path::new("/"), &holes).at(root)? {
            match piece {
                Piece::Mount(source) => add("--ro-bind", &[&source, &path]),
                Piece::Link(target) => add("--symlink", &[&target, &path]),
            }
        }
        FROM_HOST.iter().zip(&ours).for_each(|(name, path)| add("--ro-bind-try", &[&etc.join(name), path]));
    } else {
        add("--ro-bind", &[&etc, &"/etc"]);
    }
    add("--bind", &[&room.host(Place::Tmp), &room.inside(Place::Tmp)]);
    add("--bind", &[&room.host(Place::Workspace), &workdir]);
    add("--bind", &[&room.root().join(shell::OWN), &"/aiq"]);
    for (path, rule) in rules {
        match rule {
            Rule::Read => add("--ro-bind", &[path, path]),
            Rule::Hide => add("--tmpfs", &[path]),
            Rule::StandIn(copy) => add("--ro-bind", &[copy, path]),
            Rule::Alias(real) => add("--symlink", &[real, path]),
        }
    }
    if let Some(hidden) = &step.hidden {
        add("--ro-bind", &[hidden, &HIDDEN]);
    }
    add("--proc", &[&"/proc"]);
    add("--dev", &[&"/dev"]);
    // Set only inside, since a variable such as LD_PRELOAD would otherwise act on bubblewrap itself.
    for (name, value) in &room.environment.variables {
        if step.env.iter().all(|(own, _)| own != name) {
            add("--setenv", &[name, &value.replace("$PATH", &room.search_path().to_string_lossy())]);
        }
    }
    add("--chdir", &[&workdir]);
    add("--", &[]);
    arguments.extend(step.argv.iter().cloned());
    Ok(arguments)
}
