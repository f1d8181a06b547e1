//! Finds where a client's trail parts from the simulation.

use umpire_games::{AnyGame, Game};
use umpire_protocol::{Mismatch, Refusal, Replay, TrailPoint};

/// The earliest point of `trail` that the simulation disagrees with, as claimed and as simulated.
pub(crate) fn first_difference(
    replay: &Replay,
    trail: &[TrailPoint],
) -> Result<Option<(TrailPoint, TrailPoint)>, Refusal> {
    let mut points = trail.to_vec();
    points.sort_by_key(|point| point.at);
    let mut game = AnyGame::new(&replay.seed, &replay.setup)?;
    let mut rest = replay.inputs.as_slice();
    for claimed in points {
        let due;
        (due, rest) = rest.split_at(rest.iter().take_while(|input| input.at <= claimed.at).count());
        if game.apply_all(due).is_err() {
            break;
        }
        game.advance(claimed.at);
        let simulated = TrailPoint::new(claimed.at, game.score(), claimed.hash.map(|_| game.state_hash()));
        if simulated != claimed {
            return Ok(Some((claimed, simulated)));
        }
    }
    Ok(None)
}

pub(crate) fn describe(mismatch: &Mismatch) -> String {
    let scores = format!("claimed {}, simulated {}", mismatch.claimed, mismatch.simulated);
    let Some(difference) = mismatch.first_difference else { return scores };
    let (claimed, simulated) = (difference.claimed, difference.simulated);
    let what = match (claimed.hash, simulated.hash) {
        (Some(theirs), Some(ours)) if claimed.score == simulated.score => {
            format!("state {theirs}, simulated {ours}")
        }
        _ => format!("score {}, simulated {}", claimed.score, simulated.score),
    };
    format!("{scores}; the trail first differs at {} ms: claimed {what}", claimed.at)
}
