//! Finds where a client's trail parts from the simulation.

use crate::{Catalogue, Difference, Mismatch, Refusal, Replay, Ruleset, TrailPoint};

/// The earliest point of a replay's trail that the simulation disagrees with, if there is one.
///
/// A verdict has this only for a wrong score. A client that goes astray and still ends on the right score has a
/// fault too, and this finds it.
pub fn trail_difference(catalogue: &Catalogue, replay: &Replay) -> Result<Option<Difference>, Refusal> {
    first_difference(&*replay.ruleset(catalogue)?, replay)
}

pub(super) fn first_difference(
    ruleset: &dyn Ruleset,
    replay: &Replay,
) -> Result<Option<Difference>, Refusal> {
    let Some(mut points) = replay.claim.as_ref().and_then(|claim| claim.trail.clone()) else {
        return Ok(None);
    };
    points.sort_by_key(|point| point.at);
    let mut game = ruleset.deal(&replay.seed, &replay.setup)?;
    let inputs = replay.inputs.resolved(ruleset.manifest());
    let first_unplayable_at = replay.inputs.named().get(inputs.len()).map(|input| input.at);
    let mut rest = inputs.as_slice();
    for claimed in points {
        let due;
        (due, rest) = rest.split_at(rest.partition_point(|input| input.at <= claimed.at));
        if game.apply_each(due).is_err()
            || rest.is_empty() && first_unplayable_at.is_some_and(|at| at <= claimed.at)
        {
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

pub(super) fn describe(mismatch: &Mismatch) -> String {
    let scores = format!("claimed {}, simulated {}", mismatch.claimed, mismatch.simulated);
    match mismatch.first_difference {
        Some(difference) => format!("{scores}; {difference}"),
        None => scores,
    }
}
