//! A configuration's own agent settings, which lie between AIQ's defaults and the settings that AIQ must own.

use std::fs;
use std::path::Path;

use aiq_evidence::{AgentKind, AtPath, Digest};
use miette::{Result, bail, miette};
use serde_json::Value;

use crate::{Launch, claude, codex, environment, gemini};

/// A file of the user's, read once, so that every cell gets the bytes that the plan binds.
pub struct Bound<T> {
    pub digest: Digest,
    pub content: T,
}

pub fn text(path: &Path) -> Result<Bound<String>> {
    let bytes = fs::read(path).at(path)?;
    Ok(Bound { digest: Digest::of(&bytes), content: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
}

pub fn load(kind: AgentKind, path: &Path) -> Result<Bound<Value>> {
    let Bound { digest, content: text } = text(path)?;
    let file = path.display();
    let (content, owned): (Value, &[&str]) = if kind == AgentKind::Codex {
        let located = |error: toml::de::Error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
            miette!("{file}:{line}: {}; Codex's settings are TOML", error.message().trim())
        };
        (toml::from_str(&text).map_err(located)?, codex::OWNED_SETTINGS)
    } else {
        let located = |error: serde_json::Error| {
            miette!("{file}:{}: {error}; {kind}'s settings are JSON", error.line())
        };
        let owned = if kind == AgentKind::Claude { claude::OWNED_SETTINGS } else { gemini::OWNED_SETTINGS };
        (serde_json::from_str(&text).map_err(located)?, owned)
    };
    if !content.is_object() {
        bail!("{file}: the settings must be one JSON object");
    }
    let present = |key: &&str| key.split('.').try_fold(&content, |value, part| value.get(part)).is_some();
    let clashes: Vec<_> = owned.iter().copied().filter(present).collect();
    if !clashes.is_empty() {
        bail!("{file}: remove `{}`; aiq.toml and the sandbox decide that", clashes.join("`, `"));
    }
    Ok(Bound { digest, content })
}

/// Lays `top` over `base`, table by table.
pub fn merge(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            top.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, top) => *base = top,
    }
}

/// Marks the credentials in settings, such as an MCP server's token.
pub fn screen(launch: &mut Launch, settings: &Value) {
    for (key, value) in settings.as_object().into_iter().flatten() {
        match value {
            Value::String(text) => environment::screen(launch, key, text),
            _ => screen(launch, value),
        }
    }
}
