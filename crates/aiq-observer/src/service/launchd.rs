//! A launchd job.
//!
//! launchd's calendar knows only local time. Every zone is a whole number of quarter hours from UTC, so the job
//! fires each quarter hour, and `--timed` lets through only the two wakes of each slot.

use std::collections::BTreeSet;

use quick_xml::escape::escape;

use super::{DRAIN_SECONDS, Duty, PUBLISH_EVERY_MINUTES, Service};

const QUARTER: u32 = 15;

pub fn file(service: &Service) -> (String, String) {
    let mut arguments = [vec![service.aiq.clone()], service.arguments()].concat();
    let minutes: BTreeSet<u32> = if service.duty == Duty::Publisher {
        (0..60).step_by(PUBLISH_EVERY_MINUTES as usize).collect()
    } else {
        arguments.push("--timed".into());
        let offsets =
            service.wakes.iter().map(|wake| (wake.0.as_second() / 60).rem_euclid(QUARTER.into()) as u32);
        offsets.flat_map(|offset| (offset..60).step_by(QUARTER as usize)).collect()
    };
    let string = |text: &str| format!("<string>{}</string>", escape(text));
    let array = |items: Vec<String>| format!("<array>\n    {}\n  </array>", items.join("\n    "));
    let minute = |minute| format!("<dict><key>Minute</key><integer>{minute}</integer></dict>");
    let log = string(&format!("{}/{}.log", service.state, service.name));
    let mut entries = vec![
        ("Label", string(&service.name)),
        ("ProgramArguments", array(arguments.iter().map(|it| string(it)).collect())),
        ("EnvironmentVariables", format!("<dict><key>PATH</key>{}</dict>", string(&service.search_path))),
        ("StartCalendarInterval", array(minutes.into_iter().map(minute).collect())),
        ("RunAtLoad", "<true/>".into()),
        ("ProcessType", string("Interactive")),
        ("ExitTimeOut", format!("<integer>{DRAIN_SECONDS}</integer>")),
        ("Umask", format!("<integer>{}</integer>", 0o077)),
        ("StandardErrorPath", log),
    ];
    entries.extend(service.user.iter().map(|user| ("UserName", string(user))));
    let text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" \"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n\
         <plist version=\"1.0\">\n<dict>\n{}</dict>\n</plist>\n",
        entries.iter().map(|(key, value)| format!("  <key>{key}</key>\n  {value}\n")).collect::<String>()
    );
    (format!("{}.plist", service.name), text)
}
