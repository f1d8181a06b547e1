//! What an honest client says about its own log.

use umpire_core::{Claim, Replay, TrailPoint};
use umpire_games::{Input, Seed, Setup, catalogue::Catalogue};

pub(crate) fn claiming(seed: &Seed, setup: Setup, inputs: Vec<Input>, score: u32) -> Replay {
    let mut replay = Replay::new(*seed, setup, inputs);
    replay.claim = Some(Claim::new(score));
    replay
}

/// Gives the claim a true trail: the score and state hash at each millisecond that has an input.
///
/// A claimed score is kept, and a replay with no claim gets the true one. The trail stops before an invalid
/// input, and a replay whose setup can't be played comes back as it was.
pub fn with_trail(replay: Replay) -> Replay {
    with_trail_by(Catalogue::built_in(), replay)
}

/// The same, for any game in the catalogue.
pub fn with_trail_by(catalogue: &Catalogue, mut replay: Replay) -> Replay {
    let Ok(ruleset) = catalogue.get(&replay.setup.game_id(), replay.rules) else { return replay };
    let Ok(mut game) = ruleset.deal(&replay.seed, &replay.setup) else { return replay };
    let mut trail = Vec::new();
    let mut rest = replay.log();
    while let Some(at) = rest.times().next() {
        let moment;
        (moment, rest) = rest.split_at(rest.times().take_while(|&time| time == at).count());
        if game.apply_all(ruleset.manifest(), moment).is_err() || game.fault().is_some() {
            break;
        }
        trail.push(TrailPoint::new(at, game.score(), Some(game.state_hash())));
    }
    replay.claim.get_or_insert_with(|| Claim::new(game.finish().score())).trail = Some(trail);
    replay
}
