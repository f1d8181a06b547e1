//! The gateway's end of the REPLAYS streams: queues a replay, and listens for its receipt.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use async_nats::jetstream::stream::RawMessageErrorKind;
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::{sync::oneshot, task::JoinSet};
use umpire_calls::wire::{self, Fallible};
use umpire_core::{Code, PlayerId, Refusal, Ticket};
use umpire_economy::Receipt;

use super::{
    Nats,
    bundles::Bundler,
    in_time,
    waiting::{Obstacle, Unanswered, Waiting},
};
use crate::{
    Error,
    host::system::lock,
    nats::queued::{self, QueuedReplay},
};

/// What a message takes in a stream, beyond its payload.
const OVERHEAD_BYTES: usize = 128;
const RETRY_AFTER_MS: u64 = 5_000;

type Listeners = Arc<Mutex<foldhash::HashMap<u64, oneshot::Sender<Bytes>>>>;

pub(crate) struct Submitter {
    nats: Nats,
    /// One for each shard.
    bundlers: Vec<Bundler>,
    inbox: String,
    next: AtomicU64,
    listeners: Listeners,
    waiting: Mutex<Waiting>,
}

pub(crate) enum Submitted<'a> {
    Queued(Pending<'a>),
    /// The same replay is still in the queue.
    AlreadyQueued,
}

/// A replay on its way to JetStream, or held there.
pub(crate) struct Pending<'a> {
    submitter: &'a Submitter,
    player: &'a PlayerId,
    number: u64,
    /// Its place in the queue, once JetStream has said.
    sequence: Option<u64>,
    /// Whether it is known not to be in the queue. One whose publish was given up may be there all the same.
    is_gone: bool,
    reply: oneshot::Receiver<Bytes>,
}

impl Submitter {
    /// Also returns the task that sends bundles and hands out receipts.
    pub(crate) async fn new(nats: Nats, shards: u16) -> Result<(Self, impl Future<Output = ()>), Error> {
        let (inbox, listeners) = (nats.client.new_inbox(), Listeners::default());
        let subscribed = in_time(nats.client.subscribe(format!("{inbox}.*"))).await;
        let mut replies = subscribed
            .map_err(|problem| Error::Unavailable(format!("can't subscribe in NATS: {problem}")))?;
        let shared = listeners.clone();
        let hand_out = async move {
            while let Some(message) = replies.next().await {
                let number = message.subject.rsplit('.').next().and_then(|number| number.parse().ok());
                if let Some(reply) = number.and_then(|number: u64| lock(&shared).remove(&number)) {
                    let _ = reply.send(message.payload);
                }
            }
        };
        let (bundlers, sending): (_, Vec<_>) =
            (0..shards).map(|shard| Bundler::new(nats.clone(), shard)).unzip();
        let work = async move {
            let sending: JoinSet<()> = sending.into_iter().collect();
            tokio::join!(hand_out, sending.join_all());
        };
        Ok((
            Self { nats, bundlers, inbox, next: AtomicU64::new(0), listeners, waiting: Mutex::default() },
            work,
        ))
    }

    /// Returns once JetStream has acknowledged the replay.
    pub(crate) async fn queue<'a>(
        &'a self,
        shard: u16,
        ticket: &'a Ticket,
        mut replay: QueuedReplay,
    ) -> Result<Submitted<'a>, Refusal> {
        self.nats.check()?;
        let refused =
            |problem| Refusal::unavailable(format!("shard {shard}'s queue can't take the replay: {problem}"));
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        replay.reply_to = Some(format!("{}.{number}", self.inbox));
        let message = replay.to_bytes();
        let unanswered = Unanswered {
            number,
            session: ticket.session,
            digest: replay.digest(),
            bytes: message.len() + OVERHEAD_BYTES,
            sequence: None,
            since: std::time::Instant::now(),
        };
        match self.make_way(shard, &ticket.player, unanswered).await.map_err(refused)? {
            None => {}
            Some(Obstacle::SameIsQueued) => return Ok(Submitted::AlreadyQueued),
            Some(Obstacle::TooManyCopies) => {
                return Err(too_many("this session has other replays waiting to be settled"));
            }
            Some(Obstacle::TooManyBytes) => {
                return Err(too_many("this player has too many replays waiting to be settled"));
            }
        }
        let (sender, reply) = oneshot::channel();
        lock(&self.listeners).insert(number, sender);
        let mut pending = Pending {
            submitter: self,
            player: &ticket.player,
            number,
            sequence: None,
            is_gone: false,
            reply,
        };
        let placed = self.bundlers[usize::from(shard)].queue(message.into()).await;
        pending.is_gone = placed.as_ref().is_err_and(|failure| failure.is_certain);
        pending.sequence = Some(placed.map_err(|failure| refused(failure.problem))?);
        Ok(Submitted::Queued(pending))
    }

    /// Counts a replay as the player's, unless an earlier one that is still queued stands in its way.
    async fn make_way(
        &self,
        shard: u16,
        player: &PlayerId,
        replay: Unanswered,
    ) -> Result<Option<Obstacle>, String> {
        loop {
            let Err((obstacle, cause)) = lock(&self.waiting).add(player, replay) else { return Ok(None) };
            match cause {
                Some(earlier) if !self.is_queued(shard, earlier).await? => {
                    lock(&self.waiting).remove(player, |other| other.number == earlier.number);
                }
                _ => return Ok(Some(obstacle)),
            }
        }
    }

    /// Whether a replay that this gateway queued is still there. A stream that was lost and made again reuses its numbers.
    async fn is_queued(
        &self,
        shard: u16,
        Unanswered { number, sequence, .. }: Unanswered,
    ) -> Result<bool, String> {
        let Some(sequence) = sequence else { return Ok(true) };
        let stream =
            in_time(self.nats.jetstream.get_stream_no_info(self.nats.names.replays(shard).0)).await?;
        let found = in_time(async {
            match stream.get_raw_message(sequence).await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
                found => found.map(Some),
            }
        });
        let replays =
            found.await?.and_then(|message| queued::unbundle(&message.payload).ok()).unwrap_or_default();
        let subject = format!("{}.{number}", self.inbox);
        Ok(replays
            .iter()
            .filter_map(|replay| QueuedReplay::read(replay).ok()?.reply_to)
            .any(|other| other == subject))
    }

    pub(crate) fn forget_old(&self) {
        lock(&self.waiting).forget_old();
    }
}

fn too_many(detail: &str) -> Refusal {
    Refusal::new(Code::RateLimited, detail).retry_after(RETRY_AFTER_MS)
}

impl Pending<'_> {
    /// Waits, without limit, for what the shard said.
    pub(crate) async fn receipt(&mut self) -> Option<Result<Receipt, Refusal>> {
        let message = (&mut self.reply).await.ok()?;
        self.is_gone = true;
        wire::decode(&message).ok().map(|Fallible(receipt)| receipt)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        lock(&self.submitter.listeners).remove(&self.number);
        let mut waiting = lock(&self.submitter.waiting);
        if self.is_gone {
            waiting.remove(self.player, |replay| replay.number == self.number);
        } else if let Some(sequence) = self.sequence {
            waiting.leave(self.player, self.number, sequence);
        }
    }
}
