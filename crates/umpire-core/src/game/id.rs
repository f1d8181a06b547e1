//! The names of games.

use std::{borrow::Cow, cmp::Ordering, fmt, str::FromStr};

use bincode::{Decode, Encode, de::Decoder, error::DecodeError};
use schemars::JsonSchema;

use crate::{names::same_name, stored::FIRST_GAMES};

/// The name of a game: 1 to 32 lower-case letters, digits, `-` and `_`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Encode)]
pub struct GameId(Cow<'static, str>);

/// Stands for a [`GameId`] in a schema that is to list the built-in games.
#[derive(serde::Serialize, JsonSchema)]
#[schemars(rename = "GameKind", description = "")]
pub struct GameName(#[schemars(regex(pattern = "^[a-zA-Z0-9_-]{1,32}$"))] pub String);

/// The first release's games come first, as they do in stored configs, and then the others by name.
impl Ord for GameId {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |game: &Self| FIRST_GAMES.iter().take_while(|&&first| first != game.name()).count();
        (place(self), &self.0).cmp(&(place(other), &other.0))
    }
}

impl PartialOrd for GameId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<Context> Decode<Context> for GameId {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        String::decode(decoder)?.parse().map_err(DecodeError::OtherString)
    }
}

bincode::impl_borrow_decode!(GameId);

impl GameId {
    /// The id of a game that is compiled in. The name must be a valid one.
    pub const fn from_static(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    /// The name used in JSON and on the command line.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether the game's inputs, setups and outcomes have the short forms of the first release.
    pub fn is_of_first_release(&self) -> bool {
        FIRST_GAMES.contains(&self.name())
    }
}

impl From<GameId> for Cow<'static, str> {
    fn from(game: GameId) -> Self {
        game.0
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for GameId {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        if let Some(first) = FIRST_GAMES.into_iter().find(|first| same_name(given, first)) {
            return Ok(Self::from_static(first));
        }
        let name = given.trim().to_ascii_lowercase();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        if !is_plain || !(1..=32).contains(&name.len()) {
            return Err(format!(
                "{given:.40} is not a game's name, which has 1 to 32 letters, digits, - and _"
            ));
        }
        Ok(Self(name.into()))
    }
}

crate::text_in_json!(GameId, "game", "pattern": "^[a-zA-Z0-9_-]{1,32}$");
