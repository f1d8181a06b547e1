//! Rhythm Tap, as the catalogue has it.

use std::sync::Arc;

use super::{LANES, Rhythm, RhythmEnd};
use crate::{
    AnyGame, GameKind, Outcome, Seed, Setup, SetupError,
    catalogue::{Manifest, Play, Ruleset},
    custom::{Fact, Facts},
};

struct Version1(Manifest);

pub(crate) fn version_1() -> Arc<dyn Ruleset> {
    let lane = [("lane", 0..=LANES as i64 - 1)];
    let manifest = Manifest::new(GameKind::Rhythm.into(), 1)
        .verb("press", &lane)
        .verb("release", &lane)
        .verb("quit", &[]);
    Arc::new(Version1(manifest.facts(&["completed", "max_combo"])))
}

impl Ruleset for Version1 {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        let Setup::Rhythm(setup) = setup else { return Err(SetupError::OtherGame(setup.game_id())) };
        Ok(Box::new(AnyGame::Rhythm(Rhythm::new(seed, *setup)?)))
    }

    fn facts(&self, outcome: &Outcome) -> Facts {
        let Outcome::Rhythm(outcome) = outcome else { return Facts::default() };
        let completed = Fact::Flag(outcome.end == RhythmEnd::Completed);
        Facts::new(
            outcome.score,
            [("completed", completed), ("max_combo", Fact::Number(outcome.max_combo.into()))],
        )
    }
}
