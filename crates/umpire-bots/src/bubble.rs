//! Bubble Pop Kitchen, played a move at a time.

use umpire_core::Replay;
use umpire_games::{
    Action, Game, Seed, Setup, SetupError, Stream,
    bubble::{ATTEMPTS, Angle, Attempt, AttemptOutcome, Bubble, BubbleSetup},
};

use crate::{Move, Skill, claim::claiming, hand::Hand, solve};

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

pub(crate) fn nearest_angle(tenths: i32) -> Angle {
    Angle::new(tenths.clamp(-Angle::LIMIT, Angle::LIMIT)).expect("the angle is within the limits")
}

/// Makes every attempt at the highest open level, so a win moves on and a failure tries again.
pub(crate) fn play(
    seed: &Seed,
    setup: BubbleSetup,
    skill: Skill,
    mut hand: Hand,
) -> Result<Replay, SetupError> {
    let deviation_tenths = match skill {
        Skill::Perfect => 0,
        Skill::Good => 15,
        Skill::Poor => 60,
    };
    let (mut game, mut inputs) = (Bubble::new(seed, setup)?, Vec::new());
    let mut act = |game: &mut Bubble, action: Action, pause_ms: u32| {
        let input = action.at(game.played_ms().max(game.ready_at() as u32) + pause_ms);
        game.apply(input).expect("the bot waits for each shot, and starts only open levels");
        inputs.push(input);
    };
    for _ in 0..ATTEMPTS {
        let level = game.open_level().into();
        act(&mut game, Action::Start { level }, hand.about(START_MS));
        while let Some(chosen) = game.attempt().filter(|attempt| attempt.end().is_none()).map(solve) {
            if chosen.swap {
                act(&mut game, Action::Swap, hand.about(SWAP_MS));
            }
            let angle = nearest_angle(chosen.angle.tenths() + hand.error(deviation_tenths, Angle::LIMIT));
            act(&mut game, Action::Shoot { angle: angle.tenths() }, hand.about(AIM_MS));
        }
    }
    Ok(claiming(seed, Setup::Bubble(setup), inputs, game.score()))
}
