//! Rhythm Tap: hit falling notes in four lanes, in time with a seeded song.

mod chart;
mod engine;
mod judgement;
mod pets;
pub(crate) mod ruleset;
mod score;
mod songs;

use bincode::{Decode, Encode};
pub use chart::{Note, NoteKind, chart};
pub use engine::Rhythm;
pub use judgement::{Judgement, NoteState, RhythmEffect, Tap};
pub use pets::Pet;
use schemars::JsonSchema;
pub use score::{Rating, RhythmEnd, RhythmOutcome, Tally, Tier};
use serde::{Deserialize, Serialize};
pub use songs::Song;

use crate::SetupError;

/// The number of lanes.
pub const LANES: usize = 4;

/// What is chosen before a song.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[non_exhaustive]
pub struct RhythmSetup {
    pub song: Song,
    pub pet: Pet,
    /// Whether misses can fail the song. For hard songs only.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub health_bar: bool,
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
        if self.health_bar && !self.song.is_hard() { Err(SetupError::HealthBar(self.song)) } else { Ok(()) }
    }
}
