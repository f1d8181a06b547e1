//! Any shots on any level: bubbles are conserved, nothing floats, and the verifier agrees with the client.

#![no_main]

use arbitrary::Arbitrary;
use umpire_fuzz::{Client, Wild};
use umpire_games::bubble::{
    ATTEMPTS, Angle, Attempt, Bubble, BubbleOutcome, BubbleSetup, Cells, LEVELS, quit, shoot, start, swap,
};

#[derive(Debug, Arbitrary)]
enum Move {
    Start { levels_back: u8 },
    Shoot { angle: i16 },
    Swap,
    Quit,
    Wild(Wild),
}

libfuzzer_sys::fuzz_target!(|case: (u64, u16, Vec<Move>)| {
    let (seed, level, moves) = case;
    let setup = BubbleSetup::new(1 + level % LEVELS);
    let mut client = Client::new(seed, setup, |seed| Bubble::new(seed, setup));
    for step in moves {
        let game = &client.game;
        let at = client.now().max(game.ready_at().try_into().unwrap_or(u32::MAX));
        let input = match step {
            Move::Start { levels_back } => start(at, i64::from(game.open_level()) - i64::from(levels_back)),
            Move::Shoot { angle } => {
                let angle = i32::from(angle) % (Angle::LIMIT + 1);
                game.attempt().into_iter().for_each(|attempt| check_shot(attempt.clone(), angle));
                shoot(at, angle.into())
            }
            Move::Swap => swap(at),
            Move::Quit => quit(at),
            Move::Wild(wild) => {
                client.play_wild(&wild);
                continue;
            }
        };
        client.play(input);
    }
    let outcome: BubbleOutcome = client.finish().parse().unwrap();
    assert!(outcome.attempts.len() <= ATTEMPTS);
    assert_eq!(outcome.attempts.iter().map(|attempt| attempt.score).sum::<u32>(), outcome.score);
});

fn check_shot(mut attempt: Attempt, angle: i32) {
    let before = attempt.board().occupied();
    let Some(shot) = attempt.shoot(Angle::new(angle).unwrap()) else { return };
    let after = attempt.board().occupied();
    assert!(!before.contains(shot.flight.landed));
    assert_eq!(before.len() + 1, after.len() + shot.popped.len() + shot.dropped.len());
    assert_eq!(Cells::row(0).flood(after), after);
    assert!(shot.flight.path().len() >= 2);
}
