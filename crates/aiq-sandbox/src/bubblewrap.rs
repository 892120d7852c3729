//! The policy as bubblewrap's arguments, on Linux.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::policy::Rule;
use crate::{Network, Place, Room, Step, shell};

/// The user inside. Codex's own sandbox does not nest under a user id of 0.
pub const USER: &str = "1000";
pub const HOME: &str = "/aiq/home";
pub const HIDDEN: &str = "/aiq/hidden";
pub const SYSTEM: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

pub const MISSING_HELP: &str = "install it (Debian and Ubuntu: sudo apt-get install bubblewrap; Fedora: sudo dnf \
    install bubblewrap), or run without isolation by setting sandbox = \"none\" in aiq.toml";
pub const REFUSED_HELP: &str = "bubblewrap needs user namespaces.
  Ubuntu 23.10 and later: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    (keep it in /etc/sysctl.d/, or give /usr/bin/bwrap an AppArmor profile with the userns permission)
  Other systems: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1
  Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  Or run without isolation by setting sandbox = \"none\" in aiq.toml";

pub fn arguments(room: &Room, etc: &Path, rules: &[(PathBuf, Rule)], step: &Step) -> Vec<OsString> {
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
    add("--bind", &[&room.host(Place::Workspace), &room.inside(Place::Workspace)]);
    add("--bind", &[&room.host(Place::Tmp), &room.inside(Place::Tmp)]);
    add("--bind", &[&room.root().join(shell::OWN), &"/aiq"]);
    add("--ro-bind", &[&etc, &"/etc"]);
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
    add("--chdir", &[&room.inside(Place::Workspace)]);
    add("--", &[]);
    arguments.extend(step.argv.iter().cloned());
    arguments
}
