//! `tests/streams` holds what the real programs printed against a scripted server, as NAME.exitCODE.jsonl.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use aiq_agents::Response;
use aiq_evidence::{AgentKind, Boundary, Outcome, Tokens, ToolUse};
use serde_json::{Value, json};

use crate::{Output, lines, time};

fn recorded() -> BTreeMap<String, Output> {
    let mut all = BTreeMap::new();
    for kind in [AgentKind::Codex, AgentKind::Claude] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/streams/{kind}"));
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let (name, exit) = path.file_stem().unwrap().to_str().unwrap().split_once(".exit").unwrap();
            all.insert(
                format!("{kind}/{name}"),
                Output::new(kind, fs::read(&path).unwrap(), exit.parse().unwrap()),
            );
        }
    }
    all
}

fn class(outcome: &Outcome) -> String {
    let outcome = json!(outcome);
    outcome.get("cause").unwrap_or(&outcome["kind"]).as_str().unwrap().to_owned()
}

fn codex_failure(message: &str) -> Outcome {
    let events =
        [json!({"type": "thread.started"}), json!({"type": "turn.failed", "error": {"message": message}})];
    Output::new(AgentKind::Codex, lines(events), 1).read().outcome
}

fn codex_turn(items: impl IntoIterator<Item = Value>) -> Output {
    let items = items.into_iter().map(|item| json!({"type": "item.completed", "item": item}));
    let events = [json!({"type": "thread.started"})].into_iter().chain(items);
    Output::new(AgentKind::Codex, lines(events.chain([json!({"type": "turn.completed"})])), 0)
}

#[test]
fn every_recorded_stream_is_classified() {
    let expected = [
        ("claude/http_401", "credentials"),
        ("claude/http_429", "rate_limit"),
        ("claude/http_529", "capacity"),
        ("claude/success_bare", "answered"),
        ("codex/command_fails", "answered"),
        ("codex/command_still_running", "answered"),
        ("codex/cut_forever", "connection"),
        ("codex/cut_recover", "answered"),
        ("codex/delegation", "answered"),
        ("codex/denied_command_hidden", "answered"),
        ("codex/empty", "empty"),
        ("codex/fail_after_tool", "usage_limit"),
        ("codex/http_400_model", "unsupported"),
        ("codex/http_401", "credentials"),
        ("codex/http_429", "rate_limit"),
        ("codex/http_500", "capacity"),
        ("codex/http_context", "failed"),
        ("codex/http_overloaded", "capacity"),
        ("codex/http_quota", "no_credit"),
        ("codex/no_code_mode_host", "failed"),
        ("codex/sigterm", "failed"),
        ("codex/sse_rate_limit", "rate_limit"),
        ("codex/success", "answered"),
        ("codex/tier_unsupported", "unsupported"),
        ("codex/usage_limit", "usage_limit"),
    ];
    let found: Vec<_> =
        recorded().into_iter().map(|(name, output)| (name, class(&output.read().outcome))).collect();
    assert_eq!(found, expected.map(|(name, class)| (name.to_owned(), class.to_owned())));
}

#[test]
fn codex_and_claude_fill_the_same_fields() {
    let recorded = recorded();
    let command = BTreeMap::from([(ToolUse::command_digest("echo hello > hello.txt && cat hello.txt"), 1)]);
    let expected =
        [("codex/success", [3000, 1200, 300, 150, 60]), ("claude/success_bare", [2000, 800, 200, 100, 0])];
    for (name, [input, cached, written, output, reasoning]) in expected {
        let reading = recorded[name].read();
        let (cached_input, cache_write_input, reasoning) = (Some(cached), Some(written), Some(reasoning));
        assert_eq!(
            reading.effort.tokens,
            Some(Tokens { input, cached_input, cache_write_input, output, reasoning })
        );
        assert_eq!(reading.response, Response::Text("All done.".into()));
        assert_eq!(reading.tools.unwrap().commands, command);
        assert!(recorded[name].mentions("hello") && !recorded[name].scrubbed().mentions("hello"));
    }
}

#[test]
fn each_call_counts_once_even_if_it_never_ends() {
    let calls = |name: &str| json!(recorded()[name].read().effort.tool_calls);
    assert_eq!(calls("codex/success"), json!({"command": 1, "file_change": 1}));
    assert_eq!(calls("codex/command_still_running"), json!({"command": 1}));
    assert_eq!(calls("codex/delegation"), json!({"delegation": 2}));
}

