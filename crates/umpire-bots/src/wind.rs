//! Wind Session, played by a plan that is fixed before any roll is known.

use umpire_core::Replay;
use umpire_games::{
    Game, Seed, Setup,
    wind::{Choice, Wind, WindSetup},
};

use crate::{Skill, claim::claiming, hand::Hand};

const THINKING_MS: i32 = 900;

pub(crate) fn play(hidden_seed: &Seed, setup: &WindSetup, skill: Skill, mut hand: Hand) -> Replay {
    // A push is worth 1.2 against 1, but risks the rounds after it, so only the last pays.
    let steady_rounds = match skill {
        Skill::Perfect => 4,
        Skill::Good => 3,
        Skill::Poor => 0,
    };
    let (mut game, mut inputs, mut at) = (Wind::new(hidden_seed), Vec::new(), 0);
    while game.end().is_none() {
        at += hand.about(THINKING_MS);
        let choice = if game.round() < steady_rounds { Choice::Steady } else { Choice::Push };
        let input = choice.action().at(at);
        game.apply(input).expect("the session has not ended");
        inputs.push(input);
    }
    claiming(hidden_seed, Setup::Wind(setup.clone()), inputs, game.score())
}
