//! Puts replays in a shard's queue, many to a message when they come quickly.
//!
//! Each message costs a synced write on every NATS server, and so does its removal. A replay is sent at once if
//! nothing is on its way, and otherwise goes with all the others that arrive meanwhile.

use async_nats::jetstream::context::PublishErrorKind;
use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};

use super::{Nats, in_time};
use crate::nats::queued;

/// A larger replay has a message to itself, so that a nearly full queue refuses it and not its neighbours.
const LARGEST_SHARING_BYTES: usize = 16 << 10;
/// A bundle takes no more replays once it has this much.
const FULL_BYTES: usize = 128 << 10;

/// Why a replay has no place in the queue.
#[derive(Clone)]
pub(super) struct NotQueued {
    pub(super) problem: String,
    /// False if JetStream never answered, and may have it all the same.
    pub(super) is_certain: bool,
}

/// The message's number in the stream.
type Placed = Result<u64, NotQueued>;

/// One shard's way into its queue.
pub(super) struct Bundler {
    nats: Nats,
    shard: u16,
    /// The gateway's connections bound it, as each waits for its answer.
    waiting: mpsc::UnboundedSender<(Bytes, oneshot::Sender<Placed>)>,
}

impl Bundler {
    /// Also returns the task that sends the bundles.
    pub(super) fn new(nats: Nats, shard: u16) -> (Self, impl Future<Output = ()>) {
        let (waiting, mut replays) = mpsc::unbounded_channel::<(Bytes, oneshot::Sender<Placed>)>();
        let bundler = Self { nats: nats.clone(), shard, waiting };
        let send = async move {
            while let Some(first) = replays.recv().await {
                let mut bytes = 0;
                let all = std::iter::once(first).chain(std::iter::from_fn(|| replays.try_recv().ok()));
                let mut messages = Vec::new();
                let mut senders = Vec::new();
                // One whose request has been given up was never promised a place.
                for (message, sender) in all.filter(|(_, sender)| !sender.is_closed()) {
                    bytes += message.len();
                    messages.push(message);
                    senders.push(sender);
                    if bytes >= FULL_BYTES {
                        break;
                    }
                }
                if !messages.is_empty() {
                    let placed = publish(&nats, shard, queued::bundle(&messages)).await;
                    senders.into_iter().for_each(|sender| drop(sender.send(placed.clone())));
                }
            }
        };
        (bundler, send)
    }

    /// Returns once JetStream has acknowledged the replay.
    pub(super) async fn queue(&self, replay: Bytes) -> Placed {
        if replay.len() > LARGEST_SHARING_BYTES {
            return publish(&self.nats, self.shard, replay).await;
        }
        let (sender, placed) = oneshot::channel();
        // If the task has ended, the sender is dropped, which the wait then reports.
        let _ = self.waiting.send((replay, sender));
        in_time(placed).await.map_err(unanswered)?
    }
}

fn unanswered(problem: String) -> NotQueued {
    NotQueued { problem, is_certain: false }
}

/// No message id: a repeat must reach the shard to get its receipt, and the shard pays only once.
async fn publish(nats: &Nats, shard: u16, message: Bytes) -> Placed {
    let published = async { nats.jetstream.publish(nats.names.replays(shard).1, message).await?.await };
    let answer = in_time(async { Ok::<_, String>(published.await) }).await.map_err(unanswered)?;
    answer.map(|ack| ack.sequence).map_err(|error| NotQueued {
        is_certain: error.kind() != PublishErrorKind::TimedOut,
        problem: match error.kind() {
            PublishErrorKind::StreamNotFound => "its stream is not answering".to_owned(),
            _ => error.to_string(),
        },
    })
}
