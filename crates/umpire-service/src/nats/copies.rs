//! Reads one message of a replicated stream from all its servers, to see that they agree.
//!
//! A stream's leader answers ordinary reads alone. A direct read goes to any of its servers at random, and doesn't
//! say which, so this asks many times. Consumers would name their servers, but NATS can leave one half made when a server
//! stalls, and that server then fails its health check for good.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use async_nats::jetstream::stream::Stream;
use futures_util::{StreamExt, stream::FuturesUnordered};

use super::in_time;

/// All of so many reads go to the same one server of three about once in 40 million rounds.
const ROUND: usize = 16;
/// The least time to wait for a read before sending another beside it, as its server may be frozen.
const LEAST_PATIENCE: Duration = Duration::from_millis(50);
const BYTES_AT_ONCE: usize = 256 << 10;
const MOST_READS: usize = 4 * ROUND;

/// The different copies of message `sequence` that one round of reads finds.
pub(crate) async fn copies(stream: &Stream, sequence: u64) -> Result<Vec<Vec<u8>>, String> {
    let info = stream.cached_info();
    let followers = info.cluster.iter().flat_map(|cluster| &cluster.replicas);
    // A server takes no direct reads until it has caught up.
    if 2 * (1 + followers.filter(|follower| follower.current).count()) <= info.config.num_replicas {
        return Err("most of its servers are down or behind".to_owned());
    }
    // The leader's answer shows how long one takes, so that a slow link isn't flooded.
    let began = Instant::now();
    let mut found = vec![in_time(stream.get_raw_message(sequence)).await?.payload];
    let patience = LEAST_PATIENCE.max(2 * began.elapsed());
    let at_once = (BYTES_AT_ONCE / (1 + found[0].len())).clamp(1, ROUND);
    let ask = || in_time(stream.direct_get(sequence));
    let mut reads: FuturesUnordered<_> = (1..at_once).map(|_| ask()).collect();
    for _ in 0..MOST_READS {
        reads.push(ask());
        if let Ok(Some(Ok(message))) = tokio::time::timeout(patience, reads.next()).await {
            found.push(message.payload);
        }
        if found.len() > ROUND {
            return Ok(BTreeSet::from_iter(found).into_iter().map(Vec::from).collect());
        }
    }
    Err(format!("too few reads of message {sequence} were answered"))
}
