use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use aiq_agents::{Place, Places, Response, Spec};
use aiq_evidence::{AgentKind, ConfigId, Digest, Outcome, Pause, SandboxMode, ToolUse};
use serde_json::json;

use crate::{Output, lines};

fn output(exit: i32) -> Output {
    Output::new(AgentKind::Command, "usage limit", exit)
}

fn spec(project: &Path, command: &[&str]) -> Spec {
    let command = command.iter().map(|word| word.to_string()).collect();
    Spec { command, ..Spec::new(ConfigId::new("mine"), AgentKind::Command, project) }
}

fn places(folder: &Path) -> Places {
    let [workspace, home, tmp, state] =
        [(); 4].map(|()| Place { host: folder.into(), inside: folder.into() });
    Places { workspace, home, tmp, state, sandbox: SandboxMode::None, toolchains: Vec::new() }
}

#[test]
fn the_exit_code_alone_decides() {
    let answered = output(0).read();
    assert_eq!(
        (answered.outcome, answered.response, answered.tools),
        (Outcome::Answered, Response::Stdout, None)
    );
    assert!(matches!(output(75).read().outcome, Outcome::Paused { cause: Pause::Requested, .. }));

    let stderr = ["é".repeat(5000).as_bytes(), b"\nKeyError: \xFF'x'\n"].concat();
    let Outcome::Failed { message } = (Output { stderr, ..output(1) }).read().outcome else { panic!() };
    assert!(message.starts_with("the agent ended with exit code 1: "), "{message}");
    assert!(message.ends_with("é KeyError: \u{FFFD}'x'") && message.len() < 700, "{message}");
}

#[test]
fn events_give_tools_and_usage_however_the_file_is_saved() {
    let clean = lines([
        json!({"type": "tool", "name": "command", "command": " make test\n"}),
        json!({"type": "tool", "name": "file_change", "path": "extra"}),
        json!({"type": "thought"}),
        json!({"type": "usage", "input": 10, "output": 2}),
    ]);
    let reading = output(0).with_log(clean.clone()).read();
    let tools = reading.tools.as_ref().unwrap();
    assert_eq!(json!(tools.calls), json!({"command": 1, "file_change": 1}));
    assert_eq!(tools.commands[&ToolUse::command_digest("make test")], 1);
    assert_eq!((reading.effort.steps, reading.effort.tokens.unwrap().reasoning), (Some(1), None));
    assert!(!output(0).with_log(clean.clone()).scrubbed().mentions("make test"));

    for saved in [format!("\u{FEFF}{clean}"), clean.replace('\n', "\r\n\r\n"), clean.trim_end().to_owned()] {
        assert_eq!(output(0).with_log(saved).read(), reading);
    }
}

#[test]
fn an_empty_file_means_no_calls_and_a_bad_line_means_unknown() {
    assert_eq!(output(0).with_log("").read().tools, Some(ToolUse::default()));
    for bad in ["oops", r#"{"type": "tool"}"#, r#"{"type": "usage", "input": -1, "output": 0}"#] {
        let reading =
            output(0).with_log(format!("{{\"type\":\"usage\",\"input\":1,\"output\":1}}\n{bad}")).read();
        assert_eq!((reading.outcome, reading.tools, reading.effort.tokens), (Outcome::Answered, None, None));
    }
}

#[test]
fn very_many_calls_are_counted_without_being_kept() {
    let call =
        |number: u32| json!({"type": "tool", "name": format!("t{number}"), "command": number.to_string()});
    let reading = output(0).with_log(lines((0..21_000).map(call))).read();
    let calls = reading.effort.tool_calls.unwrap();
    assert_eq!((calls.values().sum::<u64>(), calls.len(), reading.tools), (21_000, 257, None));
}

#[test]
fn a_link_or_a_pipe_is_not_a_log() {
    let folder = tempfile::tempdir().unwrap();
    let (agent, places) =
        (aiq_agents::prepare(&spec(folder.path(), &["true"])).unwrap(), places(folder.path()));
    let launch = agent.launch(&places).unwrap();
    let path = &launch.env.iter().find(|(name, _)| name == "AIQ_EVENTS").unwrap().1;
    let has_log = || agent.log(&places, &mut Vec::new()).unwrap();

    fs::write(path, "").unwrap();
    assert!(has_log());
    fs::rename(path, folder.path().join("elsewhere")).unwrap();
    symlink("elsewhere", path).unwrap();
    assert!(!has_log());
    fs::remove_file(path).unwrap();
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    assert!(!has_log());
}

#[test]
fn an_agents_own_files_are_found_from_the_project_and_bound() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().canonicalize().unwrap();
    for name in ["run.sh", "agent.py", "README.md"] {
        fs::write(project.join(name), name).unwrap();
    }
    let spec =
        Spec { read: vec!["agent.py".into()], ..spec(&project, &["./run.sh", "agent.py", "README.md"]) };
    let error = aiq_agents::prepare(&spec).err().unwrap().root_cause().to_string();
    assert!(error.contains("not executable"), "{error}");

    fs::set_permissions(project.join("run.sh"), Permissions::from_mode(0o755)).unwrap();
    let agent = aiq_agents::prepare(&spec).unwrap();
    let argv = agent.launch(&places(&project)).unwrap().argv;
    assert_eq!(argv, [project.join("./run.sh"), project.join("agent.py"), "README.md".into()]);
    let digests: Vec<_> = agent.configuration().executables.iter().map(|file| file.sha256).collect();
    assert_eq!(digests, ["run.sh", "agent.py"].map(Digest::of));
}
