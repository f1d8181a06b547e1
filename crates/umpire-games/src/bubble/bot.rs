//! Bubble Pop Kitchen, played a move at a time.

use umpire_core::{Input, Play, Replay, Ruleset, SetupError, Stream};

use super::{
    ATTEMPTS, Angle, Attempt, AttemptOutcome, Bubble, Game, MANIFEST, Move, SHOOT, START, SWAP, solve,
};
use crate::bots::{Bot, Performance, Skill, claiming};

const START_MS: i32 = 1_500;
const SWAP_MS: i32 = 350;
const AIM_MS: i32 = 800;

/// A shot at any angle, evenly, with no swap.
pub fn random_move(stream: &mut Stream) -> Move {
    let tenths = stream.below(2 * Angle::LIMIT.unsigned_abs() + 1).cast_signed() - Angle::LIMIT;
    Move { swap: false, angle: nearest_angle(tenths) }
}

/// Plays an attempt to its end with the moves that `player` chooses.
pub fn play_out(mut attempt: Attempt, mut player: impl FnMut(&Attempt) -> Move) -> AttemptOutcome {
    while attempt.end().is_none() {
        let Move { swap, angle } = player(&attempt);
        if swap {
            attempt.swap();
        }
        attempt.shoot(angle);
    }
    attempt.outcome()
}

pub(super) fn nearest_angle(tenths: i32) -> Angle {
    Angle::new(tenths.clamp(-Angle::LIMIT, Angle::LIMIT)).expect("the angle is within the limits")
}

impl Bot for Game {
    /// Makes every attempt at the highest open level, so a win moves on and a failure tries again.
    fn play(&self, _: &dyn Ruleset, performance: Performance<'_>) -> Result<Replay, SetupError> {
        let Performance { seed, setup, skill, .. } = performance;
        let mut hand = performance.hand("bubble");
        let deviation_tenths = match skill {
            Skill::Perfect => 0,
            Skill::Good => 15,
            Skill::Poor => 60,
        };
        let (mut game, mut inputs) = (Bubble::new(seed, setup.parse()?)?, Vec::new());
        let mut act = |game: &mut Bubble, verb: u32, value: i64, pause_ms: u32| {
            let input = Input::new(game.played_ms().max(game.ready_at() as u32) + pause_ms, verb, value);
            game.step(&input).expect("the bot waits for each shot, and starts only open levels");
            inputs.push(input);
        };
        for _ in 0..ATTEMPTS {
            let level = game.open_level().into();
            act(&mut game, START, level, hand.about(START_MS));
            while let Some(chosen) = game.attempt().filter(|attempt| attempt.end().is_none()).map(solve) {
                if chosen.swap {
                    act(&mut game, SWAP, 0, hand.about(SWAP_MS));
                }
                let angle = nearest_angle(chosen.angle.tenths() + hand.error(deviation_tenths, Angle::LIMIT));
                act(&mut game, SHOOT, angle.tenths().into(), hand.about(AIM_MS));
            }
        }
        Ok(claiming(seed, setup.clone(), MANIFEST.log(&inputs), game.score()))
    }
}
