//! `umpire schemas`: the files in schemas/, made from the types.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::Context;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};
use umpire_core::{Replay, Verdict};
use umpire_economy::Receipt;
use umpire_games::schemas;
use umpire_ledger::Record;
use umpire_service::Settings;
use umpire_testing::scenario::Scenario;

use crate::replays::fixtures::Fixture;

/// The schema of `T` with the built-in games' setups, inputs and outcomes, and the definitions for any other game's.
fn describe<T: JsonSchema>(settings: SchemaSettings) -> (Value, BTreeMap<&'static str, Value>) {
    let mut generator = settings.into_generator();
    T::json_schema(&mut generator);
    let of_any_game = schemas::describe_built_in(&mut generator);
    (generator.into_root_schema_for::<T>().to_value(), of_any_game)
}

/// The schema of what Umpire reads.
fn read<T: JsonSchema>() -> Value {
    schemars::schema_for!(T).to_value()
}

/// For a replay file or a fixture. Only a file that names a built-in game is held to those games' setups and inputs.
fn replay<T: JsonSchema>() -> Value {
    let (mut schema, of_any_game) = describe::<T>(SchemaSettings::draft2020_12());
    let built_in = schema["properties"].clone();
    schema["properties"]["game"] = of_any_game["GameKind"].clone();
    schema["properties"]["setup"] = of_any_game["SetupFields"].clone();
    schema["properties"]["inputs"]["items"] = json!({"type": "object"});
    schema["if"] = json!({"properties": {"game": {"enum": schemas::names()}}});
    schema["then"] = json!({"properties": {"game": built_in["game"], "setup": built_in["setup"], "inputs": built_in["inputs"]}});
    schema["else"] = json!({"properties": {"inputs": {"items": of_any_game["Input"]}}});
    schema
}

/// The schema of what Umpire writes, in which a field that may be null is still always there.
fn written<T: JsonSchema>() -> Value {
    let (mut schema, of_any_game) = describe::<T>(SchemaSettings::draft2020_12().for_serialize());
    for (name, any) in of_any_game {
        let built_in = &mut schema["$defs"][name];
        *built_in = json!({"anyOf": [built_in, any]});
    }
    schema
}

pub(super) fn write(folder: &Path) -> anyhow::Result<()> {
    let mut config = read::<Settings>();
    config["additionalProperties"] = false.into();
    let files = [
        ("replay.schema.json", replay::<Replay>()),
        ("fixture.schema.json", replay::<Fixture>()),
        ("scenario.schema.json", read::<Scenario>()),
        ("config.schema.json", config),
        ("verdict.schema.json", written::<Verdict>()),
        ("receipt.schema.json", written::<Receipt>()),
        ("event.schema.json", written::<Record>()),
        ("openapi.json", umpire_service::openapi()),
    ];
    fs::create_dir_all(folder).with_context(|| format!("can't create {}", folder.display()))?;
    for (name, schema) in files {
        let path = folder.join(name);
        fs::write(&path, serde_json::to_string_pretty(&schema)? + "\n")
            .with_context(|| format!("can't write {}", path.display()))?;
    }
    Ok(())
}
