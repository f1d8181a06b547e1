//! What an honest client says about its own log.

use umpire_games::{AnyGame, Game, Input, Seed, Setup};
use umpire_protocol::{Claim, Replay, TrailPoint};

pub(crate) fn claiming(seed: &Seed, setup: Setup, inputs: Vec<Input>, score: u32) -> Replay {
    let mut replay = Replay::new(*seed, setup, inputs);
    replay.claim = Some(Claim::new(score));
    replay
}

/// Gives the claim a true trail: the score and state hash at each millisecond that has an input.
///
/// A claimed score is kept, and a replay with no claim gets the true one. The trail stops before an invalid
/// input, and a replay whose setup can't be played comes back as it was.
pub fn with_trail(mut replay: Replay) -> Replay {
    let Ok(mut game) = AnyGame::new(&replay.seed, &replay.setup) else { return replay };
    let trail = replay
        .inputs
        .chunk_by(|first, second| first.at == second.at)
        .map_while(|moment| {
            game.apply_all(moment).ok()?;
            Some(TrailPoint::new(moment[0].at, game.score(), Some(game.state_hash())))
        })
        .collect();
    replay.claim.get_or_insert_with(|| Claim::new(game.finish().score())).trail = Some(trail);
    replay
}
