//! `copied_log`: one recording of inputs, sent again for another session, in any game.
//!
//! A *shingle* is a run of inputs with the gaps between them, so a shift in time doesn't change it. The least hashes of a
//! log's shingles are its fingerprints, and a copy of all or much of it has the same.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use umpire_core::NamedInput;

use crate::frames;

pub(crate) const SHINGLE_INPUTS: usize = 18;
/// Honest players on one seed make the same moves at much the same pace, so it takes a longer run to tell a copy.
const SHINGLE_INPUTS_ON_SHARED_SEED: usize = 3 * SHINGLE_INPUTS;
const FINGERPRINTS: usize = 12;
/// Moves alone may be the one solution of a puzzle, so it is their uneven times that make a shingle somebody's own.
const FEWEST_DIFFERENT_GAPS: usize = 7;

/// The log's fingerprints, each once and in order.
pub(crate) fn fingerprints(inputs: &[NamedInput], shares_seed: bool) -> Vec<u64> {
    let length = if shares_seed { SHINGLE_INPUTS_ON_SHARED_SEED } else { SHINGLE_INPUTS };
    let gaps = frames::gaps(inputs.iter().map(|input| input.at));
    let frame_ms = frames::period_ms(&gaps);
    let hash = |(gap, input): (&u32, &NamedInput)| {
        FixedState::default().hash_one((gap, &input.verb, &input.arguments))
    };
    let steps: Vec<u64> = gaps.iter().zip(inputs).map(hash).collect();
    let shingles = steps.windows(length).zip(gaps.windows(length));
    let mut shingles: Vec<_> =
        shingles.map(|(steps, gaps)| (FixedState::default().hash_one(steps), gaps)).collect();
    shingles.sort_unstable();
    shingles.dedup();
    let is_varied = |gaps: &[u32]| {
        frames::variety(gaps.iter().copied().map(f64::from), frame_ms) >= FEWEST_DIFFERENT_GAPS
    };
    shingles
        .into_iter()
        .filter(|(_, gaps)| is_varied(gaps))
        .map(|(hash, _)| hash)
        .take(FINGERPRINTS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_shared_seed_a_common_opening_is_no_copy_but_a_whole_log_is() {
        let log = |alike_for: u32, player: u32| {
            let gap = |index: u32| {
                200 + (index * index + if index < alike_for { 0 } else { player * index }) * 37 % 501
            };
            let input =
                |index| NamedInput::new((0..=index).map(gap).sum(), "key", [("which", i64::from(index % 4))]);
            Vec::from_iter((0..90).map(input))
        };
        let common = |alike_for, shares_seed| {
            let [one, other] = [1, 2].map(|player| fingerprints(&log(alike_for, player), shares_seed));
            one.iter().filter(|hash| other.contains(hash)).count()
        };
        assert!(common(50, false) >= 3);
        assert_eq!(common(50, true), 0);
        assert!(common(90, true) >= 3);
    }
}
