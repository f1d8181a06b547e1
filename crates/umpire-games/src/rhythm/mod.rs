//! Rhythm Tap: hit falling notes in four lanes, in time with a seeded song.

mod bot;
mod chart;
mod drawing;
mod economy;
mod engine;
mod judgement;
mod measures;
mod pets;
mod ruleset;
mod score;
mod songs;
mod steps;
mod wording;

pub use bot::{from_timing, with_noise};
pub use chart::{Note, NoteKind, chart};
pub use economy::{Rarity, TierReward};
pub use engine::Rhythm;
pub use judgement::{Judgement, NoteState, RhythmEffect, Tap};
pub use pets::Pet;
pub(crate) use ruleset::rulesets;
pub use ruleset::{MANIFEST, PRESS, QUIT, RELEASE, press, quit, release};
use schemars::JsonSchema;
pub use score::{Rating, RhythmEnd, RhythmOutcome, Tally, Tier};
use serde::{Deserialize, Serialize};
pub use songs::Song;
use umpire_core::{GameId, Setup};

use umpire_core::SetupError;

/// The game's name.
pub const ID: GameId = GameId::from_static("rhythm");

/// Rhythm Tap's economy, wording, bot and measures.
pub(crate) struct Game;

/// The number of lanes.
pub const LANES: usize = 4;

/// What is chosen before a song.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RhythmSetup {
    pub song: Song,
    pub pet: Pet,
    /// Whether misses can fail the song. For hard songs only.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub health_bar: bool,
}

impl From<RhythmSetup> for Setup {
    fn from(setup: RhythmSetup) -> Self {
        Self::of(ID, &setup)
    }
}

impl RhythmSetup {
    /// A setup without the health bar.
    pub const fn new(song: Song, pet: Pet) -> Self {
        Self { song, pet, health_bar: false }
    }

    /// The same setup, with or without the health bar.
    #[must_use]
    pub const fn with_health_bar(self, health_bar: bool) -> Self {
        Self { health_bar, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), SetupError> {
        if self.health_bar && !self.song.is_hard() {
            return Err(SetupError(format!(
                "the health bar is only for hard songs, and {} is not one",
                self.song
            )));
        }
        Ok(())
    }
}
