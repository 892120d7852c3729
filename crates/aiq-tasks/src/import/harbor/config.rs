//! A Harbor task's own `task.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use miette::{Result, bail, ensure, miette};
use serde_json::{Value, json};

use super::dockerfile::expand;
use crate::text;

/// Settings that a sandbox cannot honour, with what each asks for.
const BEYOND: [(&str, &str); 7] = [
    ("/steps", "several steps"),
    ("/environment/gpus", "a GPU"),
    ("/environment/tpu", "a TPU"),
    ("/environment/mcp_servers", "MCP servers"),
    ("/environment/healthcheck", "a running service"),
    ("/environment/skills_dir", "skills for the agent"),
    ("/verifier/collect", "commands in the agent's own container"),
];

pub struct Config(Value);

impl Config {
    /// Refuses a task that needs more than a workspace and a root filesystem.
    pub fn read(task: &Path) -> Result<Self> {
        let text = text::read(&task.join("task.toml"))
            .map_err(|problem| miette!("task.toml: {}", problem.message))?;
        let config = Self(toml::from_str(&text).map_err(|error| {
            let line = text::line_at(&text, error.span().map_or(0, |span| span.start));
            miette!("task.toml:{line}: {}", error.message())
        })?);
        for (pointer, need) in BEYOND {
            let is_unset = |value: &Value| [json!(0), json!("0"), json!(""), json!([])].contains(value);
            ensure!(config.0.pointer(pointer).is_none_or(is_unset), "it needs {need}");
        }
        if let Some(os) = config.text("/environment/os").filter(|os| !os.eq_ignore_ascii_case("linux")) {
            bail!("it needs {os}");
        }
        let is_composed =
            ["yaml", "yml"].iter().any(|it| task.join(format!("environment/docker-compose.{it}")).exists());
        ensure!(!is_composed, "it needs Docker Compose");
        Ok(config)
    }

    pub fn text(&self, pointer: &str) -> Option<&str> {
        self.0.pointer(pointer)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// The variables of `environment`, `verifier` or `solution`. No value is ever taken from this machine.
    pub fn variables(&self, part: &str) -> Result<BTreeMap<String, String>> {
        let variable = |(name, value): (&String, &Value)| {
            let typed =
                value.as_str().ok_or_else(|| miette!("task.toml: the variable {name} must be text"))?;
            let value = if typed.starts_with("${") { expand(typed, |_| None) } else { typed.into() };
            ensure!(
                !(typed.starts_with("${") && value.starts_with('$')),
                "it needs the host's variable {}",
                &value[1..]
            );
            Ok((name.clone(), value))
        };
        self.0[part]["env"].as_object().into_iter().flatten().map(variable).collect()
    }
}
