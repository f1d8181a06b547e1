//! A queued message, which leaves the queue only when every replay in it is done with.

use std::sync::{Arc, Mutex};

use async_nats::jetstream::{AckKind, Message};
use bytes::Bytes;
use umpire_protocol::Instant;

use super::ACK_WAIT;
use crate::{queued, system::lock};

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
    /// How many replays are still in hand, and what the others came to.
    progress: Mutex<(usize, Next)>,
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
        let delivery = Arc::new(Delivery { message, progress: Mutex::new((replays.len(), Next::Remove)) });
        replays.into_iter().map(move |bytes| Self { bytes, delivery: delivery.clone() })
    }

    /// Whether a gateway may still be waiting for the receipt. In a backlog none is.
    pub(super) fn is_awaited(&self, now: Instant) -> bool {
        let info = self.delivery.message.info();
        !info.is_ok_and(|info| now / 1_000 - info.published.unix_timestamp() > AWAITED_SECONDS)
    }

    /// Keeps the message from other workers for as long as this is awaited.
    pub(super) async fn hold(&self) -> std::convert::Infallible {
        loop {
            tokio::time::sleep(ACK_WAIT / 3).await;
            let _ = self.delivery.message.ack_with(AckKind::Progress).await;
        }
    }

    /// If the acknowledgement is lost, the message comes again, and its settled replays only get their receipts.
    pub(super) async fn finish(self, next: Next) {
        let (left, next) = {
            let mut progress = lock(&self.delivery.progress);
            *progress = (progress.0 - 1, progress.1.max(next));
            *progress
        };
        let kind = match next {
            _ if left > 0 => return,
            Next::Remove => AckKind::Ack,
            Next::RetryLater => AckKind::Nak(Some(ACK_WAIT)),
            Next::RetryNow => AckKind::Nak(None),
        };
        let _ = self.delivery.message.ack_with(kind).await;
    }
}
