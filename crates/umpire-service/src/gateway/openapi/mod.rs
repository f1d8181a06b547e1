//! The OpenAPI document, made from the list of routes and the types that they name.

mod portable;

use std::collections::BTreeMap;

use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};
use umpire_api::{Content, METRICS_MEDIA_TYPE, Problem, routes::Route};
use umpire_core::{COMPACT_MEDIA_TYPE, Code, LAST_INSTANT};

use super::{
    access::Access,
    reply::{JSON, PROBLEM_JSON, status_of},
    routes::{self, Served},
};
use crate::config::Roles;

/// The OpenAPI 3.1 document of the HTTP routes.
pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut generator = settings.into_generator();
    let mut paths = Map::new();
    for served in routes::all() {
        paths.insert(
            served.route.path.to_owned(),
            json!({served.method().as_str().to_lowercase(): operation(&served, &mut generator)}),
        );
    }
    let problem = json!({PROBLEM_JSON: {"schema": generator.subschema_for::<Problem>()}});
    let responses: Map<String, Value> = refusals()
        .into_iter()
        .map(|(status, codes)| {
            (format!("Refused{status}"), json!({"description": codes.join(", "), "content": problem}))
        })
        .collect();
    umpire_games::schemas::describe_built_in(&mut generator);
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Umpire",
            "version": "1",
            "description": "Replay verification and a reward ledger. Instants are Unix milliseconds.",
            "license": {"name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0"},
        },
        "paths": paths,
        "components": {
            "schemas": generator.take_definitions(true),
            "responses": responses,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}},
        },
    });
    portable::rewrite(&mut document);
    document
}

/// The codes that each status can carry.
fn refusals() -> BTreeMap<u16, Vec<&'static str>> {
    let mut by_status = BTreeMap::<_, Vec<_>>::new();
    for &code in Code::ALL.iter().filter(|&&code| code != Code::MethodNotAllowed) {
        by_status.entry(status_of(code).as_u16()).or_default().push(code.name());
    }
    by_status
}

fn content_of(content: Content, generator: &mut SchemaGenerator) -> Value {
    match content {
        Content::Json(describe) => json!({JSON: {"schema": describe(generator)}}),
        Content::Bytes => json!({COMPACT_MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}),
        Content::Metrics => json!({METRICS_MEDIA_TYPE: {"schema": {"type": "string"}}}),
    }
}

fn operation(Served { route, access, .. }: &Served, generator: &mut SchemaGenerator) -> Value {
    let content = content_of(route.gives, generator);
    let mut operation = json!({
        "operationId": route.name,
        "summary": route.summary,
        "responses": {"200": {"description": "Done", "content": content}},
    });
    for status in refusals().into_keys().filter(|&status| *access != Access::Open || status == 503) {
        operation["responses"][status.to_string()] =
            json!({"$ref": format!("#/components/responses/Refused{status}")});
    }
    if *access != Access::Open {
        let roles = access.role_names(&Roles::default());
        let right = match access {
            Access::Needs(right) => format!(", or whichever the config gives the right `{right}`"),
            _ => String::new(),
        };
        operation["description"] = format!("Roles: {}{right}.", roles.join(", ")).into();
        operation["security"] = json!([{"token": []}]);
        operation["parameters"] = parameters(route, generator).into();
    }
    if let Some(takes) = route.takes {
        operation["requestBody"] = json!({"required": true, "content": content_of(takes, generator)});
    }
    if route.name == "submit" {
        operation["requestBody"]["content"][COMPACT_MEDIA_TYPE] =
            content_of(Content::Bytes, generator)[COMPACT_MEDIA_TYPE].take();
        // Generated clients read every success as one type, so the two share a schema.
        operation["responses"]["200"]["description"] = "The receipt".into();
        operation["responses"]["202"] = json!({
            "description": "Safely queued, and not yet settled. Only `session` and `status` are given",
            "content": content,
        });
    }
    if matches!(route.name, "grant" | "spend") {
        let flag = |description| json!({"description": description, "schema": {"type": "boolean"}});
        operation["responses"]["200"]["headers"] = json!({
            "Umpire-Repeat": flag("True if this request_id was carried out before. Otherwise absent."),
            "Umpire-Reversed": flag("True if it has been reversed since. Otherwise absent."),
        });
    }
    operation
}

fn parameters(route: &Route, generator: &mut SchemaGenerator) -> Vec<Value> {
    let names = route.path.split(['{', '}']).skip(1).step_by(2);
    let mut parameters: Vec<_> = names
        .zip(route.ids)
        .map(|(name, describe)| json!({"name": name, "in": "path", "required": true, "schema": describe(generator)}))
        .collect();
    let query = route.query.map_or(Value::Null, |describe| describe(generator).to_value());
    for (name, schema) in query["properties"].as_object().into_iter().flatten() {
        parameters.push(json!({"name": name, "in": "query", "schema": never_null(schema.clone())}));
    }
    parameters.push(json!({
        "name": "Umpire-Now",
        "in": "header",
        "description": "In a sandbox only: the time of this request.",
        "schema": {"type": "integer", "format": "int64", "minimum": 0, "maximum": LAST_INSTANT},
    }));
    parameters
}

/// A query says "none" by leaving the parameter out.
fn never_null(mut schema: Value) -> Value {
    if let Some(value) = schema.get("anyOf").map(|choices| choices[0]["$ref"].clone()) {
        schema["$ref"] = value;
        schema.as_object_mut().map(|fields| fields.shift_remove("anyOf"));
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        schema["type"] = types[0].clone();
    }
    schema
}
