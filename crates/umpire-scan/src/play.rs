//! What the scan is given, and what its checks give back.

use std::io;

use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, PlaySummary, PlayerId, Refusal, Replay, SessionId, Signal};

/// A settled session.
#[derive(Debug, Clone)]
pub struct Play {
    pub session: SessionId,
    pub player: PlayerId,
    /// Without `started_at` and `arrived_at` in its context, it has no part in `impossible_time` or `slow_play`.
    pub replay: Replay,
    /// If this was kept when it was judged, the replay is not played again.
    pub summary: Option<PlaySummary>,
    /// Whether other players had the same seed, as in a daily challenge.
    pub shares_seed: bool,
}

/// One signal against one player.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub player: PlayerId,
    /// The player's sessions that show it, in the order they were started.
    pub sessions: Vec<SessionId>,
    pub signal: Signal,
}

impl Play {
    /// The error for a play whose rules or setup this build can't play.
    pub(crate) fn unplayable(&self, refusal: Refusal) -> io::Error {
        io::Error::new(
            io::ErrorKind::InvalidData,
            format!("session {} can't be scanned: {refusal}", self.session),
        )
    }
}

/// Names a session, and sorts a player's sessions by when they started.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Key {
    pub(crate) player: PlayerId,
    pub(crate) started_at: Instant,
    pub(crate) session: SessionId,
}

/// What one check holds against one player.
pub(crate) type Case = (Vec<SessionId>, Signal);
