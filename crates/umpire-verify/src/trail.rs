//! Finds where a client's trail parts from the simulation.

use umpire_core::{Difference, Mismatch, Refusal, Replay, TrailPoint};
use umpire_games::catalogue::Catalogue;

/// The earliest point of a replay's trail that the simulation disagrees with, if there is one.
///
/// A verdict has this only for a wrong score. A client that goes astray and still ends on the right score has a
/// fault too, and this finds it.
pub fn trail_difference(replay: &Replay) -> Result<Option<Difference>, Refusal> {
    trail_difference_with(Catalogue::built_in(), replay)
}

/// The same, for a replay of any game in the catalogue.
pub fn trail_difference_with(catalogue: &Catalogue, replay: &Replay) -> Result<Option<Difference>, Refusal> {
    let Some(mut points) = replay.claim.as_ref().and_then(|claim| claim.trail.clone()) else {
        return Ok(None);
    };
    points.sort_by_key(|point| point.at);
    let ruleset = catalogue.get(&replay.setup.game_id(), replay.rules)?;
    let mut game = ruleset.deal(&replay.seed, &replay.setup)?;
    let mut rest = replay.log();
    for claimed in points {
        let due;
        (due, rest) = rest.split_at(rest.times().take_while(|&at| at <= claimed.at).count());
        if game.apply_all(ruleset.manifest(), due).is_err() {
            break;
        }
        game.advance(claimed.at);
        let simulated = TrailPoint::new(claimed.at, game.score(), claimed.hash.map(|_| game.state_hash()));
        if game.fault().is_some() {
            break;
        }
        if simulated != claimed {
            return Ok(Some(Difference::new(claimed, simulated)));
        }
    }
    Ok(None)
}

pub(crate) fn describe(mismatch: &Mismatch) -> String {
    let scores = format!("claimed {}, simulated {}", mismatch.claimed, mismatch.simulated);
    match mismatch.first_difference {
        Some(difference) => format!("{scores}; {difference}"),
        None => scores,
    }
}
