//! Players for the demo, fixtures and benchmarks. This crate knows nothing of the service.
//!
//! Every player is a function of its arguments, and uses no floats, so it plays the same on every machine.

mod bubble;
mod claim;
mod hand;
mod rhythm;
mod solver;
mod trial;
mod wind;

pub use bubble::{play_out, random_move};
pub use claim::with_trail;
pub use rhythm::rhythm_from_timing;
pub use solver::{Move, solve};
pub use trial::{Shooter, Trial};
use umpire_games::{Seed, Setup, SetupError};
use umpire_protocol::Replay;

umpire_games::named_enum!(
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

/// Plays a whole game honestly, and claims its true score. For Wind, `seed` is the hidden seed.
///
/// Each `variation` is another performance by the same player.
pub fn play(seed: &Seed, setup: &Setup, skill: Skill, variation: u64) -> Result<Replay, SetupError> {
    setup.check()?;
    let hand = |part: &str| hand::Hand::new(seed, &format!("bot/{part}/{skill}/{variation}"));
    Ok(match setup {
        Setup::Rhythm(setup) => rhythm::play(seed, *setup, skill, hand(setup.song.name())),
        Setup::Bubble(setup) => bubble::play(seed, *setup, skill, hand("bubble"))?,
        Setup::Wind(setup) => wind::play(seed, setup, skill, hand("wind")),
        other => unreachable!("no bot plays {}", other.game()),
    })
}
