//! Bubble Pop Kitchen, as the catalogue has it.

use std::sync::Arc;

use super::{AttemptEnd, Bubble, LEVELS};
use crate::{
    AnyGame, GameKind, Outcome, Seed, Setup, SetupError,
    catalogue::{Manifest, Play, Ruleset},
    custom::{Fact, Facts},
};

struct Version1(Manifest);

pub(crate) fn version_1() -> Arc<dyn Ruleset> {
    let manifest = Manifest::new(GameKind::Bubble.into(), 1)
        .verb("start", &[("level", 1..=LEVELS.into())])
        .verb("shoot", &[("angle", -800..=800)])
        .verb("swap", &[])
        .verb("quit", &[]);
    Arc::new(Version1(manifest.facts(&["completed", "stars"])))
}

impl Ruleset for Version1 {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        let Setup::Bubble(setup) = setup else { return Err(SetupError::OtherGame(setup.game_id())) };
        Ok(Box::new(AnyGame::Bubble(Bubble::new(seed, *setup)?)))
    }

    fn facts(&self, outcome: &Outcome) -> Facts {
        let Outcome::Bubble(outcome) = outcome else { return Facts::default() };
        let completed = outcome.attempts.iter().any(|attempt| attempt.end != AttemptEnd::Quit);
        let stars = outcome.attempts.iter().map(|attempt| i64::from(attempt.stars)).sum();
        Facts::new(outcome.score, [("completed", Fact::Flag(completed)), ("stars", Fact::Number(stars))])
    }
}
