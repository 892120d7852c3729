//! Codex's own record: one rollout for each thread, one after another.

use serde::Deserialize;
use serde_json::Value;

use super::stream::{tokens, unwrapped};
use crate::transcript::{DELEGATION, Event, FILE_CHANGE, MCP, PLAN, Translator, WEB_SEARCH, text};

#[derive(Default)]
pub struct Rollouts {
    /// A delegated thread begins with a copy of its parent's history. Its own lines begin here.
    own_from: u64,
}

impl Translator for Rollouts {
    fn translate(&mut self, line: &Value, events: &mut Vec<Event>) {
        let payload = &line["payload"];
        match (text(&line["type"]), line["ordinal"].as_u64()) {
            ("session_meta", Some(0)) => {
                self.own_from = payload["subagent_history_start_ordinal"].as_u64().unwrap_or(0);
                events.push(Event::Started);
            }
            (_, Some(ordinal)) if ordinal < self.own_from => {}
            ("token_usage_record", _) => {
                let model = payload["model"].as_str().map(str::to_owned);
                events.extend(tokens(&payload["usage"]).map(|tokens| Event::Request { model, tokens }));
            }
            ("event_msg", _) if payload["type"] == "item_completed" => events.extend(tool(&payload["item"])),
            _ => {}
        }
    }
}

fn tool(item: &Value) -> Option<Event> {
    Some(match text(&item["type"]) {
        "CommandExecution" => {
            let argv = Vec::<String>::deserialize(&item["command"]).unwrap_or_default();
            Event::command(unwrapped(&argv).unwrap_or(&argv.join(" ")))
        }
        "FileChange" => Event::tool(FILE_CHANGE),
        "WebSearch" => Event::tool(WEB_SEARCH),
        "McpToolCall" => Event::tool(MCP),
        "Plan" => Event::tool(PLAN),
        "CollabAgentToolCall" => Event::tool(DELEGATION),
        "SubAgentActivity" if item["kind"] != "completed" => Event::tool(DELEGATION),
        _ => return None,
    })
}
