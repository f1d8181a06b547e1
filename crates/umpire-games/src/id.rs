//! The names of games.

use std::{borrow::Cow, cmp::Ordering, fmt, str::FromStr};

use bincode::{Decode, Encode, de::Decoder, error::DecodeError};

use crate::{UnknownName, names::same_name};

/// Which of the games that have types of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[non_exhaustive]
pub enum GameKind {
    Rhythm,
    Bubble,
    Wind,
    /// Any other game. Its [`GameId`] says which.
    #[doc(hidden)]
    Custom,
}

impl GameKind {
    /// Every value, in order.
    pub const ALL: &'static [Self] = &[Self::Rhythm, Self::Bubble, Self::Wind];
    /// The names of [`Self::ALL`].
    pub const NAMES: &'static [&'static str] = &["rhythm", "bubble", "wind"];

    /// The name used in JSON and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Custom => "custom",
            Self::Rhythm | Self::Bubble | Self::Wind => Self::NAMES[self as usize],
        }
    }
}

impl fmt::Display for GameKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for GameKind {
    type Err = UnknownName;

    fn from_str(given: &str) -> Result<Self, UnknownName> {
        let found = Self::ALL.iter().find(|kind| same_name(given, kind.name()));
        found.copied().ok_or_else(|| UnknownName::new("game", given, Self::NAMES))
    }
}

crate::text_in_json!(GameKind, "game", "enum": GameKind::NAMES);

/// The name of any game: 1 to 32 lower-case letters, digits, `-` and `_`.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Eq, Hash, Encode)]
pub struct GameId(Cow<'static, str>);

/// The first release's games come first, in its order, and then the others by name.
impl Ord for GameId {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |game: &Self| game.kind().unwrap_or(GameKind::Custom);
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
    /// The name used in JSON and on the command line.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// The game as a [`GameKind`], if it has types of its own.
    pub fn kind(&self) -> Option<GameKind> {
        GameKind::ALL.iter().copied().find(|kind| kind.name() == self.name())
    }
}

impl From<GameKind> for GameId {
    fn from(kind: GameKind) -> Self {
        Self(kind.name().into())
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
        if let Ok(kind) = given.parse::<GameKind>() {
            return Ok(kind.into());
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
