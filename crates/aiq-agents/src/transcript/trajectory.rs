//! What an agent said and did, in order, for other tools to show. Unlike an [`Event`], it keeps the commands.

use std::fs::File;
use std::io::BufReader;

use aiq_evidence::{AgentKind, Artifacts, AtPath, Transcript};
use miette::Result;
use serde_json::{Value, json};

use super::{Event, lines, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    Said(String),
    Thought(String),
    Called { id: String, tool: String, arguments: Value, output: Option<String> },
}

/// A scrubbed transcript gives each call's type, and neither its arguments nor its output.
pub fn turns(kind: AgentKind, transcript: Transcript, artifacts: &Artifacts) -> Result<Vec<Turn>> {
    let stream = if kind == AgentKind::Command { transcript.log } else { Some(transcript.stdout) };
    let (mut turns, mut is_scrubbed) = (Vec::new(), false);
    let Some(stream) = stream else { return Ok(turns) };
    let file: File = artifacts.open(stream)?;
    let visit = |line: &Value| {
        is_scrubbed |= line["type"] == "aiq.scrubbed";
        match kind {
            _ if is_scrubbed => scrubbed(line, &mut turns),
            AgentKind::Codex => codex(line, &mut turns),
            AgentKind::Claude => claude(line, &mut turns),
            AgentKind::Gemini => gemini(line, &mut turns),
            AgentKind::Command if line["type"] == "tool" => {
                turns.push(call("", &line["name"], without(line, &["type", "name"])))
            }
            AgentKind::Command => {}
        }
        Ok(())
    };
    lines::each(BufReader::new(file), visit).at(artifacts.path(stream))?;
    Ok(turns)
}

fn scrubbed(line: &Value, turns: &mut Vec<Turn>) {
    match serde::Deserialize::deserialize(line) {
        Ok(Event::Message { text }) => turns.push(Turn::Said(text)),
        Ok(Event::Tool { name, .. }) => turns.push(call("", &name.into(), json!({}))),
        _ => {}
    }
}

fn codex(line: &Value, turns: &mut Vec<Turn>) {
    let (item, is_complete) = (&line["item"], line["type"] == "item.completed");
    match text(&item["type"]) {
        "agent_message" if is_complete => turns.push(Turn::Said(text(&item["text"]).into())),
        "reasoning" if is_complete => turns.push(Turn::Thought(text(&item["text"]).into())),
        "" | "error" | "agent_message" | "reasoning" => {}
        _ => {
            let (id, arguments) = (
                text(&item["id"]),
                without(item, &["id", "type", "status", "aggregated_output", "exit_code", "result"]),
            );
            if output_of(turns, id).is_none() {
                turns.push(call(id, &item["type"], arguments));
            }
            let printed = ["aggregated_output", "result", "status"].iter().find_map(|key| item.get(key));
            answer(turns, id, printed.filter(|_| is_complete));
        }
    }
}

fn claude(line: &Value, turns: &mut Vec<Turn>) {
    for block in line["message"]["content"].as_array().into_iter().flatten() {
        match (text(&line["type"]), text(&block["type"])) {
            ("assistant", "text") => turns.push(Turn::Said(text(&block["text"]).into())),
            ("assistant", "thinking") => turns.push(Turn::Thought(text(&block["thinking"]).into())),
            ("assistant", "tool_use") => {
                turns.push(call(text(&block["id"]), &block["name"], without(&block["input"], &[])))
            }
            ("user", "tool_result") => answer(turns, text(&block["tool_use_id"]), block.get("content")),
            _ => {}
        }
    }
}

fn gemini(line: &Value, turns: &mut Vec<Turn>) {
    match (text(&line["type"]), turns.last_mut()) {
        ("message", _) if line["role"] != "assistant" => {}
        ("message", Some(Turn::Said(said))) => said.push_str(text(&line["content"])),
        ("message", _) => turns.push(Turn::Said(text(&line["content"]).into())),
        ("tool_use", _) => {
            turns.push(call(text(&line["tool_id"]), &line["tool_name"], without(&line["parameters"], &[])))
        }
        ("tool_result", _) => {
            answer(turns, text(&line["tool_id"]), line.get("output").or(line.get("status")))
        }
        _ => {}
    }
}

fn call(id: &str, tool: &Value, arguments: Value) -> Turn {
    Turn::Called { id: id.into(), tool: text(tool).into(), arguments, output: None }
}

fn answer(turns: &mut [Turn], id: &str, printed: Option<&Value>) {
    if let Some((output, printed)) = output_of(turns, id).zip(printed) {
        *output = Some(printed.as_str().map_or_else(|| printed.to_string(), Into::into));
    }
}

fn output_of<'a>(turns: &'a mut [Turn], wanted: &str) -> Option<&'a mut Option<String>> {
    turns.iter_mut().rev().find_map(|turn| match turn {
        Turn::Called { id, output, .. } if id == wanted => Some(output),
        _ => None,
    })
}

/// An object's other members. Anything else gives none.
fn without(object: &Value, keys: &[&str]) -> Value {
    let members = object.as_object().into_iter().flatten().filter(|(key, _)| !keys.contains(&key.as_str()));
    Value::Object(members.map(|(key, value)| (key.clone(), value.clone())).collect())
}
