//! Wind Session, as the catalogue has it.

use std::sync::Arc;

use super::{Wind, WindEnd};
use crate::{
    AnyGame, GameKind, Outcome, Seed, Setup, SetupError,
    catalogue::{Manifest, Play, Ruleset, Secrecy},
    custom::{Fact, Facts},
};

struct Version1(Manifest);

pub(crate) fn version_1() -> Arc<dyn Ruleset> {
    let mut manifest = Manifest::new(GameKind::Wind.into(), 1).verb("steady", &[]).verb("push", &[]);
    // A player who could see the rolls, or choose after them, would never slip.
    manifest.secrecy = Secrecy { hides_seed: true, commits_moves: true };
    Arc::new(Version1(manifest.facts(&["completed", "slipped", "rounds"])))
}

impl Ruleset for Version1 {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        let Setup::Wind(_) = setup else { return Err(SetupError::OtherGame(setup.game_id())) };
        Ok(Box::new(AnyGame::Wind(Wind::new(seed))))
    }

    fn facts(&self, outcome: &Outcome) -> Facts {
        let Outcome::Wind(outcome) = outcome else { return Facts::default() };
        let others = [
            ("completed", Fact::Flag(outcome.end != WindEnd::Abandoned)),
            ("slipped", Fact::Flag(outcome.end == WindEnd::Slipped)),
            ("rounds", Fact::Number(outcome.rounds.into())),
        ];
        Facts::new(outcome.score, others)
    }
}
