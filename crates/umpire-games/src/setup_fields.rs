//! A game's setup, as files and requests write it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    GameKind, Setup, SetupError,
    bubble::BubbleSetup,
    rhythm::{Pet, RhythmSetup, Song},
    wind::WindSetup,
};

/// A setup as written, before its game says which fields count.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "a setup, such as {\"song\": \"snack-time\", \"pet\": \"munchlet\"}")]
pub struct SetupFields {
    /// Rhythm: required.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    song: Option<Song>,
    /// Rhythm: required.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pet: Option<Pet>,
    /// Rhythm: for hard songs only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    health_bar: Option<bool>,
    /// Bubble: required in a file. In a start, the ledger fills it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    open_level: Option<u16>,
    /// Wind: required.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "even_if_empty")]
    watch: Option<String>,
}

/// Elsewhere `""` means unset. A watch decides nothing in a replay file, so its name may be empty.
fn even_if_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(serde_json::Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl SetupFields {
    /// The setup of `game`, if the fields make one that the rules allow.
    pub fn for_game(&self, game: GameKind) -> Result<Setup, SetupError> {
        let missing = |field| SetupError::Refused(format!("{game} needs `{field}`"));
        let setup = match game {
            GameKind::Rhythm => Setup::Rhythm(
                RhythmSetup::new(
                    self.song.ok_or_else(|| missing("song"))?,
                    self.pet.ok_or_else(|| missing("pet"))?,
                )
                .with_health_bar(self.health_bar.unwrap_or(false)),
            ),
            GameKind::Bubble => {
                Setup::Bubble(BubbleSetup::new(self.open_level.ok_or_else(|| missing("open_level"))?))
            }
            GameKind::Custom => return Err(SetupError::OtherGame(game.into())),
            GameKind::Wind => match WindSetup::new(self.watch.as_deref().ok_or_else(|| missing("watch"))?) {
                // Measured in lower case, which can be longer, so that what is stored can be read again.
                setup if setup.watch.len() > 64 => {
                    return Err(SetupError::Refused("a watch's name has at most 64 bytes".to_owned()));
                }
                setup => Setup::Wind(setup),
            },
        };
        setup.check()?;
        Ok(setup)
    }

    /// The setup that a start asks for. Bubble's `open_level` is the ledger's to say, so any given is ignored.
    pub fn for_start(&self, game: GameKind) -> Result<Setup, SetupError> {
        Self { open_level: Some(1), ..self.clone() }.for_game(game)
    }
}

impl From<&Setup> for SetupFields {
    fn from(setup: &Setup) -> Self {
        let mut fields = Self::default();
        match setup {
            Setup::Rhythm(setup) => {
                fields.song = Some(setup.song);
                fields.pet = Some(setup.pet);
                fields.health_bar = setup.health_bar.then_some(true);
            }
            Setup::Bubble(setup) => fields.open_level = Some(setup.open_level),
            Setup::Wind(setup) => fields.watch = Some(setup.watch.clone()),
            Setup::Custom(_) => {}
        }
        fields
    }
}
