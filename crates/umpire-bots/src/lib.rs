//! Players for the demo, fixtures and benchmarks. This crate knows nothing of the service.
//!
//! Every player is a function of its arguments, and uses no floats, so it plays the same on every machine.

mod any_game;
mod bubble;
pub mod cheats;
mod claim;
mod hand;
mod rhythm;
mod solver;
mod trial;
mod wind;

pub use any_game::play_at_random;
pub use bubble::{play_out, random_move};
pub use claim::{with_trail, with_trail_by};
pub use rhythm::rhythm_from_timing;
pub use solver::{Move, solve};
pub use trial::{Shooter, Trial};
use umpire_core::{Refusal, Replay};
use umpire_games::{RULES_VERSION, Seed, Setup, SetupError, catalogue::Catalogue};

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
    let game = setup.game_id();
    let hand = |part: &str| hand::Hand::new(seed, &format!("bot/{part}/{skill}/{variation}"));
    match setup {
        Setup::Rhythm(setup) => Ok(rhythm::play(seed, *setup, skill, hand(setup.song.name()))),
        Setup::Bubble(setup) => bubble::play(seed, *setup, skill, hand("bubble")),
        Setup::Wind(setup) => Ok(wind::play(seed, setup, skill, hand("wind"))),
        // A game with no types of its own gets an arm here by its name.
        _ => Err(SetupError::Refused(format!("no bot plays {game}: add one in {}", file!()))),
    }
}

/// Plays any game in the catalogue: a built-in one with its own bot, and a module's at random.
pub fn play_any(
    catalogue: &Catalogue,
    seed: &Seed,
    setup: &Setup,
    skill: Skill,
    variation: u64,
) -> Result<Replay, Refusal> {
    if !Catalogue::built_in().needs_module(setup) {
        return Ok(play(seed, setup, skill, variation)?);
    }
    let ruleset = catalogue.get(&setup.game_id(), RULES_VERSION)?;
    Ok(play_at_random(ruleset, seed, setup, skill, variation)?)
}

#[cfg(test)]
mod tests {
    use umpire_games::{Seed, Setup, SetupFields, catalogue::Catalogue, custom::CustomSetup};

    #[test]
    fn a_bot_plays_every_built_in_game() {
        let fields = br#"{"song": "snack-time", "pet": "grib", "watch": "starter"}"#;
        let fields: SetupFields = umpire_core::json::read(fields).unwrap();
        for game in Catalogue::built_in().manifests().map(|manifest| &manifest.game) {
            let setup = match game.kind() {
                Some(kind) => fields.for_start(kind),
                None => CustomSetup::new(game.clone(), Default::default()).map(Setup::Custom),
            };
            let replay = super::play(&Seed::from_number(1), &setup.unwrap(), super::Skill::Good, 0).unwrap();
            assert!(!replay.log().is_empty(), "{game}");
        }
    }
}
