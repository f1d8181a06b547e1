//! How a job's thread reaches its shard's writer.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use umpire_ledger::{Error, ShardFolder, Store};

use super::{
    compaction::Link,
    core::{Failure, task},
    handle::Writer,
    thread::{Queue, Thread},
};

/// Sealing works for this long at a time, and then rests.
const WORK_FOR: Duration = Duration::from_millis(1);
const REST_TIMES_WORK: u32 = 3;
const LONGEST_REST: Duration = Duration::from_millis(50);

/// The writer waits for a job that it cancels, so the job must not wait long for the writer.
const LOOK_EVERY: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Progress {
    pub(super) events: AtomicU64,
    pub(super) cancelled: AtomicBool,
}

pub(super) struct JobLink {
    pub(super) queue: Queue,
    pub(super) folder: Arc<ShardFolder>,
    pub(super) progress: Arc<Progress>,
}

impl Link for JobLink {
    type Host = Thread;

    fn on_writer<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Writer<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Error> {
        let (sender, reply) = mpsc::channel();
        let _still_waiting =
            self.queue.add(task(work, |_| false, move |result| drop(sender.send(result))))?;
        while !self.progress.cancelled.load(Ordering::Relaxed) {
            match reply.recv_timeout(LOOK_EVERY) {
                Ok(result) => return Ok(result?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Err(Error::Unusable("the shard closed before the job was done".to_owned()))
    }

    fn scratch(&mut self) -> Result<Arc<dyn Store>, Error> {
        self.folder.scratch()
    }

    /// On busy cores, sealing at full speed would delay payments by half a second.
    fn resting(&self) -> Box<dyn FnMut() + Send> {
        let progress = self.progress.clone();
        let mut awake_since = Instant::now();
        Box::new(move || {
            let worked = awake_since.elapsed();
            if worked >= WORK_FOR && !progress.cancelled.load(Ordering::Relaxed) {
                std::thread::sleep((worked * REST_TIMES_WORK).min(LONGEST_REST));
                awake_since = Instant::now();
            }
        })
    }

    fn progress(&self, events: u64) -> bool {
        self.progress.events.store(events, Ordering::Relaxed);
        !self.progress.cancelled.load(Ordering::Relaxed)
    }
}
