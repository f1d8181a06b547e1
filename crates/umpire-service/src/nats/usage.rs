//! How full the queues and NATS's store are, for `/metrics`.

use async_nats::jetstream::stream::Info;
use serde_json::Value;

use super::{CONSUMER, Nats, in_time, streams::limit_before_trim};

impl Nats {
    /// How many replays a shard has queued, and the age of the oldest in seconds.
    pub(crate) async fn backlog(&self, shard: u16) -> Result<(u64, i64), String> {
        let stream = self.stream(self.replays_config(shard)).await?;
        let state = &stream.cached_info().state;
        let (mut depth, mut oldest) = (state.messages, state.first_timestamp);
        // After a fault, a 2.9 replica may keep acknowledged messages for good. The consumer knows what still waits.
        if depth > 0
            && let Ok(consumer) = in_time(stream.consumer_info(CONSUMER)).await
        {
            depth = depth.min(consumer.num_pending + consumer.num_ack_pending as u64);
            let next = consumer.ack_floor.stream_sequence + 1;
            if depth > 0 && next > state.first_sequence {
                oldest = in_time(stream.get_raw_message(next)).await.map_or(oldest, |message| message.time);
            }
        }
        let age = self.clock.now() / 1_000 - oldest.unix_timestamp();
        Ok((depth, if depth == 0 { 0 } else { age.max(0) }))
    }

    /// The numbers of the first and the last message in a shard's queue, unless none is waiting.
    pub(crate) async fn waiting(&self, shard: u16) -> Result<Option<std::ops::RangeInclusive<u64>>, String> {
        let stream = self.stream(self.replays_config(shard)).await?;
        let state = &stream.cached_info().state;
        if state.messages == 0 {
            return Ok(None);
        }
        let first = match in_time(stream.consumer_info(CONSUMER)).await {
            Ok(consumer) if consumer.num_pending == 0 && consumer.num_ack_pending == 0 => return Ok(None),
            Ok(consumer) => state.first_sequence.max(consumer.ack_floor.stream_sequence + 1),
            Err(_) => state.first_sequence,
        };
        Ok(Some(first..=state.last_sequence))
    }

    /// The share of its limit that the account's store has used, if it has a limit.
    pub(crate) async fn store_fill(&self) -> Result<Option<f64>, String> {
        // The client's own type for this has fields that NATS 2.9 doesn't send.
        let account: Value = in_time(self.jetstream.request("INFO", &())).await?;
        let tiers = account["tiers"].as_object().into_iter().flat_map(|tiers| tiers.values());
        let of = |tier: &Value| fill(tier["storage"].as_u64()?, tier["limits"]["max_storage"].as_i64()?);
        Ok(tiers.chain([&account]).filter_map(of).reduce(f64::max))
    }

    /// The same for a shard's EVENTS stream.
    pub(crate) async fn events_fill(&self, shard: u16) -> Result<Option<f64>, String> {
        let stream = self.stream(self.events_config(shard)).await?;
        let Info { config, state, .. } = stream.cached_info();
        Ok(fill(state.bytes, limit_before_trim(config).unwrap_or(config.max_bytes)))
    }
}

fn fill(used: u64, limit: i64) -> Option<f64> {
    (limit > 0).then(|| used as f64 / limit as f64)
}
