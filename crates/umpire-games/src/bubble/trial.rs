//! Measures a Bubble level by playing it many times.

use std::{cmp::Reverse, ops::Range};

use umpire_core::{Seed, Stream};

use super::{
    Attempt, AttemptEnd, AttemptOutcome, Level, Move, play_out, random_move, solve,
    solver::{pairs, probes},
};

umpire_core::named_enum!(
    /// A yardstick for levels.
    Shooter as "shooter" {
        /// Makes the moves of [`solve`].
        Solver = "solver",
        /// Never swaps, clears the most that it can, and otherwise shoots as high as it can beside its colour.
        Plain = "plain",
        /// Makes the moves of [`random_move`].
        Random = "random",
    }
);

/// How one shooter fared on one level, or on several.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trial(pub Vec<AttemptOutcome>);

impl Trial {
    /// Plays `level` as the first attempt of each seed that [`Seed::from_number`] makes of `seeds`.
    pub fn run(level: Level, shooter: Shooter, seeds: Range<u64>) -> Self {
        let attempt = |seed: Seed| {
            let mut stream = Stream::new(&seed, &format!("bot/random/{}", level.number));
            play_out(Attempt::new(&seed, 1, level), |attempt| match shooter {
                Shooter::Solver => solve(attempt),
                Shooter::Plain => plain_move(attempt),
                Shooter::Random => random_move(&mut stream),
            })
        };
        Self(seeds.map(Seed::from_number).map(attempt).collect())
    }

    /// Attempts in a thousand that earned at least `stars`. Every win earns one.
    pub fn per_mille(&self, stars: u8) -> usize {
        1_000 * self.0.iter().filter(|attempt| attempt.stars >= stars).count() / self.0.len().max(1)
    }

    /// The median of `figure` over the attempts that were won, if any was.
    pub fn median(&self, figure: impl Fn(&AttemptOutcome) -> u32) -> Option<u32> {
        let mut figures: Vec<u32> =
            self.0.iter().filter(|attempt| attempt.end == AttemptEnd::Won).map(figure).collect();
        figures.sort_unstable();
        figures.get(figures.len() / 2).copied()
    }
}

fn plain_move(attempt: &Attempt) -> Move {
    let (board, [ammo, _]) = (*attempt.board(), attempt.queue());
    let best = probes(attempt).into_iter().max_by_key(|flight| {
        let impact = { board }.land(ammo, flight);
        ((impact.popped | impact.dropped).len(), pairs(&board, ammo, flight), Reverse(flight.landed))
    });
    Move { swap: false, angle: best.expect("there are probes").angle }
}
