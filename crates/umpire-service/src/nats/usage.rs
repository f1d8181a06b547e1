//! How full the queues and NATS's store are, for `/metrics`.

use async_nats::jetstream::stream::Info;
use serde_json::Value;

use super::{Nats, in_time, streams::limit_before_trim};

impl Nats {
    /// How many replays a shard has queued, and the age of the oldest in seconds.
    pub(crate) async fn backlog(&self, shard: u16) -> Result<(u64, i64), String> {
        let stream = self.stream(self.replays_config(shard)).await?;
        let state = &stream.cached_info().state;
        let age = self.clock.now() / 1_000 - state.first_timestamp.unix_timestamp();
        Ok((state.messages, if state.messages == 0 { 0 } else { age.max(0) }))
    }

    /// The numbers of the first and the last message in a shard's queue, unless none is waiting.
    pub(crate) async fn waiting(&self, shard: u16) -> Result<Option<std::ops::RangeInclusive<u64>>, String> {
        let stream = self.stream(self.replays_config(shard)).await?;
        let state = &stream.cached_info().state;
        Ok((state.messages > 0).then_some(state.first_sequence..=state.last_sequence))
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
