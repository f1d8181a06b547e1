//! The quick way to play: many whole plays are sent to a warm runner at once, so that it never waits for its host.
//!
//! Nothing is decided here. A play that isn't answered quickly gets no answer, and is then played by itself.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use tokio::sync::{Semaphore, oneshot};

use super::{Code, Lease, Pool, Venue, cores, lock, pool::THREADS};
use crate::{
    fault::Fault,
    protocol::{Answer, Request},
};

/// A play that is expected to take longer is not tried in a batch.
const LONGEST_EXPECTED: Duration = Duration::from_millis(8);
/// A play that takes longer is given up, with its runner. This bounds how long a runaway holds up those behind it.
const LONGEST_ALLOWED: Duration = Duration::from_millis(50);
const BATCH_TIME: Duration = Duration::from_millis(8);
/// They fit in a socket's buffer.
const BATCH_BYTES: usize = 64 << 10;
/// Another runner is put to work when each has this much waiting for it.
const BACKLOG_OF_RUNNER: Duration = Duration::from_millis(2);
/// What a play costs, however few steps it has.
const LEAST_EXPECTED: Duration = Duration::from_micros(100);
/// The rest wait before their requests are written, which keeps a backlog small in memory.
const MOST_QUEUED: usize = 512;

pub(super) struct Batches {
    queue: Mutex<Queue>,
    room: Semaphore,
    /// What the game's plays have lately cost, for each input or tick.
    nanoseconds_per_move: AtomicU64,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    expected: Duration,
    /// How many threads are taking jobs.
    takers: usize,
}

struct Job {
    code: Arc<Code>,
    line: Vec<u8>,
    moves: u64,
    expected: Duration,
    reply: oneshot::Sender<Answer>,
}

impl Batches {
    pub(super) fn new() -> Self {
        Self {
            queue: Mutex::default(),
            room: Semaphore::new(MOST_QUEUED),
            nanoseconds_per_move: AtomicU64::new(0),
        }
    }
}

impl Queue {
    /// The next jobs, which all have the same code. With none, the caller is no longer counted as a taker.
    fn take(&mut self) -> VecDeque<Job> {
        let mut batch = VecDeque::<Job>::new();
        let mut bytes = 0;
        let mut time = Duration::ZERO;
        while let Some(job) = self.jobs.pop_front_if(|job| {
            let fits = time < BATCH_TIME && bytes + job.line.len() <= BATCH_BYTES;
            batch.front().is_none_or(|first| fits && Arc::ptr_eq(&first.code, &job.code))
        }) {
            bytes += job.line.len();
            time += job.expected;
            batch.push_back(job);
        }
        self.expected -= time;
        self.takers -= usize::from(batch.is_empty());
        batch
    }
}

impl Pool {
    /// Notes what a play that came to its end took. A few costly plays can't make the game look slow, as the estimate
    /// falls at once, but rises by at most four times.
    pub(crate) fn note_cost(&self, moves: u64, took: Duration) {
        let estimate = &self.batches.nanoseconds_per_move;
        if let Some(each) = (took.as_nanos() as u64).checked_div(moves) {
            estimate.store(each.min(4 * estimate.load(Relaxed).max(2_000)), Relaxed);
        }
    }

    /// What a play with this many inputs and ticks is likely to take.
    pub(crate) fn expected_cost(&self, moves: u64) -> Duration {
        Duration::from_nanos(moves.saturating_mul(self.batches.nanoseconds_per_move.load(Relaxed)))
    }

    /// The answer to a request for a whole play, if it comes quickly. `write` gives the request, with how many inputs
    /// and ticks it is known to have.
    pub(crate) async fn ask_in_batch<T>(
        self: &Arc<Self>,
        code: &Arc<Code>,
        write: impl FnOnce() -> Option<(T, u64)>,
    ) -> Option<(T, Answer)>
    where
        T: AsRef<Request>,
    {
        let _room = self.batches.room.acquire().await;
        let (request, moves) = write()?;
        let expected = self.expected_cost(moves);
        if expected > LONGEST_EXPECTED {
            return None;
        }
        let (reply, answer) = oneshot::channel();
        let line = request.as_ref().line();
        self.push(Job { code: code.clone(), line, moves, expected: expected.max(LEAST_EXPECTED), reply });
        Some((request, answer.await.ok()?))
    }

    fn push(self: &Arc<Self>, job: Job) {
        let mut queue = lock(&self.batches.queue);
        queue.expected += job.expected;
        queue.jobs.push_back(job);
        if queue.takers < cores() && queue.expected >= BACKLOG_OF_RUNNER * queue.takers as u32 {
            queue.takers += 1;
            drop(queue);
            let pool = self.clone();
            THREADS.spawn_blocking(move || pool.play_batches());
        }
    }

    fn play_batches(self: &Arc<Self>) {
        loop {
            let mut batch = lock(&self.batches.queue).take();
            if batch.is_empty() {
                return;
            }
            if self.lease(Venue::Batch).and_then(|mut lease| self.play_batch(&mut lease, &mut batch)).is_err()
            {
                // The first that is left is to blame, if any is. The others have lost only their turn.
                batch.pop_front();
                let mut queue = lock(&self.batches.queue);
                for job in batch.into_iter().rev() {
                    queue.expected += job.expected;
                    queue.jobs.push_front(job);
                }
            }
        }
    }

    /// Takes each job out of the batch as it is answered.
    fn play_batch(&self, lease: &mut Lease, batch: &mut VecDeque<Job>) -> Result<(), Fault> {
        lease.load(&batch[0].code)?;
        lease.send(&Vec::from_iter(batch.iter().map(|job| job.line.as_slice())).concat(), batch.len())?;
        let began = Instant::now();
        let moves = batch.iter().map(|job| job.moves).sum();
        // Waking for each answer would cost more than a tenth of a short play, and would make the ledger's commits small.
        if batch.len() > 2 {
            thread::sleep(self.expected_cost(moves).min(BATCH_TIME) * 3 / 4);
        }
        let mut answered = Vec::new();
        let result = loop {
            let Some(job) = batch.pop_front() else { break Ok(()) };
            match lease.receive(LONGEST_ALLOWED, None) {
                Ok((answer, _)) => answered.push((job.reply, answer)),
                Err(fault) => {
                    batch.push_front(job);
                    break Err(fault);
                }
            }
        };
        if result.is_ok() && moves > 0 {
            self.note_cost(moves, began.elapsed());
            self.supervisor.sharing.note_quick_plays(answered.len());
        }
        for (reply, answer) in answered {
            // Its caller may have gone.
            let _ = reply.send(answer);
        }
        result
    }
}
