//! The replays that a worker holds for the runners. They leave their batch, so no game waits for another's.
//!
//! The queue has every game's replays, so the worker must pull past one game's backlog to reach the others.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use tokio::sync::Semaphore;
use umpire_calls::wire::Fallible;
use umpire_core::GameId;

use super::{
    ACK_WAIT, Unsettled, Worker,
    delivery::{Next, Part, Slow},
    judge::Arrived,
};
use crate::host::system::lock;

/// What a process holds of one game, over all shards. Any more goes back to the queue for a while.
const ROOM_BYTES: usize = 64 << 20;
/// What a held replay takes beside its message.
const OVERHEAD_BYTES: usize = 2 << 10;
/// NATS must be reminded of each message that is held, and lets a worker hold only so many. So once this much is held,
/// replays that came in small messages are queued again in large ones.
const CROWDED_BYTES: usize = 4 << 20;
const FEWEST_IN_LARGE_MESSAGE: usize = 16;
const LARGEST_REBUNDLED_BYTES: usize = 4 << 10;
const REPLAYS_IN_NEW_BUNDLE: usize = 128;
/// Verdicts that come while this many requests are on their way to the shard share the next one.
const REQUESTS_AT_ONCE: usize = 2;

pub(super) struct Held {
    slow: Slow,
    judged: Mutex<Vec<Unsettled>>,
    requests: Semaphore,
}

impl Default for Held {
    fn default() -> Self {
        Self { slow: Slow::default(), judged: Mutex::default(), requests: Semaphore::new(REQUESTS_AT_ONCE) }
    }
}

/// The free bytes of each game. All of a process's workers share them.
#[derive(Clone, Default)]
pub(crate) struct Rooms(Arc<Mutex<BTreeMap<GameId, Arc<Semaphore>>>>);

impl Rooms {
    /// Each game has its own, so that one that runs away takes no room from the others.
    fn of(&self, game: &GameId) -> Arc<Semaphore> {
        lock(&self.0).entry(game.clone()).or_insert_with(|| Arc::new(Semaphore::new(ROOM_BYTES))).clone()
    }
}

impl Worker {
    /// Returns once each replay is on its way to a runner, or back in the queue.
    pub(super) async fn hold(self: &Arc<Self>, replays: Vec<(Arrived, Part, Option<String>)>) {
        let mut crowded = Vec::new();
        for (arrived, part, reply_to) in replays {
            let is_crowded =
                ROOM_BYTES - self.rooms.of(arrived.ticket.setup.game()).available_permits() > CROWDED_BYTES;
            if is_crowded
                && part.replays_in_message() < FEWEST_IN_LARGE_MESSAGE
                && part.bytes.len() <= LARGEST_REBUNDLED_BYTES
            {
                crowded.push((arrived, part, reply_to));
            } else {
                self.hold_one(arrived, part, reply_to).await;
            }
        }
        while crowded.len() >= FEWEST_IN_LARGE_MESSAGE {
            let bundle = crowded.drain(..crowded.len().min(REPLAYS_IN_NEW_BUNDLE));
            Part::rebundle(bundle.map(|(_, part, _)| part).collect()).await;
        }
        for (arrived, part, reply_to) in crowded {
            self.hold_one(arrived, part, reply_to).await;
        }
    }

    async fn hold_one(self: &Arc<Self>, arrived: Arrived, part: Part, reply_to: Option<String>) {
        let bytes = 2 * part.bytes.len() + OVERHEAD_BYTES;
        let Ok(room) = self.rooms.of(arrived.ticket.setup.game()).try_acquire_many_owned(bytes as u32) else {
            return part.finish(Next::RetryLater).await;
        };
        self.held.slow.add(&part);
        let worker = self.clone();
        tokio::spawn(async move {
            if arrived.needs_session {
                let receipt = arrived.settle_in_session(&worker.modules, usize::MAX).await;
                worker.conclude(Fallible(receipt), part, reply_to).await;
            } else if let Some(unsettled) = worker.judge(arrived, part, reply_to).await {
                lock(&worker.held.judged).push(unsettled);
                let _request = worker.held.requests.acquire().await;
                // An earlier task may have taken this one with its own.
                let judged = std::mem::take(&mut *lock(&worker.held.judged));
                worker.settle_all(judged).await;
            }
            drop(room);
        });
    }

    /// Keeps the messages that are held from other workers.
    pub(super) async fn keep_holding(&self) -> Infallible {
        loop {
            tokio::time::sleep(ACK_WAIT / 3).await;
            self.held.slow.remind().await;
        }
    }
}
