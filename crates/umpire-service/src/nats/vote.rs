//! Reads one message of a replicated stream from most of its servers.
//!
//! A stream's leader answers ordinary reads alone. But a consumer with one replica is placed on one of the stream's
//! servers at random, reads that server's own copy, and says which server it is.

use std::collections::BTreeMap;

use async_nats::jetstream::{
    consumer::{AckPolicy, DeliverPolicy, pull},
    stream::Stream,
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};

use super::{TIMEOUT, in_time};

/// Consumers in hand at once, so that those placed on a server that is down don't hold up the rest.
const AT_ONCE: usize = 6;
/// Enough to reach each of three servers in all but one vote in 5,000. After that one, the caller asks again.
const MOST_CONSUMERS: usize = 24;

/// Message `sequence`, once more than half of the stream's servers have given the same one.
pub(super) async fn agreed(stream: &Stream, sequence: u64) -> Result<Bytes, String> {
    let servers = stream.cached_info().config.num_replicas;
    let mut answers =
        stream::repeat_with(|| ask_any(stream, sequence)).take(MOST_CONSUMERS).buffer_unordered(AT_ONCE);
    let (mut copies, mut problem) = (BTreeMap::new(), String::new());
    while let Some(answer) = answers.next().await {
        match answer {
            Ok((server, copy)) => drop(copies.insert(server, copy)),
            Err(failure) => problem = format!(" ({failure})"),
        }
        let holders = |copy| copies.values().filter(|&other| other == copy).count();
        if let Some(most) = copies.values().find(|&copy| 2 * holders(copy) > servers) {
            for (server, _) in copies.iter().filter(|&(_, copy)| copy != most) {
                let stream = &stream.cached_info().config.name;
                tracing::warn!(stream, sequence, server, "a NATS server's copy of a message was outvoted");
            }
            return Ok(most.clone());
        }
    }
    Err(format!("no majority of its {servers} servers gave the same message {sequence}{problem}"))
}

/// The name of one of the stream's servers, and its copy of the message.
async fn ask_any(stream: &Stream, sequence: u64) -> Result<(String, Bytes), String> {
    let config = pull::Config {
        deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: sequence },
        ack_policy: AckPolicy::None,
        // The server removes it after this long.
        inactive_threshold: TIMEOUT,
        num_replicas: 1,
        memory_storage: true,
        ..pull::Config::default()
    };
    let consumer = in_time(stream.create_consumer(config)).await?;
    let cluster = consumer.cached_info().cluster.as_ref();
    let server = cluster.and_then(|cluster| cluster.leader.clone()).ok_or("a consumer names no server")?;
    let first = in_time(async {
        let mut messages = consumer.batch().max_messages(1).expires(TIMEOUT).messages().await?;
        messages.next().await.transpose()
    });
    // A server that is a little behind starts at an earlier message, or has none yet.
    let message =
        first.await?.filter(|found| found.info().is_ok_and(|info| info.stream_sequence == sequence));
    let copy = message.ok_or_else(|| format!("{server} doesn't have it yet"))?.message.payload;
    Ok((server, copy))
}
