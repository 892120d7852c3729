//! A one-shot service and its timer. The timer counts in UTC, so daylight saving never moves it.

use std::collections::BTreeSet;

use miette::Result;

use super::description::{DRAIN_SECONDS, PUBLISH_EVERY_MINUTES, Service, ServiceRole};
use crate::error::ServiceError;
use crate::secrets::Secret;

pub fn files(service: &Service) -> Result<Vec<(String, String)>> {
    let Service { name, aiq, state, .. } = service;
    if aiq.contains(['"', '\'', '\\', '$']) {
        return Err(ServiceError::ProgramNotPlain(aiq.clone()).into());
    }
    let (description, times): (_, BTreeSet<String>) = match service.role {
        ServiceRole::Observer(..) => (
            "AIQ: take the slot that is due",
            service.wakes.iter().map(|it| it.0.strftime("%H:%M").to_string()).collect(),
        ),
        ServiceRole::Publisher => {
            ("AIQ: publish the verified runs", [format!("*:00/{PUBLISH_EVERY_MINUTES}")].into())
        }
    };
    let arguments: Vec<_> = service.arguments().iter().map(|it| quoted(&it.replace('$', "$$"))).collect();
    let mut lines = vec![
        "Type=oneshot".into(),
        format!("ExecStart={} {}", quoted(aiq), arguments.join(" ")),
        format!("Environment={}", quoted(&format!("PATH={}", service.search_path))),
        format!("EnvironmentFile=-{}/service.env", plain(state)),
    ];
    lines.extend(service.user.iter().map(|user| format!("User={user}")));
    if let Some(folder) = &service.secrets {
        lines.extend(Secret::ALL.map(|it| format!("LoadCredential={0}:{1}/{0}", it.name(), plain(folder))));
    }
    let unit = format!(
        "[Unit]\nDescription={description}\nWants=network-online.target\nAfter=network-online.target\n\n\
         [Service]\n{}\nUMask=0077\n\
         # Only the timer starts it again.\nRestart=no\nSuccessExitStatus=75\nTimeoutStartSec=infinity\n\
         # On a stop, the cells at work finish.\nKillMode=mixed\nTimeoutStopSec={DRAIN_SECONDS}\n",
        lines.join("\n")
    );
    let timer = format!(
        "[Unit]\nDescription={description}\n\n[Timer]\n{}AccuracySec=1s\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n",
        times.iter().map(|time| format!("OnCalendar=*-*-* {time}:00 UTC\n")).collect::<String>()
    );
    Ok(vec![(format!("{name}.service"), unit), (format!("{name}.timer"), timer)])
}

fn plain(text: &str) -> String {
    text.replace('%', "%%")
}

fn quoted(word: &str) -> String {
    if word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./=:".contains(it)) {
        return word.into();
    }
    format!("\"{}\"", plain(word).replace('\\', "\\\\").replace('"', "\\\""))
}
