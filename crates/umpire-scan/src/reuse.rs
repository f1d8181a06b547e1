//! `reused_timing`: one sequence of errors, played again on another chart or account.
//!
//! A *shingle* is the steps between a run of errors, so neither a shift nor the run's place in the song changes
//! it. Winnowing keeps the least hash of every few shingles as a *fingerprint*, which any two copies agree on.

use std::{hash::BuildHasher, io};

use bincode::{Decode, Encode};
use foldhash::quality::FixedState;
use umpire_games::rhythm::Rhythm;
use umpire_protocol::{Instant, PlayerId, SessionId, Signal, SignalName};

use crate::{
    frames,
    play::{Case, Key},
};

const SHINGLE_ERRORS: usize = 17;
const CHORD_SHINGLE_ERRORS: usize = 25;
const SHINGLES_PER_FINGERPRINT: usize = 3;
/// A shingle with fewer different errors, counted in the client's frames, could recur by chance.
const FEWEST_VALUES: usize = 7;
/// A session must share this many fingerprints.
const FEWEST_ECHOES: u32 = 3;

/// The session's fingerprints, each once.
pub(crate) fn fingerprints(song: &Rhythm) -> Vec<u64> {
    let frame_ms = frames::period_ms(song);
    let mut taps = song.taps().to_vec();
    taps.sort_unstable_by_key(|tap| (tap.note, tap.lane));
    let by_press: Vec<i16> = taps.iter().map(|tap| tap.error_ms).collect();
    // A copy may take one error from each of its source's doubles, and drop the other.
    taps.dedup_by_key(|tap| tap.note);
    let by_note: Vec<i16> = taps.iter().map(|tap| tap.error_ms).collect();

    // Timing lifted from a game full of chords has too few changes for the shingles below.
    let has_repeats = |run: &[i16]| run.chunk_by(i16::eq).count() <= SHINGLE_ERRORS;
    let mut found: Vec<u64> = winnow(&by_press, CHORD_SHINGLE_ERRORS, frame_ms)
        .filter_map(|(run, hash)| has_repeats(run).then_some(hash))
        .collect();
    for mut errors in [by_press, by_note] {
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
    let steps: Vec<i16> = errors.windows(2).map(|pair| pair[1] - pair[0]).collect();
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
    let mut frames: Vec<i16> =
        run.iter().map(|error| (f64::from(error - run[0]) / frame_ms).round() as i16).collect();
    frames.sort_unstable();
    frames.chunk_by(i16::eq).count() >= FEWEST_VALUES
}

/// A fingerprint in a session. Sorted, each fingerprint's earliest session comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Sighting {
    fingerprint: u64,
    started_at: Instant,
    session: SessionId,
    player: PlayerId,
}

impl Sighting {
    pub(crate) fn new(fingerprint: u64, key: &Key) -> Self {
        Self { fingerprint, started_at: key.started_at, session: key.session, player: key.player.clone() }
    }

    fn key(&self) -> Key {
        Key { player: self.player.clone(), started_at: self.started_at, session: self.session }
    }

    fn echo(&self, is_later: bool) -> Echo {
        Echo { is_later, session: self.session, player: self.player.clone() }
    }
}

/// Another session that has one of this session's fingerprints.
#[derive(PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Echo {
    is_later: bool,
    session: SessionId,
    player: PlayerId,
}

/// Tells each session that shares a fingerprint of one other that has it: the earliest. So a thousand copies
/// cost a thousand records, and not a million.
pub(crate) fn pair_up(
    sorted: impl Iterator<Item = io::Result<Sighting>>,
    mut tell: impl FnMut(Key, Echo) -> io::Result<()>,
) -> io::Result<()> {
    let (mut earliest, mut told): (Option<Sighting>, bool) = (None, false);
    for sighting in sorted {
        let sighting = sighting?;
        match earliest.as_ref().filter(|first| first.fingerprint == sighting.fingerprint) {
            None => (earliest, told) = (Some(sighting), false),
            Some(first) if first.session == sighting.session => {}
            Some(first) => {
                tell(sighting.key(), first.echo(false))?;
                if !std::mem::replace(&mut told, true) {
                    tell(first.key(), sighting.echo(true))?;
                }
            }
        }
    }
    Ok(())
}

/// Takes each session's first echo, and how many it has.
pub(crate) fn judge(history: &[(SessionId, Echo, u32)]) -> Option<Case> {
    let shared: Vec<_> = history.iter().filter(|(_, _, count)| *count >= FEWEST_ECHOES).collect();
    // A copy is better evidence than its source.
    let (session, echo, count) = shared.iter().min_by_key(|(_, echo, _)| echo.is_later)?;
    let copies = shared.iter().filter(|(_, echo, _)| !echo.is_later).count();
    let order = if echo.is_later { "later" } else { "earlier" };
    let explanation = format!(
        "Session {session} has runs of {SHINGLE_ERRORS} or more timing errors that match, to the millisecond, those of the {order} \
         session {} of player {}, which chance doesn't do.",
        echo.session, echo.player
    );
    let figures = [
        ("matching_runs", f64::from(*count)),
        ("threshold", FEWEST_ECHOES.into()),
        ("sessions_repeating_an_earlier_one", copies as f64),
    ];
    let sessions = shared.iter().map(|(session, ..)| *session).collect();
    Some((sessions, Signal::new(SignalName::ReusedTiming, explanation, &figures)))
}
