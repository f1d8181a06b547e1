//! What each player has in the queues through this gateway, so that no one player can fill a shard's.

use std::time::{Duration, Instant};

use umpire_core::{PlayerId, SessionId};

/// Two replays of the largest size, or thousands of usual ones.
const MOST_BYTES: usize = 2 << 20;
/// Of replays for one session that differ. Only the first can settle it.
const MOST_COPIES: usize = 3;
/// This bounds the gateway's memory in a long outage.
const REMEMBERED: Duration = Duration::from_secs(600);
/// How long a replay counts if JetStream never said whether it took it.
const DOUBTED: Duration = Duration::from_secs(30);

/// A replay whose receipt this gateway has not heard.
#[derive(Clone, Copy)]
pub(super) struct Unanswered {
    /// Which of this gateway's replays it is.
    pub(super) number: u64,
    pub(super) session: SessionId,
    /// Of its inputs and its claim.
    pub(super) digest: blake3::Hash,
    pub(super) bytes: usize,
    /// Its place in the shard's queue, once its request has stopped waiting for it.
    pub(super) sequence: Option<u64>,
    pub(super) since: Instant,
}

/// Why a replay is not to be queued.
pub(super) enum Obstacle {
    SameIsQueued,
    TooManyCopies,
    TooManyBytes,
}

#[derive(Default)]
pub(super) struct Waiting(foldhash::HashMap<PlayerId, Vec<Unanswered>>);

impl Waiting {
    /// Fails with the obstacle, and with an earlier replay whose leaving the queue would help to remove it.
    pub(super) fn add(
        &mut self,
        player: &PlayerId,
        replay: Unanswered,
    ) -> Result<(), (Obstacle, Option<Unanswered>)> {
        let earlier = self.0.entry(player.clone()).or_default();
        let left = || earlier.iter().filter(|other| other.sequence.is_some());
        let copies = || left().filter(|other| other.session == replay.session);
        let refuse = |obstacle, cause: Option<&Unanswered>| Err((obstacle, cause.copied()));
        if let Some(same) = copies().find(|other| other.digest == replay.digest) {
            return refuse(Obstacle::SameIsQueued, Some(same));
        }
        if copies().count() >= MOST_COPIES {
            return refuse(Obstacle::TooManyCopies, copies().next());
        }
        if earlier.iter().map(|other| other.bytes).sum::<usize>() + replay.bytes > MOST_BYTES {
            return refuse(Obstacle::TooManyBytes, left().next());
        }
        earlier.push(replay);
        Ok(())
    }

    /// Notes that a replay stays in the queue, with nobody waiting for it.
    pub(super) fn leave(&mut self, player: &PlayerId, number: u64, sequence: u64) {
        let replays = self.0.get_mut(player).into_iter().flatten();
        replays.filter(|replay| replay.number == number).for_each(|replay| replay.sequence = Some(sequence));
    }

    pub(super) fn remove(&mut self, player: &PlayerId, is_gone: impl Fn(&Unanswered) -> bool) {
        let Some(replays) = self.0.get_mut(player) else { return };
        replays.retain(|replay| !is_gone(replay));
        if replays.is_empty() {
            self.0.remove(player);
        }
    }

    pub(super) fn forget_old(&mut self) {
        self.0.retain(|_, replays| {
            replays.retain(|replay| replay.since.elapsed() < replay.sequence.map_or(DOUBTED, |_| REMEMBERED));
            !replays.is_empty()
        });
    }
}
