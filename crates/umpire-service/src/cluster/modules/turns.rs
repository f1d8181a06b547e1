//! A player has one play in the runners at a time, so that nobody's replays hold up the rest of their game's.

use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use umpire_core::{PlayerId, Refusal};

use crate::host::system::lock;

/// With the one that runs. A player's further requests are refused at once, and tried again later.
pub(crate) const MOST_REQUESTS_OF_PLAYER: usize = 16;

/// The players who have plays under way or waiting.
#[derive(Default)]
pub(super) struct Turns(Mutex<foldhash::HashMap<PlayerId, Arc<Semaphore>>>);

impl Turns {
    /// Waits for a player's turn, unless `most` of their plays already are. The turn lasts until it is dropped.
    pub(super) async fn take(&self, player: &PlayerId, most: usize) -> Result<OwnedSemaphorePermit, Refusal> {
        Ok(self.join_queue(player, most)?.acquire_owned().await.expect("it is never closed"))
    }

    fn join_queue(&self, player: &PlayerId, most: usize) -> Result<Arc<Semaphore>, Refusal> {
        // Each play holds a reference, beside the map's own.
        let plays = |turn: &Arc<Semaphore>| Arc::strong_count(turn) - 1;
        let mut players = lock(&self.0);
        if players.len() == players.capacity() {
            players.retain(|_, turn| plays(turn) > 0);
        }
        let turn = players.entry(player.clone()).or_insert_with(|| Arc::new(Semaphore::new(1)));
        if plays(turn) >= most {
            return Err(Refusal::unavailable("this player has too many plays waiting to be verified"));
        }
        Ok(turn.clone())
    }
}
