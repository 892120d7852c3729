//! The policy as a Seatbelt profile, on macOS.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::policy::Rule;
use crate::{Network, Step};

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";
pub const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/sbin",
    "/System/Library",
    "/Library/Apple",
    "/Library/Developer",
    "/Library/Frameworks",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/opt",
    "/etc/hosts",
    "/etc/ssl",
    "/var/db/timezone",
    "/var/select",
];

/// Every path rule names the same operations, so that their order alone decides. Metadata stays readable, because
/// resolving a path looks at each folder above it.
const READ: &str = "file-read-data file-read-xattr file-map-executable";
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))
"#;
const NETWORK: &str = r#"(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.trustd.agent"))
"#;

/// Paths reach the profile as parameters, so no name can be read as a rule.
pub fn arguments(writable: &[PathBuf], rules: &[(PathBuf, Rule)], step: &Step) -> Vec<OsString> {
    let mut profile = String::from(BASE);
    if step.network == Network::On {
        profile += NETWORK;
    }
    let mut arguments: Vec<OsString> = Vec::new();
    let mut add = |action: &str, path: &Path| {
        let name = format!("P{}", arguments.len() / 2);
        profile += &format!("({action} (subpath (param \"{name}\")))\n");
        let mut definition = OsString::from(name + "=");
        definition.push(path);
        arguments.extend(["-D".into(), definition]);
    };
    for (path, rule) in rules {
        match rule {
            Rule::Read => add(&format!("allow {READ}"), path),
            Rule::Hide => add(&format!("deny {READ}"), path),
            // Seatbelt judges real paths.
            Rule::Alias(_) => {}
        }
    }
    if let Some(hidden) = &step.hidden {
        add(&format!("allow {READ}"), hidden);
    }
    for folder in writable {
        add(&format!("allow {READ} file-write*"), folder);
    }
    arguments.extend(["-p".into(), profile.into(), "--".into()]);
    arguments.extend(step.argv.iter().cloned());
    arguments
}
