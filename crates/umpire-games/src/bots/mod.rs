//! Players for the demo, fixtures and benchmarks.
//!
//! Every player is a function of its arguments, and uses no floats, so it plays the same on every machine.

mod any_game;
pub mod cheats;
mod hand;
mod trail;

pub use any_game::{play_at_random, play_at_random_while};
pub(crate) use hand::Hand;
pub use trail::with_trail;
use umpire_core::{Catalogue, Claim, InputLog, Refusal, Replay, Ruleset, Seed, Setup, SetupError};

umpire_core::named_enum!(
    /// How well a bot plays.
    Skill as "skill" {
        /// Every note a Perfect, the solver's every shot, and Wind's best odds.
        Perfect = "perfect",
        /// About Gold, slightly unsteady aim, and one push too many.
        Good = "good",
        /// Bronze or Silver, wild aim, and nothing but pushes.
        Poor = "poor",
    }
);

/// Which performance of which bot is wanted.
#[derive(Clone, Copy)]
pub struct Performance<'a> {
    /// The hidden seed, if the game is dealt from that.
    pub seed: &'a Seed,
    pub setup: &'a Setup,
    pub skill: Skill,
    /// Each number is another performance by the same player.
    pub variation: u64,
}

impl Performance<'_> {
    /// The player's imprecision, which differs for each `purpose`.
    pub(crate) fn hand(self, purpose: &str) -> Hand {
        Hand::new(self.seed, &format!("bot/{purpose}/{}/{}", self.skill, self.variation))
    }
}

/// One game's player. By default it plays at random, by the manifest.
pub trait Bot {
    /// Plays a whole game honestly, and claims its true score.
    fn play(
        &self,
        ruleset: &dyn Ruleset,
        Performance { seed, setup, skill, variation }: Performance<'_>,
    ) -> Result<Replay, SetupError> {
        play_at_random(ruleset, seed, setup, skill, variation)
    }
}

impl Bot for crate::AnyGame {}

/// Plays any game in the catalogue with its bot.
pub fn play(
    catalogue: &Catalogue,
    seed: &Seed,
    setup: &Setup,
    skill: Skill,
    variation: u64,
) -> Result<Replay, Refusal> {
    let ruleset = catalogue.get(setup.game(), 1)?;
    Ok(crate::game(setup.game()).play(ruleset, Performance { seed, setup, skill, variation })?)
}

/// A replay that claims this score.
pub(crate) fn claiming(seed: &Seed, setup: Setup, inputs: InputLog, score: u32) -> Replay {
    Replay { claim: Some(Claim::new(score)), ..Replay::new(*seed, setup, inputs) }
}
