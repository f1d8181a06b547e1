//! A setup in JSON beside its game's name, as the fields `game` and `setup`. Use it with `#[serde(flatten, with)]`.
//!
//! A custom game's setup may have the very fields of a built-in one's, so only the name tells them apart.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::{Map, Value};

use crate::{GameId, GameKind, Setup, custom::CustomSetup};

/// The schema of what [`serialize`] writes.
#[derive(JsonSchema)]
pub struct Schema {
    pub game: GameKind,
    pub setup: Setup,
}

#[derive(Serialize, Deserialize)]
struct Named<S> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    game: Option<GameId>,
    setup: S,
}

pub fn serialize<S: Serializer>(setup: &Setup, serializer: S) -> Result<S::Ok, S::Error> {
    Named { game: Some(setup.game_id()), setup }.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Setup, D::Error> {
    let Named { game, setup } = Named::<Map<String, Value>>::deserialize(deserializer)?;
    match game.filter(|game| game.kind().is_none()) {
        Some(game) => CustomSetup::new(game, setup).map(Setup::Custom).map_err(Error::custom),
        None => Setup::deserialize(setup).map_err(Error::custom),
    }
}

/// The same, for a place whose released JSON has no `game`. Only a custom game's setup gets one.
pub mod if_custom {
    use schemars::JsonSchema;
    use serde::{Serialize, Serializer};

    pub use super::deserialize;
    use crate::Setup;

    /// The schema of what [`serialize`] writes.
    #[derive(JsonSchema)]
    pub struct Schema {
        pub setup: Setup,
    }

    pub fn serialize<S: Serializer>(setup: &Setup, serializer: S) -> Result<S::Ok, S::Error> {
        let game = Some(setup.game_id()).filter(|game| game.kind().is_none());
        super::Named { game, setup }.serialize(serializer)
    }
}
