//! A shard: one thread that takes requests, commits many at a time, and only then answers them.

mod commands;
mod jobs;
pub(crate) mod owner;
mod queries;
#[cfg(test)]
mod simulation;
mod writer;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{SyncSender, TrySendError, sync_channel},
    },
    thread,
};

use owner::Tenure;
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{oneshot, watch};
use umpire_ledger::ShardFolder;
use umpire_protocol::Refusal;

use crate::{
    Error,
    keys::Keyring,
    message::{Answer, Request},
    metrics::Metrics,
};

/// The most requests that wait for one shard. More are refused at once.
const QUEUE: usize = 8_192;

/// What a shard is doing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum State {
    Opening,
    Serving,
    /// Stopped by a fault, and trying again.
    Waiting(String),
    /// Stopped for good.
    Stopped(String),
}

/// What a shard's thread and the rest of the process tell each other.
#[derive(Clone)]
pub(crate) struct Controls {
    pub(crate) state: watch::Sender<State>,
    closing: Arc<AtomicBool>,
}

impl Controls {
    pub(crate) fn new() -> Self {
        Self { state: watch::Sender::new(State::Opening), closing: Arc::default() }
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Relaxed)
    }

    /// Returns whether that was a change.
    pub(crate) fn set(&self, state: State) -> bool {
        self.state.send_if_modified(|old| std::mem::replace(old, state.clone()) != state)
    }
}

/// All that a shard's thread is given.
pub(crate) struct Plan {
    pub(crate) folder: ShardFolder,
    pub(crate) tenure: Tenure,
    pub(crate) controls: Controls,
    pub(crate) keyring: Arc<Keyring>,
    pub(crate) metrics: Arc<Metrics>,
    /// Why changes are refused, if they are.
    pub(crate) read_only: Option<String>,
}

/// `None` only wakes the thread.
type Envelope = Option<(Request, oneshot::Sender<Answer>)>;

/// A handle on a shard that this process owns.
#[derive(Clone)]
pub(crate) struct Shard {
    pub(crate) number: u16,
    pub(crate) controls: Controls,
    queue: SyncSender<Envelope>,
    waiting: Gauge,
}

impl Shard {
    /// Starts the shard's thread, which opens it.
    pub(crate) fn spawn(plan: Plan) -> Result<Self, Error> {
        let (queue, requests) = sync_channel(QUEUE);
        let (number, controls) = (plan.tenure.shard, plan.controls.clone());
        let waiting = plan.metrics.shard_waiting.get_or_create_owned(&[("shard", number)]);
        let (inbox, runtime) =
            (writer::Inbox { requests, waiting: waiting.clone() }, tokio::runtime::Handle::current());
        let run = move || {
            let (_inside, controls) = (runtime.enter(), plan.controls.clone());
            let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| writer::run(plan, inbox)));
            controls.set(State::Stopped(ended.unwrap_or_else(|_| "its writer panicked".to_owned())));
        };
        let spawned = thread::Builder::new().name(format!("shard-{number}")).spawn(run);
        spawned.map_err(|error| Error::Unavailable(format!("can't start shard {number}: {error}")))?;
        Ok(Self { number, controls, queue, waiting })
    }

    /// Waits until the shard serves, or has failed to open.
    pub(crate) async fn opened(&self) -> Result<(), Error> {
        let _ = self.controls.state.subscribe().wait_for(|state| *state != State::Opening).await;
        self.check().map_err(|refusal| Error::Unavailable(refusal.detail))
    }

    /// Says why the shard isn't serving, if it isn't.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let number = self.number;
        Err(Refusal::unavailable(match &*self.controls.state.borrow() {
            State::Serving => return Ok(()),
            State::Opening => format!("shard {number} is opening"),
            State::Waiting(problem) | State::Stopped(problem) => {
                format!("shard {number} has stopped: {problem}")
            }
        }))
    }

    pub(crate) async fn ask(&self, request: Request) -> Answer {
        self.check()?;
        if matches!(request, Request::Ping) {
            return Ok(Vec::new());
        }
        let (reply, answer) = oneshot::channel();
        self.waiting.inc();
        if let Err(error) = self.queue.try_send(Some((request, reply))) {
            self.waiting.dec();
            if matches!(error, TrySendError::Full(_)) {
                return Err(Refusal::unavailable(format!("shard {} is overloaded", self.number)));
            }
        }
        // The writer drops a reply when it can't vouch for it.
        answer.await.unwrap_or_else(|_| {
            self.check().and(Err(Refusal::unavailable(format!("shard {} was interrupted", self.number))))
        })
    }

    /// Tells the shard to finish what is queued, write its projections and close.
    pub(crate) fn close(&self) {
        self.controls.closing.store(true, Ordering::Relaxed);
        // If the queue is full or gone, the thread is awake or gone.
        let _ = self.queue.try_send(None);
    }

    pub(crate) async fn closed(&self) {
        let _ = self.controls.state.subscribe().wait_for(|state| matches!(state, State::Stopped(_))).await;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_shard_whose_writer_is_stuck_refuses_at_once_when_its_queue_is_full() {
        let (queue, requests) = sync_channel(QUEUE);
        let shard = Shard { number: 3, controls: Controls::new(), queue, waiting: Gauge::default() };
        shard.controls.set(State::Serving);
        let ask = || shard.ask(Request::Shard(None)).now_or_never();
        assert!((0..QUEUE).all(|_| ask().is_none()));
        assert_eq!(ask().unwrap().unwrap_err().detail, "shard 3 is overloaded");
        assert_eq!(shard.waiting.get(), QUEUE as i64);
        requests.recv().unwrap();
        assert!(ask().is_none());
    }
}
