//! What `codex debug models` prints. Codex itself sends any effort, and nothing in its output says which one ran.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Catalog {
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    slug: String,
    #[serde(default)]
    visibility: String,
    #[serde(default)]
    supported_reasoning_levels: Vec<Level>,
}

#[derive(Deserialize)]
struct Level {
    effort: String,
}

impl Catalog {
    pub fn refusal(&self, model: &str, effort: Option<&str>) -> Option<String> {
        let Some(found) = self.models.iter().find(|listed| listed.slug == model) else {
            let shown = self.models.iter().filter(|listed| listed.visibility != "hide");
            let names: Vec<_> = shown.map(|listed| listed.slug.as_str()).collect();
            return Some(format!(
                "Codex's catalog has no model {model:?}; it has {}. For another provider's model, set `preflight = false`",
                names.join(", ")
            ));
        };
        let efforts: Vec<_> =
            found.supported_reasoning_levels.iter().map(|level| level.effort.as_str()).collect();
        let effort = effort.filter(|effort| !efforts.contains(effort))?;
        Some(format!("{model} has no effort {effort:?}; it has {}", efforts.join(", ")))
    }
}
