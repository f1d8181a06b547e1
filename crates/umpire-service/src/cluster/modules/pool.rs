//! The threads that run modules, and whose turn it is on them.
//!
//! They have the lowest priority, so the built-in games and the shards never wait for a core. Each module may use a
//! thread for each core, so one that runs away shares the cores with the others but holds up none of their queues.
//! A player has one job at a time, so one player's replays don't hold up the rest of their game's.

use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;
use umpire_core::{PlayerId, Refusal};

use crate::host::{idle_threads, system::lock};

/// With the one that runs. A player's further jobs are refused at once, and tried again later.
const MOST_JOBS_OF_PLAYER: usize = 16;

/// Runs a job on one of the threads.
pub(crate) async fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    idle_threads::spawn(job).await.map_err(|_| Refusal::unavailable("the module's thread was interrupted"))
}

/// The players who have jobs.
#[derive(Default)]
pub(super) struct Turns(Mutex<foldhash::HashMap<PlayerId, Arc<Semaphore>>>);

impl Turns {
    /// Runs a job once both its player and its module have a turn free.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        player: &PlayerId,
        module_turns: &Arc<Semaphore>,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let player_turn = self.join_queue(player)?.acquire_owned().await;
        let module_turn = module_turns.clone().acquire_owned().await;
        run(move || {
            // The turns last as long as the job, even if its caller has given up.
            let _turns = (player_turn, module_turn);
            job()
        })
        .await
    }

    fn join_queue(&self, player: &PlayerId) -> Result<Arc<Semaphore>, Refusal> {
        // Each job holds a reference, beside the map's own.
        let jobs = |turn: &Arc<Semaphore>| Arc::strong_count(turn) - 1;
        let mut players = lock(&self.0);
        if players.len() == players.capacity() {
            players.retain(|_, turn| jobs(turn) > 0);
        }
        let turn = players.entry(player.clone()).or_insert_with(|| Arc::new(Semaphore::new(1)));
        if jobs(turn) >= MOST_JOBS_OF_PLAYER {
            return Err(Refusal::unavailable("this player has too many plays waiting to be verified"));
        }
        Ok(turn.clone())
    }
}
