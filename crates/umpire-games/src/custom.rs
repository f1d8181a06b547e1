//! The setup, inputs and outcome of a game that has no types of its own.
//!
//! Each carries its own names, so that it can be stored, exported and read back without the game's rules.

#![expect(clippy::disallowed_types, reason = "serde's `flatten` names floats, and no field here takes one")]

use std::{collections::BTreeMap, fmt};

use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{GameId, SetupError, names::same_name};

/// A setup goes into the ticket, whose text has at most 1,024 characters.
const MOST_SETUP_BYTES: usize = 400;

/// What is chosen before the game: any small JSON object.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct CustomSetup {
    pub(crate) game: GameId,
    /// With its keys in order, so that equal setups are equal text.
    pub(crate) json: String,
}

impl CustomSetup {
    /// A game's setup, if it is small enough.
    pub fn new(game: GameId, fields: Map<String, Value>) -> Result<Self, SetupError> {
        let mut fields = Value::Object(fields);
        fields.sort_all_objects();
        let json = fields.to_string();
        if json.len() > MOST_SETUP_BYTES {
            return Err(SetupError::Refused(format!("it has over {MOST_SETUP_BYTES} bytes of JSON")));
        }
        Ok(Self { game, json })
    }

    /// The game that this sets up.
    pub fn game(&self) -> &GameId {
        &self.game
    }

    /// What was chosen, as JSON.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// What was chosen.
    pub fn fields(&self) -> Map<String, Value> {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

impl Serialize for CustomSetup {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields().serialize(serializer)
    }
}

/// One line of an input log: `{"at": 1203, "do": "slide", "direction": 2}`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CustomInput {
    /// Whole milliseconds of game time.
    pub at: u32,
    #[serde(rename = "do")]
    pub verb: String,
    #[serde(flatten)]
    pub arguments: BTreeMap<String, i64>,
}

/// An outcome as named values. None is text or a list, so it can't be taken for a built-in game's outcome.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Encode, Decode)]
pub struct Facts {
    pub score: u32,
    #[serde(flatten)]
    pub others: BTreeMap<String, Fact>,
}

/// One value of an outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Encode, Decode)]
#[serde(untagged)]
pub enum Fact {
    Number(i64),
    Flag(bool),
}

impl Facts {
    /// A score, and the facts beside it.
    pub fn new<const COUNT: usize>(score: u32, others: [(&str, Fact); COUNT]) -> Self {
        Self { score, others: by_name(others) }
    }

    /// A fact as a number, in which true counts as 1. Its name may be in any style, as a config's keys are.
    pub fn get(&self, name: &str) -> Option<i64> {
        if name == "score" {
            return Some(self.score.into());
        }
        let restyled = || self.others.iter().find(|(other, _)| same_name(name, other)).map(|(_, fact)| fact);
        self.others.get(name).or_else(restyled).map(|fact| match *fact {
            Fact::Number(number) => number,
            Fact::Flag(flag) => flag.into(),
        })
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Flag(flag) => flag.fmt(formatter),
        }
    }
}

/// Gathers named values. `collect` would sort them first, and each sort adds kilobytes to the WebAssembly.
pub fn by_name<'a, T>(values: impl IntoIterator<Item = (&'a str, T)>) -> BTreeMap<String, T> {
    let mut map = BTreeMap::new();
    map.extend(values.into_iter().map(|(name, value)| (name.to_owned(), value)));
    map
}
