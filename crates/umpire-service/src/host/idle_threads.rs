//! Threads that only use a core which would otherwise be idle.

use std::{num::NonZero, sync::LazyLock, thread};

use tokio::{
    runtime::{Builder, Runtime},
    task::JoinHandle,
};

/// It runs no tasks, and is here for its pool, which grows and shrinks as needed.
static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_current_thread();
    builder.thread_name("idle");
    builder.max_blocking_threads(8 * cores()).on_thread_start(lower_priority);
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
            tracing::warn!(%error, "scans and queued readers of the feed run at the same priority as the rest of the service");
        }
    }
}

/// The number of cores, or two if that is more.
pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(2, NonZero::get).max(2)
}

/// Runs a job on one of the threads.
pub(crate) fn spawn<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    THREADS.spawn_blocking(job)
}
