//! Wind Session, played by a plan that is fixed before any roll is known.

use umpire_core::{Play, Replay, Ruleset, SetupError};

use super::{Game, MANIFEST, Wind, push, steady};
use crate::bots::{Bot, Performance, Skill, claiming};

const THINKING_MS: i32 = 900;

impl Bot for Game {
    fn play(&self, _: &dyn Ruleset, performance: Performance<'_>) -> Result<Replay, SetupError> {
        let Performance { seed: hidden_seed, setup, skill, .. } = performance;
        let mut hand = performance.hand("wind");
        // A push is worth 1.2 against 1, but risks the rounds after it, so only the last pays.
        let steady_rounds = match skill {
            Skill::Perfect => 4,
            Skill::Good => 3,
            Skill::Poor => 0,
        };
        let (mut game, mut inputs, mut at) = (Wind::new(hidden_seed), Vec::new(), 0);
        while game.end().is_none() {
            at += hand.about(THINKING_MS);
            let input = if game.round() < steady_rounds { steady(at) } else { push(at) };
            game.step(&input).expect("the session has not ended");
            inputs.push(input);
        }
        Ok(claiming(hidden_seed, setup.clone(), MANIFEST.log(&inputs), game.score()))
    }
}
