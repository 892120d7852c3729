use aiq_evidence::{AgentKind, ConfigId};
use serde::Deserialize;

use crate::Spec;

#[derive(Deserialize)]
struct Matrix {
    qualification: Vec<ConfigId>,
    family: Vec<Family>,
}

#[derive(Deserialize)]
struct Family {
    name: String,
    agent: AgentKind,
    model: String,
    efforts: Vec<String>,
}

/// The default configurations.
pub fn core_matrix() -> Vec<Spec> {
    let mut specs = Vec::new();
    for Family { name, agent, model, efforts } in matrix().family {
        specs.extend(efforts.iter().map(|effort| Spec {
            model: Some(model.clone()),
            effort: Some(effort.clone()),
            ..Spec::new(ConfigId::new(format!("{name}-{effort}")), agent, ".")
        }));
    }
    specs
}

/// Those of them that a qualification takes.
pub fn core_qualification() -> Vec<ConfigId> {
    matrix().qualification
}

fn matrix() -> Matrix {
    toml::from_str(include_str!("../data/matrix.toml")).expect("a test loads the matrix")
}
