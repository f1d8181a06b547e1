//! A shard's EVENTS stream, as its owner's thread sees it.

use std::time::{Duration, Instant};

use async_nats::jetstream::{
    context::PublishErrorKind,
    message::PublishMessage,
    stream::{RawMessageErrorKind, Stream},
};
use bytes::Bytes;
use futures_util::future::join_all;
use tokio::runtime::Handle;
use umpire_calls::{Call, Pause};
use umpire_ledger::Commit;

use crate::{
    host::system::random,
    nats::{Nats, in_time, streams::SET_UP_FOR},
    shard::{
        Controls, Standing, State,
        replica::{Outage, Replica},
    },
};

/// About what is asked for at once. It crosses a slow link well within the timeout.
const WINDOW_BYTES: usize = 2 << 20;
/// If all of so many turn out to be large, they are still less than NATS lets a client have pending.
const WIDEST_WINDOW: usize = 32;
/// Longer than an election. The stream may then be out of reach for this process alone.
const LET_OTHERS_TRY_AFTER: Duration = Duration::from_secs(10);
/// A read returns once it has this much.
const READ_BYTES: usize = 8 << 20;

pub(crate) struct EventsStream {
    nats: Nats,
    shard: u16,
    controls: Controls,
    runtime: Handle,
    failing_since: Option<Instant>,
    /// The standing to go back to, while the shard is called failed because the stream doesn't answer.
    standing: Option<Standing>,
}

impl EventsStream {
    pub(crate) fn new(nats: Nats, shard: u16, controls: Controls) -> Self {
        Self { nats, shard, controls, runtime: Handle::current(), failing_since: None, standing: None }
    }

    fn run<T>(&mut self, exchange: impl AsyncFnOnce(&Nats) -> Result<T, String>) -> Result<T, Outage> {
        self.nats.check().map_err(|refusal| Outage(refusal.detail))?;
        let done = self
            .runtime
            .block_on(exchange(&self.nats))
            .map_err(|problem| Outage(format!("the EVENTS stream: {problem}")))?;
        self.failing_since = None;
        if let Some(standing) = self.standing.take() {
            self.controls.set_standing(standing);
        }
        Ok(done)
    }
}

/// The stream, if it has a leader. With none, any replica may describe it, however far behind it is.
fn led(stream: Stream) -> Result<Stream, String> {
    let info = stream.cached_info();
    let leaderless = info.cluster.as_ref().is_some_and(|cluster| cluster.leader.is_none());
    if leaderless && info.config.num_replicas > 1 { Err("it has no leader".to_owned()) } else { Ok(stream) }
}

/// A message, as the leader has it.
async fn message<I>(stream: &Stream<I>, number: u64) -> Result<Option<Vec<u8>>, String> {
    in_time(async {
        match stream.get_raw_message(number).await {
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
            found => found.map(|message| Some(message.payload.into())),
        }
    })
    .await
}

/// A publish that the stream takes only if the commit before this one is its last.
fn in_its_place(commit: &Commit) -> PublishMessage {
    PublishMessage::build()
        .payload(Bytes::copy_from_slice(commit.bytes()))
        .expected_last_sequence(commit.number() - 1)
}

impl Replica for EventsStream {
    fn last(&mut self) -> Result<u64, Outage> {
        // A former owner may have died while it was trimming, and its limit must go before the next commit.
        let shard = self.shard;
        Ok(self
            .run(async |nats| led(nats.events_without_limit(shard).await?))?
            .cached_info()
            .state
            .last_sequence)
    }

    fn first(&mut self) -> Result<u64, Outage> {
        let shard = self.shard;
        Ok(self
            .run(async |nats| led(nats.events_without_limit(shard).await?))?
            .cached_info()
            .state
            .first_sequence
            .max(1))
    }

    fn trim(&mut self, keep: u64) -> Result<(), Outage> {
        let shard = self.shard;
        self.run(async |nats| nats.trim_events(shard, keep).await)
    }