#[test]
fn only_the_exact_shell_wrapper_is_removed() {
    for (printed, typed) in [
        (r#"/bin/zsh -lc 'echo '"'it'\"s\"""#, r#"echo 'it'"s""#),
        ("/bin/bash -c ls", "ls"),
        ("/bin/bash -lc \"bash -lc 'ls'\"", "bash -lc 'ls'"),
        ("python3 -c 'print(1)'", "python3 -c 'print(1)'"),
        ("/bin/bash -lc ls extra", "/bin/bash -lc ls extra"),
    ] {
        let tools =
            codex_turn([json!({"type": "command_execution", "command": printed})]).read().tools.unwrap();
        assert_eq!(tools.commands, BTreeMap::from([(ToolUse::command_digest(typed), 1)]), "{printed}");
    }
}

#[test]
fn what_a_task_prints_is_never_a_failure() {
    let noise =
        r#"authentication failed. You've hit your usage limit. {"type":"turn.failed"} unexpected status 401"#;
    let mut output = codex_turn([
        json!({"type": "command_execution", "command": "true", "aggregated_output": noise}),
        json!({"type": "agent_message", "text": noise}),
    ]);
    output.stderr = noise.into();
    assert_eq!(output.read().outcome, Outcome::Answered);
}

#[test]
fn other_provider_errors_are_classified() {
    for (message, expected) in [
        ("You've hit your usage limit. Try again later.", "usage_limit"),
        ("Your workspace is out of credits. Add credits to continue.", "no_credit"),
        (
            "Your access token could not be refreshed because your refresh token was already used.",
            "credentials",
        ),
        ("unexpected status 403 Forbidden: Country not supported", "credentials"),
        ("unexpected status 403 Forbidden: Project does not have access to model `gpt-9`", "unsupported"),
        ("unexpected status 502 Bad Gateway", "capacity"),
        ("Connection failed: error sending request", "connection"),
        ("The 'gpt-9' model is not supported when using Codex with a ChatGPT account.", "unsupported"),
        ("Unsupported value: 'ultra' is not supported with the 'gpt-5.6-luna' model.", "unsupported"),
        ("Invalid prompt: your prompt was flagged as potentially violating our usage policy.", "failed"),
        (
            "stream disconnected before completion: Incomplete response returned, reason: content_filter",
            "failed",
        ),
        ("something new", "failed"),
    ] {
        assert_eq!(class(&codex_failure(message)), expected, "{message}");
    }
}

#[test]
fn a_reset_time_is_read_in_utc_and_from_the_start_of_the_attempt() {
    for (named, expected) in [
        ("Mar 17th, 2030 5:46 PM", Some("2030-03-17T17:46:00Z")),
        ("Apr 1st, 2030 12:05 AM", Some("2030-04-01T00:05:00Z")),
        ("9:15 PM", Some("2030-03-16T21:15:00Z")),
        ("8:00 PM", Some("2030-03-16T20:00:00Z")),
        ("1:00 AM", Some("2030-03-17T01:00:00Z")),
        ("Feb 31st, 2030 1:00 AM", None),
    ] {
        let outcome = codex_failure(&format!("You’ve hit your usage limit. Try again at {named}."));
        assert!(
            matches!(outcome, Outcome::Paused { until, .. } if until == expected.map(time)),
            "{outcome:?}"
        );
    }
}

#[test]
fn text_from_a_cut_stream_is_no_response() {
    let events = [
        json!({"type": "thread.started"}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": "partial"}}),
        json!({"type": "error", "message": "Reconnecting... 1/5"}),
        json!({"type": "turn.completed"}),
    ];
    assert_eq!(Output::new(AgentKind::Codex, lines(events), 0).read().outcome, Outcome::Empty);
}

#[test]
fn standard_error_is_quoted_only_for_a_failed_start() {
    let stderr = b"Error loading config.toml:\nunknown field `x`\n".to_vec();
    let unstarted = Output { stderr: stderr.clone(), ..Output::new(AgentKind::Codex, "", 1) }.read();
    assert!(unstarted.outcome.to_string().ends_with(": Error loading config.toml: unknown field `x`"));
    assert_eq!((unstarted.effort.tool_calls, unstarted.effort.tokens), (None, None));

    let started = Output { stderr, ..recorded()["codex/sigterm"].clone() };
    assert_eq!(started.read().outcome.to_string(), "codex ended with exit code 1 before it finished");
    assert!(!started.scrubbed().mentions("unknown field"));
}

#[test]
fn a_huge_output_is_skipped_and_a_huge_response_is_never_cut() {
    let huge = "x".repeat((8 << 20) + 1);
    let command = json!({"type": "command_execution", "command": "yes", "aggregated_output": huge});
    let long = "é\n".repeat(500_000);
    let reading = codex_turn([command, json!({"type": "agent_message", "text": long})]).read();
    assert!(reading.response == Response::Text(long) && reading.tools.unwrap().calls["command"] == 1);

    let outcome = codex_turn([json!({"type": "agent_message", "text": huge})]).read().outcome;
    assert_eq!(outcome, Outcome::Stopped { boundary: Boundary::Output });
}

#[test]
fn a_delegated_thread_adds_its_own_work_and_not_its_inherited_history() {
    let usage = |ordinal: u64, model: &str| {
        let usage = json!({"input_tokens": 1_000, "output_tokens": 100});
        json!({"ordinal": ordinal, "type": "token_usage_record", "payload": {"model": model, "usage": usage}})
    };
    let command = |ordinal: u64, id: &str| {
        let item = json!({"type": "CommandExecution", "id": id, "command": ["/bin/bash", "-c", "make"]});
        json!({"ordinal": ordinal, "type": "event_msg", "payload": {"type": "item_completed", "item": item}})
    };
    let hook = |id: &str, command: &str| json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": id, "tool_input": {"command": command}});
    let log = lines([
        hook("seen", "make"),
        hook("denied", "touch /usr/x"),
        json!({"ordinal": 0, "type": "session_meta", "payload": {}}),
        usage(1, "gpt-5.6-sol"),
        command(2, "seen"),
        json!({"ordinal": 0, "type": "session_meta", "payload": {"subagent_history_start_ordinal": 4}}),
        json!({"ordinal": 1, "type": "session_meta", "payload": {}}),
        usage(2, "gpt-5.6-sol"),
        command(3, "inherited"),
        usage(4, "gpt-5.6-luna"),
        command(5, "own"),
    ]);
    let reading = recorded()["codex/usage_limit"].clone().with_log(log).read();
    assert_eq!((reading.effort.steps, reading.effort.tokens.unwrap().input), (Some(2), 2_000));
    assert_eq!(reading.effort.cost.unwrap().usd(), Some(0.00832));
    let commands =
        [("make", 2), ("touch /usr/x", 1)].map(|(text, count)| (ToolUse::command_digest(text), count));
    assert_eq!(reading.tools.unwrap().commands, BTreeMap::from(commands));
}
