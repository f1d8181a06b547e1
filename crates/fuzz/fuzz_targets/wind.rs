//! Any choices on any rolls: the tension fits the rounds, and the verifier agrees with the client.

#![no_main]

use arbitrary::Arbitrary;
use umpire_fuzz::{Client, Wild};
use umpire_games::wind::{self, ROUNDS, Wind, WindEnd, WindOutcome, WindSetup};

#[derive(Debug, Arbitrary)]
enum Move {
    Choose { after_ms: u16, push: bool },
    Wild(Wild),
}

libfuzzer_sys::fuzz_target!(|case: (u64, Vec<Move>)| {
    let (seed, moves) = case;
    let mut client = Client::new(seed, WindSetup::new("starter"), |seed| Ok(Wind::new(seed)));
    for step in moves {
        match step {
            Move::Choose { after_ms, push } => {
                let choose = if push { wind::push } else { wind::steady };
                client.play(choose(client.now().saturating_add(after_ms.into())));
            }
            Move::Wild(wild) => client.play_wild(&wild),
        }
    }
    let outcome: WindOutcome = client.finish().parse().unwrap();
    assert!((outcome.rounds..=2 * outcome.rounds).contains(&outcome.score));
    assert_eq!(outcome.end == WindEnd::Complete, outcome.rounds as usize == ROUNDS);
});
