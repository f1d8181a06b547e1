//! Wind Session: five rounds of winding steadily or pushing one's luck.

mod bot;
mod drawing;
mod economy;
mod engine;
mod ruleset;
mod steps;
mod wording;

pub use economy::{Buff, WindRewards};
pub use engine::{Wind, rolls};
pub(crate) use ruleset::rulesets;
pub use ruleset::{MANIFEST, PUSH, STEADY, push, steady};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameId, Setup};

/// The game's name.
pub const ID: GameId = GameId::from_static("wind");

/// Wind Session's economy, wording, bot and measures.
pub(crate) struct Game;

impl crate::measures::Measures for Game {}

/// The most rounds in a session.
pub const ROUNDS: usize = umpire_core::MOST_CHOICES;

/// What is chosen before a Wind Session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WindSetup {
    /// The watch being wound. It sets the pay, not the play.
    pub watch: String,
}

impl From<WindSetup> for Setup {
    fn from(setup: WindSetup) -> Self {
        Self::of(ID, &setup)
    }
}

impl WindSetup {
    /// The setup for a watch, whose name is kept in lower case.
    pub fn new(watch: &str) -> Self {
        // In WebAssembly the name decides nothing, so Unicode's tables of case aren't worth downloading.
        let lower = if cfg!(target_family = "wasm") { str::to_ascii_lowercase } else { str::to_lowercase };
        Self { watch: lower(watch.trim()) }
    }
}

umpire_core::named_enum!(
    /// How a Wind Session ended.
    WindEnd as "ending" {
        Complete = "complete",
        Slipped = "slipped",
        Abandoned = "abandoned",
    }
);

/// The result of a Wind Session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WindOutcome {
    pub end: WindEnd,
    /// The tension.
    pub score: u32,
    /// Rounds finished. A slip doesn't finish its round.
    pub rounds: u32,
}
