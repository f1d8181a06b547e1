//! The JSON Schemas of the built-in games' setups, inputs and outcomes, which generated clients get their types from.
//!
//! The service reads and writes these as named values, so the types here only describe them.

#![expect(dead_code, reason = "only the types' schemas are used")]

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};
use umpire_core::Instant;

use crate::{
    BUILT_IN,
    bubble::{BubbleOutcome, BubbleSetup},
    rhythm::{Pet, RhythmOutcome, RhythmSetup, Song},
    wind::{Buff, WindOutcome, WindSetup},
};

/// Narrows the definitions of any game's name, setup, input and outcome to those of the built-in games. Returns the
/// definitions that it replaced.
pub fn describe_built_in(generator: &mut SchemaGenerator) -> BTreeMap<&'static str, Value> {
    type Describe = fn(&mut SchemaGenerator) -> Schema;
    let narrower: [(&str, Describe); 5] = [
        ("GameKind", |_| json_schema!({"type": "string", "enum": names()})),
        ("Setup", Setup::json_schema),
        ("SetupFields", SetupFields::json_schema),
        ("Input", Input::json_schema),
        ("Outcome", Outcome::json_schema),
    ];
    let mut replaced = BTreeMap::new();
    for (name, describe) in narrower {
        if generator.definitions().contains_key(name) {
            let schema = describe(generator).to_value();
            replaced
                .extend(generator.definitions_mut().insert(name.to_owned(), schema).map(|any| (name, any)));
        }
    }
    replaced
}

/// The names of the built-in games.
pub fn names() -> Value {
    json!(Vec::from_iter(BUILT_IN.iter().map(|(game, _)| game)))
}

/// What is chosen before a game starts.
#[derive(JsonSchema)]
#[serde(untagged)]
enum Setup {
    Rhythm(RhythmSetup),
    Bubble(BubbleSetup),
    Wind(WindSetup),
}

/// A setup as written, before its game says which fields count.
#[derive(JsonSchema)]
struct SetupFields {
    /// Rhythm: required.
    song: Option<Song>,
    /// Rhythm: required.
    pet: Option<Pet>,
    /// Rhythm: for hard songs only.
    health_bar: Option<bool>,
    /// Bubble: required in a file. In a start, the ledger fills it in.
    open_level: Option<u16>,
    /// Wind: required.
    watch: Option<String>,
}

/// How a game ended.
#[derive(JsonSchema)]
#[serde(untagged)]
enum Outcome {
    Rhythm(RhythmOutcome),
    Bubble(BubbleOutcome),
    Wind(WindOutcome),
}

#[derive(JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Press,
    Release,
    Quit,
    Start,
    Shoot,
    Swap,
    Steady,
    Push,
}

/// One line of an input log.
#[derive(JsonSchema)]
struct Input {
    /// Whole milliseconds of game time.
    #[schemars(range(max = u32::MAX))]
    at: u32,
    #[serde(rename = "do")]
    verb: Verb,
    /// For `press` and `release`: 0 to 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<i32>,
    /// For `start`.
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<i32>,
    /// For `shoot`, in tenths of a degree: -800 is leftmost, 0 is vertical and 800 is rightmost.
    #[serde(skip_serializing_if = "Option::is_none")]
    angle: Option<i32>,
}

/// A game's fields are left out if it is off, and the player has nothing of it.
#[derive(JsonSchema)]
#[schemars(description = "")]
pub struct PlayerFields {
    /// Rhythm: how many of each food.
    #[serde(default, skip_serializing_if = "is_left_out")]
    food: BTreeMap<String, i64>,
    /// Rhythm.
    #[serde(default, skip_serializing_if = "is_left_out")]
    pets: Vec<Pet>,
    /// Rhythm.
    #[serde(default, skip_serializing_if = "is_left_out")]
    songs: Vec<Song>,
    /// Bubble: the highest level that may be started.
    #[serde(default, skip_serializing_if = "is_left_out")]
    open_level: u16,
    /// Bubble: the best stars of each cleared level.
    #[serde(default, skip_serializing_if = "is_left_out")]
    stars: BTreeMap<u16, u8>,
    /// Rhythm and Bubble: whether the next start is free.
    #[serde(default, skip_serializing_if = "is_left_out")]
    free_play: bool,
    /// Rhythm and Bubble.
    #[serde(default, skip_serializing_if = "is_left_out")]
    completions: u64,
    /// Wind.
    #[serde(default, skip_serializing_if = "is_left_out")]
    watches: Vec<String>,
    /// Wind.
    buff: Option<Buff>,
    /// Wind: null when a session may start now.
    wind_ready_at: Option<Instant>,
}

/// It keeps a field's default out of the schema, where it would be taken for the value of a field that is left out.
fn is_left_out<T>(_: &T) -> bool {
    true
}
