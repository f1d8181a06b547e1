//! What is chosen before a game starts.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::GameId;

/// A setup goes into the ticket, whose text has at most 1,024 characters.
const MOST_BYTES: usize = 400;

/// A game, and what was chosen for it.
#[derive(Debug, Clone, PartialEq, Eq, JsonSchema)]
#[schemars(with = "Map<String, Value>", description = "What is chosen before a game starts.")]
pub struct Setup {
    game: GameId,
    /// A small object. Equal setups are equal text.
    json: Arc<str>,
}

/// A setup as written, before its game says which fields count.
#[derive(Serialize, JsonSchema)]
pub struct SetupFields(pub Map<String, Value>);

/// Why a setup can't be played, in words.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub String);

impl Setup {
    /// A setup with any fields, if it is small enough. Their order doesn't count.
    pub fn from_fields(game: GameId, fields: Map<String, Value>) -> Result<Self, SetupError> {
        let mut fields = Value::Object(fields);
        fields.sort_all_objects();
        let setup = Self::of(game, &fields);
        if setup.json.len() > MOST_BYTES {
            return Err(SetupError(format!("it has over {MOST_BYTES} bytes of JSON")));
        }
        Ok(setup)
    }

    /// A setup from a type of the game's own.
    pub fn of(game: GameId, fields: &impl Serialize) -> Self {
        Self::from_json(game, &serde_json::to_string(fields).expect("a setup is plain data"))
    }

    pub(crate) fn from_json(game: GameId, json: &str) -> Self {
        Self { game, json: json.into() }
    }

    /// The game that this sets up.
    pub fn game(&self) -> &GameId {
        &self.game
    }

    /// What was chosen, as JSON.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// What was chosen, as a type of the game's own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, SetupError> {
        serde_json::from_str(&self.json).map_err(|error| SetupError(error.to_string()))
    }

    /// The setup without any text that a player could have chosen freely. The first games' setups have none.
    #[must_use]
    pub fn without_free_text(&self) -> Self {
        if self.game.is_of_first_release() { self.clone() } else { Self::from_json(self.game.clone(), "{}") }
    }
}

impl Serialize for Setup {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.parse::<Value>().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

/// A setup in JSON beside its game's name, as the fields `game` and `setup`. Use it with `#[serde(flatten, with)]`.
pub mod named_setup {
    use schemars::JsonSchema;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::{Map, Value};

    use crate::{GameId, GameName, Setup};

    /// The schema of what [`serialize`] writes.
    #[derive(JsonSchema)]
    pub struct Schema {
        pub game: GameName,
        pub setup: Setup,
    }

    #[derive(Serialize, Deserialize)]
    struct Named<S> {
        game: GameId,
        setup: S,
    }

    pub fn serialize<S: Serializer>(setup: &Setup, serializer: S) -> Result<S::Ok, S::Error> {
        Named { game: setup.game().clone(), setup }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Setup, D::Error> {
        let Named { game, setup } = Named::<Map<String, Value>>::deserialize(deserializer)?;
        Ok(Setup::of(game, &setup))
    }
}
