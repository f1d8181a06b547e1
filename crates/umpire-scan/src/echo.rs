//! Sessions that share fingerprints: of their timing errors for `reused_timing`, or of their inputs for `copied_log`.

use std::io;

use bincode::{Decode, Encode};
use umpire_core::{Instant, PlayerId, SessionId, Signal, SignalName};

use crate::{
    copies::SHINGLE_INPUTS,
    play::{Case, Key},
    reuse::SHINGLE_ERRORS,
};

/// A session must share this many fingerprints.
pub(crate) const FEWEST_ECHOES: u32 = 3;
pub(crate) const NAMES: [SignalName; 2] = [SignalName::ReusedTiming, SignalName::CopiedLog];

/// The signal that sharing it would raise, and a hash.
pub(crate) type Fingerprint = (SignalName, u64);

/// A fingerprint in a session. Sorted, each fingerprint's earliest session comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Sighting {
    fingerprint: Fingerprint,
    started_at: Instant,
    session: SessionId,
    player: PlayerId,
}

impl Sighting {
    pub(crate) fn new(fingerprint: Fingerprint, key: &Key) -> Self {
        Self { fingerprint, started_at: key.started_at, session: key.session, player: key.player.clone() }
    }

    fn key(&self) -> Key {
        Key { player: self.player.clone(), started_at: self.started_at, session: self.session }
    }

    fn echo(&self, is_later: bool) -> Echo {
        Echo { name: self.fingerprint.0, is_later, session: self.session, player: self.player.clone() }
    }
}

/// Another session that has one of this session's fingerprints.
#[derive(PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Echo {
    pub(crate) name: SignalName,
    pub(crate) is_later: bool,
    pub(crate) session: SessionId,
    pub(crate) player: PlayerId,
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

/// Takes each session's first echo of each name, and how many it has.
pub(crate) fn judge(name: SignalName, history: &[(SessionId, Echo, u32)]) -> Option<Case> {
    let shared: Vec<_> =
        history.iter().filter(|(_, echo, count)| echo.name == name && *count >= FEWEST_ECHOES).collect();
    // A copy is better evidence than its source.
    let (session, echo, count) = shared.iter().min_by_key(|(_, echo, _)| echo.is_later)?;
    let copies = shared.iter().filter(|(_, echo, _)| !echo.is_later).count();
    let order = if echo.is_later { "later" } else { "earlier" };
    let runs = match name {
        SignalName::CopiedLog => format!("{SHINGLE_INPUTS} or more inputs"),
        _ => format!("{SHINGLE_ERRORS} or more timing errors"),
    };
    let explanation = format!(
        "Session {session} has runs of {runs} that match, to the millisecond, those of the {order} \
         session {} of player {}, which chance doesn't do.",
        echo.session, echo.player
    );
    let figures = [
        ("matching_runs", f64::from(*count)),
        ("threshold", FEWEST_ECHOES.into()),
        ("sessions_repeating_an_earlier_one", copies as f64),
    ];
    let sessions = shared.iter().map(|(session, ..)| *session).collect();
    Some((sessions, Signal::new(name, explanation, &figures)))
}
