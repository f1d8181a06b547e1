//! Pulling a shard's replays from its queue, within whatever limits the server sets.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use async_nats::jetstream::{
    ErrorCode,
    consumer::{AckPolicy, pull},
    stream::ConsumerErrorKind,
};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::{sync::watch, task::JoinSet};
use umpire_core::Refusal;

use super::{ACK_WAIT, Part, RETRY_AFTER, Worker};
use crate::{host::system::lock, nats::in_time};

/// The durable consumer that all workers of a shard share.
const CONSUMER: &str = "workers";
/// Counted in replays, however many share a message.
const BATCH: usize = 512;
/// Batches in hand at once, so that one is judged while another commits.
const BATCHES: usize = 8;
const PREFETCH_BYTES: usize = 4 << 20;
const MOST_UNACKNOWLEDGED: i64 = 32_768;
/// Failing for this long is a stall. Longer than any one try takes, so going this long without failing ends one.
const STALL: Duration = Duration::from_secs(7);

/// The shards whose replays this process can't pull, and why.
#[derive(Clone, Default)]
pub(crate) struct Stalls(Arc<Mutex<BTreeMap<u16, String>>>);

impl Stalls {
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        lock(&self.0).first_key_value().map_or(Ok(()), |(shard, problem)| {
            Err(Refusal::unavailable(format!("the worker can't pull shard {shard}'s replays: {problem}")))
        })
    }
}

impl Worker {
    /// Works on a shard's queue until told to stop, and then finishes what is in hand.
    pub(crate) async fn consume(self, stalls: Stalls, mut stop: watch::Receiver<bool>) {
        let worker = Arc::new(self);
        let mut batches = JoinSet::new();
        let work = async {
            let mut failing_since = None;
            loop {
                let mut pulling = std::pin::pin!(worker.pull(&mut batches));
                let problem = match tokio::time::timeout(STALL, &mut pulling).await {
                    Ok(problem) => problem,
                    Err(_) => {
                        failing_since = None;
                        lock(&stalls.0).remove(&worker.shard);
                        pulling.await
                    }
                };
                if failing_since.get_or_insert_with(Instant::now).elapsed() > STALL
                    && lock(&stalls.0).insert(worker.shard, problem.clone()).is_none()
                {
                    tracing::error!(shard = worker.shard, problem, "the worker can't pull replays");
                }
                tokio::time::sleep(RETRY_AFTER).await;
            }
        };
        tokio::select! {
            _ = work => {}
            _ = worker.keep_holding() => {}
            _ = stop.wait_for(|&stop| stop) => {}
        }
        // What isn't finished by then is delivered again.
        let _ = tokio::time::timeout(Duration::from_secs(2), batches.join_all()).await;
    }

    async fn messages(&self) -> Result<pull::Stream, String> {
        let stream = self.nats.stream(self.nats.replays_config(self.shard)).await?;
        let config = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: ACK_WAIT,
            max_deliver: -1,
            max_ack_pending: MOST_UNACKNOWLEDGED,
            // On disk, each delivery and acknowledgement would be a synced write on every server. The replays are in the
            // stream, so a consumer that forgets its place only delivers again those that still wait.
            memory_storage: stream.cached_info().config.num_replicas > 1,
            ..pull::Config::default()
        };
        let consumer = in_time(async {
            match stream.get_or_create_consumer(CONSUMER, config.clone()).await {
                Err(error) if matches!(error.kind(), ConsumerErrorKind::JetStream(why) if why.error_code() == ErrorCode::CONSUMER_MAX_PENDING_ACK_EXCESS) =>
                {
                    // With none asked for, the server gives its own limit.
                    stream
                        .get_or_create_consumer(CONSUMER, pull::Config { max_ack_pending: 0, ..config })
                        .await
                }
                consumer => consumer,
            }
        });
        let consumer = consumer.await?;
        let limits = &consumer.cached_info().config;
        let within = |wanted: usize, limit: i64| if limit > 0 { wanted.min(limit as usize) } else { wanted };
        let pulls = consumer
            .stream()
            .max_messages_per_batch(within(BATCHES * BATCH, limits.max_batch))
            .max_bytes_per_batch(within(PREFETCH_BYTES, limits.max_bytes));
        in_time(pulls.expires(Duration::from_secs(3)).heartbeat(Duration::from_secs(1)).messages()).await
    }

    /// Pulls until something goes wrong, and returns what.
    async fn pull(self: &Arc<Self>, batches: &mut JoinSet<()>) -> String {
        let mut chunks = match self.messages().await {
            Ok(messages) => {
                let parts = messages
                    .map_ok(|message| stream::iter(Part::all_of(message).map(Ok::<_, pull::MessagesError>)));
                parts.try_flatten().ready_chunks(BATCH)
            }
            Err(problem) => return problem,
        };
        loop {
            while batches.len() >= BATCHES {
                batches.join_next().await;
            }
            let Some(chunk) = chunks.next().await else { return "the subscription ended".to_owned() };
            let problem = chunk.iter().find_map(|part| part.as_ref().err().map(ToString::to_string));
            batches.spawn(self.clone().work(chunk.into_iter().flatten().collect()));
            if let Some(problem) = problem {
                return problem;
            }
        }
    }
}
