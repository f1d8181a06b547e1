//! `reused_timing`: one sequence of errors, played again on another chart or account.
//!
//! A *shingle* is the steps between a run of errors, so neither a shift nor the run's place in the song changes
//! it. Winnowing keeps the least hash of every few shingles as a *fingerprint*, which any two copies agree on.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::{frames, taps::Taps};

pub(crate) const SHINGLE_ERRORS: usize = 17;
const CHORD_SHINGLE_ERRORS: usize = 25;
const SHINGLES_PER_FINGERPRINT: usize = 3;
/// A shingle with fewer different errors, counted in the client's frames, could recur by chance.
const FEWEST_VALUES: usize = 7;

/// The session's fingerprints, each once and in order.
pub(crate) fn fingerprints(&Taps { ref by_press, ref by_note, frame_ms, .. }: &Taps) -> Vec<u64> {
    // Timing lifted from a game full of chords has too few changes for the shingles below.
    let has_repeats = |run: &[i16]| run.chunk_by(i16::eq).count() <= SHINGLE_ERRORS;
    let mut found: Vec<u64> = winnow(by_press, CHORD_SHINGLE_ERRORS, frame_ms)
        .filter_map(|(run, hash)| has_repeats(run).then_some(hash))
        .collect();
    // A copy may take one error from each of its source's doubles, and drop the other.
    for mut errors in [by_press.clone(), by_note.clone()] {
        // Whether a double spends one error on both lanes or two, the sequence is then the same.
        errors.dedup();
        found.extend(winnow(&errors, SHINGLE_ERRORS, frame_ms).map(|(_, hash)| hash));
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The chosen runs of `length` errors, with their hashes.
fn winnow(errors: &[i16], length: usize, frame_ms: f64) -> impl Iterator<Item = (&[i16], u64)> {
    let steps: Vec<i16> = errors.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
    let hashes: Vec<u64> =
        steps.windows(length - 1).map(|shingle| FixedState::default().hash_one(shingle)).collect();
    let mut chosen: Vec<usize> = (SHINGLES_PER_FINGERPRINT..=hashes.len())
        .filter_map(|end| (end - SHINGLES_PER_FINGERPRINT..end).min_by_key(|&start| hashes[start]))
        .collect();
    chosen.dedup();
    let runs = chosen.into_iter().map(move |start| (&errors[start..start + length], hashes[start]));
    runs.filter(move |(run, _)| is_varied(run, frame_ms))
}

fn is_varied(run: &[i16], frame_ms: f64) -> bool {
    frames::variety(run.iter().map(|&error| f64::from(error) - f64::from(run[0])), frame_ms) >= FEWEST_VALUES
}
