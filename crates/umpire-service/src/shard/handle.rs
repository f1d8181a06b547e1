//! How the rest of a process reaches a shard that it owns.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, mpsc::sync_channel},
};

use tokio::sync::oneshot;
use umpire_calls::Call;
use umpire_core::Refusal;

use super::{
    controls::{Controls, Order, Standing, State},
    core::{Core, Failure, task},
    readers::Readers,
    thread::{self, Plan, Queue, Thread},
};
use crate::{Error, auth::keys::Keyring};

/// The most tasks that wait for one shard. More are refused at once.
const QUEUE: usize = 8_192;

/// The writer, as a call sees it.
pub(super) type Writer<'a> = Core<'a, Thread>;

/// A call that a shard can carry out.
pub(crate) trait Answer: Call {
    fn answer(self, shard: &Shard) -> impl Future<Output = Result<Self::Reply, Refusal>> + Send;
}

/// A handle on a shard that this process owns, or may come to.
#[derive(Clone)]
pub(crate) struct Shard {
    pub(crate) number: u16,
    pub(crate) controls: Controls,
    pub(super) keyring: Arc<Keyring>,
    pub(super) readers: Readers,
    /// A repeated grant or spend reads its first answer, and must not wait behind staff.
    pub(super) repeat_readers: Readers,
    pub(super) board_readers: Readers,
    /// Whether another process could take it over.
    pub(super) has_replica: bool,
    queue: Queue,
}

impl Shard {
    /// Starts the shard's thread, which opens it.
    pub(crate) fn spawn(plan: Plan) -> Result<Self, Error> {
        let (sender, tasks) = sync_channel(QUEUE);
        let number = plan.claim.shard;
        let waiting = plan.metrics.shard_waiting.get_or_create_owned(&[("shard", number)]);
        let queue = Queue { shard: number, sender, waiting };
        let shard = Self {
            number,
            controls: plan.controls.clone(),
            keyring: plan.keyring.clone(),
            readers: Readers::new(),
            repeat_readers: Readers::new(),
            board_readers: Readers::new(),
            has_replica: plan.claim.replica.is_some(),
            queue: queue.clone(),
        };
        let runtime = tokio::runtime::Handle::current();
        let run = move || {
            let _inside = runtime.enter();
            let controls = plan.controls.clone();
            let ended = catch_unwind(AssertUnwindSafe(|| thread::run(plan, queue, tasks)));
            if ended.is_err() {
                controls.set_standing(Standing::Failed);
            }
            controls.set(State::Stopped(ended.unwrap_or_else(|_| "its writer panicked".to_owned())));
        };
        let spawned = std::thread::Builder::new().name(format!("shard-{number}")).spawn(run);
        spawned.map_err(|error| Error::Unavailable(format!("can't start shard {number}: {error}")))?;
        Ok(shard)
    }

    /// Waits until the shard serves or stands by, or has failed to open.
    pub(crate) async fn opened(&self) -> Result<(), Error> {
        let _ = self.controls.state.subscribe().wait_for(|state| *state != State::Opening).await;
        self.check_health().map_err(|refusal| Error::Unavailable(refusal.detail))
    }

    /// Says what is wrong with the shard, if anything is.
    pub(crate) fn check_health(&self) -> Result<(), Refusal> {
        let stands_by = *self.controls.state.borrow() == State::Standby;
        if stands_by { Ok(()) } else { self.check() }
    }

    /// Gives the shard an order, which it carries out between two batches.
    pub(crate) fn order(&self, order: Order) {
        let before = self.controls.order.send_replace(Some(order));
        if before.is_none_or(|before| before.part != order.part) {
            self.wake();
        }
    }

    fn wake(&self) {
        // If the queue is full or gone, the thread is awake or gone.
        let _ = self.queue.sender.try_send(None);
    }

    /// Says why the shard isn't serving, if it isn't.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let number = self.number;
        Err(Refusal::unavailable(match &*self.controls.state.borrow() {
            State::Serving => return Ok(()),
            State::Opening => format!("shard {number} is opening"),
            State::Standby => format!("shard {number} is moving to another process"),
            State::Waiting(problem) | State::Stopped(problem) => {
                format!("shard {number} has stopped: {problem}")
            }
        }))
    }

    /// Has the writer do `work`. The result comes only once all that it could have seen is durable.
    pub(super) async fn on_writer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Writer<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.on_writer_early(work, |_| false).await
    }

    /// The same, but a result that `is_harmless` comes at once. It may then show what is lost in the next moment.
    pub(super) async fn on_writer_early<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Writer<'_>) -> Result<T, Failure> + Send + 'static,
        is_harmless: fn(&T) -> bool,
    ) -> Result<T, Refusal> {
        self.check()?;
        let (sender, reply) = oneshot::channel();
        // Whoever asked may have gone. Their retry will get the same reply.
        let _still_waiting = self.queue.add(task(work, is_harmless, |result| drop(sender.send(result))))?;
        // The writer drops a reply when it can't vouch for it.
        reply.await.unwrap_or_else(|_| {
            self.check().and(Err(Refusal::unavailable(format!("shard {} was interrupted", self.number))))
        })
    }

    /// Tells the shard to finish what is queued, write its projections and close.
    pub(crate) fn close(&self) {
        self.controls.close();
        self.wake();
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
        let (sender, requests) = sync_channel(QUEUE);
        let shard = Shard {
            number: 3,
            controls: Controls::new(Default::default()),
            keyring: Arc::new(Keyring::new(&crate::KeyFile::fresh(umpire_core::LedgerId([0; 8]), 1), None)),
            readers: Readers::new(),
            repeat_readers: Readers::new(),
            board_readers: Readers::new(),
            has_replica: false,
            queue: Queue { shard: 3, sender, waiting: Default::default() },
        };
        shard.controls.set(State::Serving);
        let ask = || shard.on_writer(|_| Ok(())).now_or_never();
        assert!((0..QUEUE).all(|_| ask().is_none()));
        assert_eq!(ask().unwrap().unwrap_err().detail, "shard 3 is overloaded");
        assert_eq!(shard.queue.waiting.get(), QUEUE as i64);
        requests.recv().unwrap();
        assert!(ask().is_none());
    }
}
