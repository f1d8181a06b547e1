//! The bots, and the checks of the games that need a solver or floats.

mod flight;
mod levels;
mod players;
mod solver;

use umpire_core::{Seed, Stream};
use umpire_games::bubble::{Attempt, Level, random_move};

/// Each position that random shots reach on `levels`: ragged boards, under every ceiling that occurs.
fn positions(levels: impl Iterator<Item = u16>) -> Vec<Attempt> {
    let mut positions = Vec::new();
    for number in levels {
        let seed = Seed::from_number(number.into());
        let mut stream = Stream::new(&seed, "test/aim");
        let mut attempt = Attempt::new(&seed, 1, Level::get(number).unwrap());
        while attempt.end().is_none() {
            positions.push(attempt.clone());
            attempt.shoot(random_move(&mut stream).angle);
        }
    }
    positions
}
