//! The threads that run modules, and whose turn it is on them.
//!
//! They have the lowest priority, so the built-in games and the shards never wait for a core. Each module may use a
//! thread for each core, so one that runs away shares the cores with the others but holds up none of their queues.
//! A player has one job at a time, so one player's replays don't hold up the rest of their game's.

use std::{
    num::NonZero,
    sync::{Arc, LazyLock, Mutex},
    thread,
};

use tokio::{
    runtime::{Builder, Runtime},
    sync::Semaphore,
};
use umpire_protocol::{PlayerId, Refusal};

use crate::system::lock;

/// With the one that runs. A player's further jobs are refused at once, and tried again later.
const MOST_JOBS_OF_PLAYER: usize = 16;

/// It runs no tasks, and is here for its pool, which grows and shrinks as needed.
static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_current_thread();
    builder.thread_name("module").thread_stack_size(umpire_modules::THREAD_STACK_BYTES);
    builder.max_blocking_threads(8 * threads_per_module()).on_thread_start(lower_priority);
    builder.build().expect("a runtime with no drivers needs nothing of the system")
});

/// Any other thread that wakes takes the core from an idle one at once. From one that is only nice, it has to wait.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    {
        use thread_priority::{NormalThreadSchedulePolicy::Idle, ThreadPriority, ThreadSchedulePolicy, unix};
        let policy = ThreadSchedulePolicy::Normal(Idle);
        if let Err(error) =
            unix::set_thread_priority_and_policy(unix::thread_native_id(), ThreadPriority::Min, policy)
        {
            tracing::warn!(%error, "modules run at the same priority as the rest of the service");
        }
    }
}

pub(super) fn threads_per_module() -> usize {
    thread::available_parallelism().map_or(2, NonZero::get).max(2)
}

/// Runs a job on one of the threads.
pub(crate) async fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    THREADS.spawn_blocking(job).await.map_err(|_| Refusal::unavailable("the module's thread was interrupted"))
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
