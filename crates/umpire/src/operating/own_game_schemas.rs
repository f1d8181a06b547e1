//! Widens the schemas, which are made from the built-in games' types, to take a studio's own games too.

use serde_json::{Value, json};
use umpire_games::{GameId, GameKind};

fn game() -> Value {
    let mut schema = schemars::schema_for!(GameId).to_value();
    schema.as_object_mut().map(|fields| fields.shift_remove("$schema"));
    schema
}

fn setup() -> Value {
    json!({"description": "Whatever a studio's own game takes.", "type": "object"})
}

fn input() -> Value {
    json!({
        "description": "An input of a studio's own game. Any other fields are its arguments.",
        "type": "object",
        "properties": {"at": {"type": "integer", "minimum": 0, "maximum": u32::MAX}, "do": {"type": "string"}},
        "required": ["at", "do"],
        "additionalProperties": {"type": "integer"},
    })
}

fn outcome() -> Value {
    json!({
        "description": "The facts of a studio's own game.",
        "type": "object",
        "properties": {"score": {"type": "integer", "minimum": 0}},
        "required": ["score"],
        "additionalProperties": {"type": ["integer", "boolean"]},
    })
}

/// For a replay file or a fixture. A file that names a built-in game is checked as strictly as ever.
pub(super) fn widen_replay(mut schema: Value) -> Value {
    let built_in = schema["properties"].clone();
    schema["properties"]["game"] = game();
    schema["properties"]["setup"] = setup();
    schema["properties"]["inputs"]["items"] = json!({"type": "object"});
    schema["if"] = json!({"properties": {"game": {"enum": GameKind::NAMES}}});
    schema["then"] = json!({"properties": {"game": built_in["game"], "setup": built_in["setup"], "inputs": built_in["inputs"]}});
    schema["else"] = json!({"properties": {"inputs": {"items": input()}}});
    schema
}

/// For what Umpire writes.
pub(super) fn widen_definitions(mut schema: Value) -> Value {
    for (name, own) in [("GameKind", game()), ("Setup", setup()), ("Input", input()), ("Outcome", outcome())]
    {
        if let Some(built_in) = schema["$defs"].get_mut(name) {
            *built_in = json!({"anyOf": [built_in, own]});
        }
    }
    schema
}