    fn read(&mut self, from: u64, count: u64) -> Result<Vec<Vec<u8>>, Outage> {
        let name = self.nats.names.events(self.shard).0;
        self.run(async |nats| {
            let stream = &in_time(nats.jetstream.get_stream_no_info(name)).await?;
            let mut messages: Vec<Vec<u8>> = Vec::new();
            let mut numbers = from..from + count;
            let mut window = 4;
            while !numbers.is_empty() && messages.iter().map(Vec::len).sum::<usize>() < READ_BYTES {
                let mut largest = 1;
                for answer in
                    join_all(numbers.by_ref().take(window).map(|number| message(stream, number))).await
                {
                    match answer {
                        Ok(Some(message)) => {
                            largest = largest.max(message.len());
                            messages.push(message);
                        }
                        Err(problem) if messages.is_empty() => return Err(problem),
                        // What has come is kept, so that even the slowest link gets on.
                        Ok(None) | Err(_) => return Ok(messages),
                    }
                }
                window = (WINDOW_BYTES / largest).clamp(1, WIDEST_WINDOW.min(2 * window));
            }
            Ok(messages)
        })
    }

    fn publish_all(&mut self, commits: &[Commit]) -> usize {
        let subject = self.nats.names.events(self.shard).1;
        // Each names the one before it, so that it can't land on a rival's commit. No id is ever used again.
        let run = hex::encode(random::<8>());
        let id = |number: u64| format!("{run}-{number}");
        let mut placed = 0;
        // Whoever asked goes on from the first that isn't known to be in, and then meets any error again.
        let _ = self.run(async |nats| {
            let mut acks = Vec::new();
            for commit in commits {
                let mut message = in_its_place(commit).message_id(id(commit.number()));
                if !acks.is_empty() {
                    message = message.expected_last_message_id(id(commit.number() - 1));
                }
                acks.push(in_time(nats.jetstream.send_publish(subject.clone(), message)).await?);
            }
            for ack in acks {
                in_time(ack.into_future()).await?;
                placed += 1;
            }
            Ok(())
        });
        placed
    }

    fn publish(&mut self, commit: &Commit) -> Result<bool, Outage> {
        let shard = self.shard;
        let subject = self.nats.names.events(shard).1;
        // No message id: it would answer the loser of a race with a successful duplicate.
        let message = in_its_place(commit);
        self.run(async |nats| {
            let sent = in_time(async {
                Ok::<_, String>(async { nats.jetstream.send_publish(subject, message).await?.await }.await)
            });
            match sent.await? {
                Ok(ack) => Ok(ack.sequence == commit.number()),
                Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(false),
                // NATS may have lost its store. The next try then finds a stream that is behind, which is filled again.
                Err(error) => nats.events_without_limit(shard).await.and(Err(error.to_string())),
            }
        })
    }

    fn ask_for_gap(&mut self) {
        let subject = self.nats.names.requests(self.shard);
        // If this is lost, the next try at taking over asks again.
        let _ = self.run(async |nats| in_time(nats.client.publish(subject, Pause {}.encode().into())).await);
        std::thread::sleep(Duration::from_millis(50));
    }

    fn wait_out(&mut self, Outage(problem): &Outage) -> bool {
        // An opening sits out an election before it reports the shard as stopped.
        let failing_for = self.failing_since.get_or_insert_with(Instant::now).elapsed();
        let lasting = failing_for > SET_UP_FOR;
        if failing_for > LET_OTHERS_TRY_AFTER && self.standing.is_none() {
            self.standing = Some(self.controls.holding().standing);
            self.controls.set_standing(Standing::Failed);
        }
        let opening = *self.controls.state.borrow() == State::Opening;
        if (!opening || lasting) && self.controls.set(State::Waiting(problem.clone())) {
            tracing::warn!(shard = self.shard, problem, "shard is waiting for NATS");
        }
        std::thread::sleep(Duration::from_millis(if opening { 500 } else { 100 }));
        !self.controls.is_closing()
    }
}
