//! `aiq doctor`

use aiq_runner::doctor::{self, Finding};
use clap::Args;
use console::style;
use miette::Result;
use serde_json::json;

use super::ProjectChoice;
use crate::output::{Output, Verdict, printable};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    project: ProjectChoice,
}

impl Doctor {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let mut findings = doctor::examine(&self.project.file);
        findings.extend(aiq_observer::doctor::examine(&self.project.file));
        let ok = findings.iter().all(|finding| finding.ok);
        output.print(&json!({"ok": ok, "checks": findings}), |_| findings.iter().map(line).collect());
        Ok(if ok { Verdict::Done } else { Verdict::BadSetUp })
    }
}

fn line(Finding { subject, ok, detail, help }: &Finding) -> String {
    let mark = if *ok { style("ok  ").green() } else { style("FAIL").red().bold() };
    let help = help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
    format!("{mark}  {}\n", printable(&format!("{subject}: {detail}{help}")).replace('\n', "\n      "))
}
