//! What the scan is given, and what its checks give back.

use bincode::{Decode, Encode};
use umpire_protocol::{Instant, PlayerId, Replay, SessionId, Signal};

/// A settled session.
#[derive(Debug, Clone)]
pub struct Play {
    pub session: SessionId,
    pub player: PlayerId,
    /// Without `started_at` and `arrived_at` in its context, it has no part in `impossible_time`.
    pub replay: Replay,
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
