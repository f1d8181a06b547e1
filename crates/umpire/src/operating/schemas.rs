//! `umpire schemas`: the files in schemas/, made from the types.

use std::{fs, path::Path};

use anyhow::Context;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;
use umpire_core::{Replay, Verdict, api::Receipt};
use umpire_ledger::Record;
use umpire_service::Settings;
use umpire_testing::scenario::Scenario;

use super::own_game_schemas::{widen_definitions, widen_replay};
use crate::replays::fixtures::Fixture;

/// The schema of what Umpire reads.
fn read<T: JsonSchema>() -> Value {
    schemars::schema_for!(T).to_value()
}

/// The schema of what Umpire writes, in which a field that may be null is still always there.
fn written<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    widen_definitions(generator.into_root_schema_for::<T>().to_value())
}

pub(super) fn write(folder: &Path) -> anyhow::Result<()> {
    let mut config = read::<Settings>();
    config["additionalProperties"] = false.into();
    let files = [
        ("replay.schema.json", widen_replay(read::<Replay>())),
        ("fixture.schema.json", widen_replay(read::<Fixture>())),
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
