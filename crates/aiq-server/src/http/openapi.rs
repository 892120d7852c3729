//! An OpenAPI 3.1 description, built from the types of the routes as they are added.

use aiq_evidence::Role;
use aiq_evidence::wire::Refused;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::reply::{BYTES, JSON};

/// A route as its reader knows it.
#[derive(Clone)]
pub struct Route {
    pub method: axum::http::Method,
    pub path: String,
    pub access: Access,
    pub summary: &'static str,
}

/// Whose token a route needs.
#[derive(Clone, Copy)]
pub enum Access {
    Anyone,
    Role(Role),
    /// The one in the link that `aiq serve` prints.
    Launch,
}

impl Access {
    fn scheme(self) -> Option<String> {
        match self {
            Self::Anyone => None,
            Self::Role(role) => Some(role.to_string()),
            Self::Launch => Some("launch".into()),
        }
    }
}

/// Gives the `content` of a request or an answer.
pub type Content = fn(&mut SchemaGenerator) -> Value;

pub fn json_of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    json!({JSON: {"schema": generator.subschema_for::<T>()}})
}

pub fn binary(_: &mut SchemaGenerator) -> Value {
    json!({BYTES: {}})
}

pub fn text(_: &mut SchemaGenerator) -> Value {
    json!({"*/*": {"schema": {"type": "string"}}})
}

pub struct Description {
    generator: SchemaGenerator,
    paths: Value,
}

impl Description {
    pub fn new() -> Self {
        let settings =
            SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
        Self { generator: settings.for_serialize().into_generator(), paths: json!({}) }
    }

    /// The fields of `P` are the parameters: those that the path names, and the query's.
    pub fn add<P: JsonSchema>(&mut self, route: &Route, request: Option<Content>, answer: Content) {
        let inline = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        let fields = inline.into_generator().into_root_schema_for::<P>().to_value();
        let parameter = |(name, schema): (&String, &Value)| {
            let place = if route.path.contains(&format!("{{{name}}}")) { "path" } else { "query" };
            let required = fields["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            json!({"name": name, "in": place, "required": required, "schema": schema})
        };
        let parameters: Vec<_> =
            fields["properties"].as_object().unwrap_or(&Map::new()).iter().map(parameter).collect();
        let mut operation = json!({
            "summary": route.summary,
            "parameters": parameters,
            "responses": {
                "200": {"description": "Done", "content": answer(&mut self.generator)},
                "default": {"description": "Refused", "content": json_of::<Refused>(&mut self.generator)},
            },
        });
        if let Some(scheme) = route.access.scheme() {
            operation["security"] = json!([{scheme: []}]);
        }
        if let Some(request) = request {
            operation["requestBody"] = json!({"required": true, "content": request(&mut self.generator)});
        }
        self.paths[&route.path][route.method.as_str().to_lowercase()] = operation;
    }

    pub fn finish(mut self) -> Value {
        let names =
            Role::ALL.map(Access::Role).into_iter().chain([Access::Launch]).filter_map(Access::scheme);
        let schemes = names.map(|name| (name, json!({"type": "http", "scheme": "bearer"})));
        json!({
            "openapi": "3.1.0",
            "info": {"title": "AIQ gateway", "version": "1"},
            "paths": self.paths,
            "components": {
                "schemas": self.generator.take_definitions(true),
                "securitySchemes": Map::from_iter(schemes),
            },
        })
    }
}
