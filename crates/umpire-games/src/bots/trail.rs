//! What an honest client says of its play along the way.

use umpire_core::{Catalogue, Claim, Replay, TrailPoint};

/// Gives the claim a true trail: the score and state hash at each millisecond that has an input.
///
/// A claimed score is kept, and a replay with no claim gets the true one. The trail stops before an invalid
/// input, and a replay whose setup can't be played comes back as it was.
pub fn with_trail(catalogue: &Catalogue, mut replay: Replay) -> Replay {
    let Ok(ruleset) = replay.ruleset(catalogue) else { return replay };
    let Ok(mut game) = ruleset.deal(&replay.seed, &replay.setup) else { return replay };
    let mut trail = Vec::new();
    for moment in replay.inputs.resolved(ruleset.manifest()).chunk_by(|earlier, later| earlier.at == later.at)
    {
        if moment.iter().any(|input| game.apply(input).is_err()) || game.fault().is_some() {
            break;
        }
        trail.push(TrailPoint::new(moment[0].at, game.score(), Some(game.state_hash())));
    }
    replay.claim.get_or_insert_with(|| Claim::new(game.finish().score())).trail = Some(trail);
    replay
}
