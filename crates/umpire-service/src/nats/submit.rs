//! The gateway's end of the REPLAYS streams: queues a replay, and listens for its receipt.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use async_nats::jetstream::context::PublishErrorKind;
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::oneshot;
use umpire_protocol::{Refusal, api::Receipt};

use super::{Nats, in_time};
use crate::{
    Error,
    queued::QueuedReplay,
    system::lock,
    wire::{self, Fallible},
};

type Waiting = Arc<Mutex<foldhash::HashMap<u64, oneshot::Sender<Bytes>>>>;

pub(crate) struct Submitter {
    nats: Nats,
    inbox: String,
    next: AtomicU64,
    waiting: Waiting,
}

/// A replay that JetStream holds.
pub(crate) struct Pending<'a> {
    submitter: &'a Submitter,
    number: u64,
    reply: oneshot::Receiver<Bytes>,
}

impl Submitter {
    /// Also returns the task that hands out receipts.
    pub(crate) async fn new(nats: Nats) -> Result<(Self, impl Future<Output = ()>), Error> {
        let (inbox, waiting) = (nats.client.new_inbox(), Waiting::default());
        let subscribed = in_time(nats.client.subscribe(format!("{inbox}.*"))).await;
        let mut replies = subscribed
            .map_err(|problem| Error::Unavailable(format!("can't subscribe in NATS: {problem}")))?;
        let shared = waiting.clone();
        let hand_out = async move {
            while let Some(message) = replies.next().await {
                let number = message.subject.rsplit('.').next().and_then(|number| number.parse().ok());
                if let Some(reply) = number.and_then(|number: u64| lock(&shared).remove(&number)) {
                    let _ = reply.send(message.payload);
                }
            }
        };
        Ok((Self { nats, inbox, next: AtomicU64::new(0), waiting }, hand_out))
    }

    /// Returns once JetStream has acknowledged the replay.
    pub(crate) async fn queue(&self, shard: u16, mut replay: QueuedReplay) -> Result<Pending<'_>, Refusal> {
        self.nats.check()?;
        let (number, (sender, reply)) = (self.next.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        lock(&self.waiting).insert(number, sender);
        let pending = Pending { submitter: self, number, reply };
        replay.reply_to = Some(format!("{}.{number}", self.inbox));
        // No message id: a repeat must reach the shard to get its receipt, and the shard pays only once.
        let publish = async {
            self.nats
                .jetstream
                .publish(self.nats.names.replays(shard).1, replay.to_bytes().into())
                .await?
                .await
        };
        let explained = async {
            publish.await.map_err(|error| match error.kind() {
                PublishErrorKind::StreamNotFound => "its stream is not answering".to_owned(),
                _ => error.to_string(),
            })
        };
        in_time(explained).await.map_err(|problem| {
            Refusal::unavailable(format!("shard {shard}'s queue can't take the replay: {problem}"))
        })?;
        Ok(pending)
    }
}

impl Pending<'_> {
    /// Waits, without limit, for what the shard said.
    pub(crate) async fn receipt(&mut self) -> Option<Result<Receipt, Refusal>> {
        let message = (&mut self.reply).await.ok()?;
        wire::decode(&message).ok().map(|Fallible(receipt)| receipt)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        lock(&self.submitter.waiting).remove(&self.number);
    }
}
