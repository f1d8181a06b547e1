//! Queues again the replays that NATS has passed over, and will never deliver.
//!
//! Before 2.11, a consumer whose leader changes can count a message as done with that nobody acknowledged. The message
//! stays in the stream for up to two minutes or so, and then the server removes it.

use std::{convert::Infallible, time::Duration};

use super::Worker;
use crate::nats::{CONSUMER, in_time};

const LOOK_EVERY: Duration = Duration::from_secs(3);
/// How long an acknowledged message may take to leave the stream. If it takes longer, it is settled twice, which pays once.
const REMOVAL: Duration = Duration::from_secs(1);
const MOST_AT_ONE_LOOK: usize = 64;

impl Worker {
    pub(super) async fn watch_for_skipped(&self) -> Infallible {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            // If NATS is out of reach, pulling says so.
            if let Err(problem) = self.requeue_skipped().await {
                tracing::debug!(shard = self.shard, problem, "can't look for skipped replays");
            }
        }
    }

    async fn requeue_skipped(&self) -> Result<(), String> {
        let (name, subject) = self.nats.names.replays(self.shard);
        let mut stream = in_time(self.nats.jetstream.get_stream(name)).await?;
        if stream.cached_info().state.messages == 0 {
            return Ok(());
        }
        let consumer = in_time(stream.consumer_info(CONSUMER)).await?;
        let passed = if consumer.num_ack_pending == 0 { consumer.delivered } else { consumer.ack_floor };
        if stream.cached_info().state.first_sequence > passed.stream_sequence {
            return Ok(());
        }

        tokio::time::sleep(REMOVAL).await;
        for _ in 0..MOST_AT_ONE_LOOK {
            let state = &in_time(stream.info()).await?.state;
            let sequence = state.first_sequence;
            if state.messages == 0 || sequence > passed.stream_sequence {
                break;
            }
            let message = in_time(stream.get_raw_message(sequence)).await?;
            tracing::warn!(
                shard = self.shard,
                sequence,
                "NATS may have passed over a message: queueing it again"
            );
            in_time(async { self.nats.jetstream.publish(subject.clone(), message.payload).await?.await })
                .await?;
            in_time(stream.delete_message(sequence)).await?;
        }
        Ok(())
    }
}
