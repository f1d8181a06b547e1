//! A queued message, which leaves the queue only when every replay in it is done with.

use std::sync::{Arc, Mutex, Weak};

use async_nats::jetstream::{AckKind, Message};
use bytes::Bytes;
use umpire_core::Instant;

use super::ACK_WAIT;
use crate::{
    host::system::lock,
    nats::{in_time, queued},
};

/// Longer than a gateway waits, with room for clocks that disagree.
const AWAITED_SECONDS: i64 = 10;

/// What is to become of a replay. Its message goes by the last of these that any of its replays has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Next {
    Remove,
    RetryLater,
    RetryNow,
}

struct Delivery {
    message: Message,
    replays: usize,
    /// The replays that are no longer in hand, and what is to become of each.
    finished: Mutex<Vec<(Bytes, Next)>>,
}

impl Delivery {
    /// Puts replays at the back of the queue, in a message of their own.
    async fn requeue(&self, replays: &[Bytes]) -> Result<(), String> {
        let Message { message, context } = &self.message;
        let published =
            async { context.publish(message.subject.clone(), queued::bundle(replays)).await?.await };
        in_time(published).await.map(drop)
    }
}

/// The messages that may be in hand for longer than [`ACK_WAIT`].
#[derive(Default)]
pub(super) struct Slow(Mutex<Vec<Weak<Delivery>>>);

impl Slow {
    pub(super) fn add(&self, part: &Part) {
        let mut deliveries = lock(&self.0);
        // A message's replays come one after another.
        if deliveries.last().is_none_or(|last| last.as_ptr() != Arc::as_ptr(&part.delivery)) {
            deliveries.push(Arc::downgrade(&part.delivery));
        }
    }

    /// Tells NATS that each is still being worked on.
    pub(super) async fn remind(&self) {
        let mut in_hand = Vec::new();
        lock(&self.0).retain(|delivery| delivery.upgrade().map(|delivery| in_hand.push(delivery)).is_some());
        for delivery in in_hand {
            let _ = delivery.message.ack_with(AckKind::Progress).await;
        }
    }
}

/// One replay of a message. If it is dropped unfinished, the message comes again after [`ACK_WAIT`].
pub(super) struct Part {
    pub(super) bytes: Bytes,
    delivery: Arc<Delivery>,
}

impl Part {
    /// A bundle that can't be read, or is empty, is one part, which then can't be read either.
    pub(super) fn all_of(message: Message) -> impl Iterator<Item = Self> {
        let replays = queued::unbundle(&message.payload).ok().filter(|replays| !replays.is_empty());
        let replays = replays.unwrap_or_else(|| vec![message.payload.clone()]);
        let delivery = Arc::new(Delivery { message, replays: replays.len(), finished: Mutex::default() });
        replays.into_iter().map(move |bytes| Self { bytes, delivery: delivery.clone() })
    }

    /// Whether a gateway may still be waiting for the receipt. In a backlog none is.
    pub(super) fn is_awaited(&self, now: Instant) -> bool {
        let info = self.delivery.message.info();
        !info.is_ok_and(|info| now / 1_000 - info.published.unix_timestamp() > AWAITED_SECONDS)
    }

    /// How many replays its message has.
    pub(super) fn replays_in_message(&self) -> usize {
        self.delivery.replays
    }

    /// Moves some replays of one shard to the back of its queue, in one message.
    pub(super) async fn rebundle(parts: Vec<Self>) {
        let Some(first) = parts.first() else { return };
        let moved =
            first.delivery.requeue(&Vec::from_iter(parts.iter().map(|part| part.bytes.clone()))).await;
        for part in parts {
            part.finish(if moved.is_ok() { Next::Remove } else { Next::RetryLater }).await;
        }
    }

    /// If the acknowledgement is lost, the message comes again, and its settled replays only get their receipts.
    pub(super) async fn finish(self, next: Next) {
        let Self { bytes, delivery } = self;
        let finished = {
            let mut finished = lock(&delivery.finished);
            finished.push((bytes, next));
            if finished.len() < delivery.replays {
                return;
            }
            std::mem::take(&mut *finished)
        };
        let (waiting, nexts): (Vec<_>, Vec<_>) =
            finished.into_iter().filter(|&(_, next)| next != Next::Remove).unzip();
        let kind = match nexts.into_iter().max().unwrap_or(Next::Remove) {
            Next::Remove => AckKind::Ack,
            // These may wait for days, and their neighbours must not be settled or recorded again all that time.
            Next::RetryLater
                if waiting.len() < delivery.replays && delivery.requeue(&waiting).await.is_ok() =>
            {
                AckKind::Ack
            }
            Next::RetryLater => AckKind::Nak(Some(ACK_WAIT)),
            Next::RetryNow => AckKind::Nak(None),
        };
        let _ = delivery.message.ack_with(kind).await;
    }
}
