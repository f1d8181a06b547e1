//! Reads one message of a replicated stream as most of its servers have it.
//!
//! A stream's leader answers ordinary reads alone. A direct read goes to any of its servers at random, and doesn't
//! say which, so this polls them. Consumers would name their servers, but NATS can leave one half made when a server
//! stalls, and that server then fails its health check for good.

use std::{collections::BTreeMap, time::Duration};

use async_nats::jetstream::stream::{DirectGetErrorKind, Stream};
use bytes::Bytes;
use futures_util::future::join_all;

/// The reads in a round. Only whole rounds count, or the quickest server would seem to be most of them.
const ROUND: usize = 32;
const MOST_ROUNDS: usize = 20;
const ANSWER_IN: Duration = Duration::from_secs(1);

/// How many reads gave each copy, or found none.
#[derive(Default)]
struct Tally(BTreeMap<Option<Bytes>, i64>);

impl Tally {
    /// Wald's sequential test that two reads in three give a copy, and not one in two: 5 and 7 are in the ratio of
    /// the log-likelihoods of a read for it and of one against. One unanimous round passes. A copy on one server of
    /// three passes under once in 10^12 votes, and on one of the only two that answer, about once in 10,000.
    fn winner(&self) -> Option<&Bytes> {
        let all: i64 = self.0.values().sum();
        let passes = |count: i64| 5 * count - 7 * (all - count) >= 5 * ROUND as i64;
        self.0.iter().find_map(|(copy, &count)| copy.as_ref().filter(|_| passes(count)))
    }
}

/// Message `sequence`, once most of the stream's servers are seen to have the same one.
pub(super) async fn agreed(stream: &Stream, sequence: u64) -> Result<Bytes, String> {
    let (info, mut tally) = (stream.cached_info(), Tally::default());
    let followers = info.cluster.iter().flat_map(|cluster| &cluster.replicas);
    // A server takes no direct reads until it has caught up.
    if 2 * (1 + followers.filter(|follower| follower.current).count()) <= info.config.num_replicas {
        return Err("most of its servers are down or behind".to_owned());
    }
    for _ in 0..MOST_ROUNDS {
        let answers = join_all((0..ROUND).map(|_| ask_any(stream, sequence))).await;
        if let Some(Err(problem)) = answers.iter().filter(|answer| answer.is_err()).nth(ROUND / 2) {
            return Err(format!("most reads of message {sequence} failed: {problem}"));
        }
        answers.into_iter().flatten().for_each(|copy| *tally.0.entry(copy).or_default() += 1);
        if let Some(winner) = tally.winner() {
            if tally.0.keys().flatten().any(|copy| copy != winner) {
                let stream = &info.config.name;
                tracing::warn!(stream, sequence, "a NATS server's copy of a message was outvoted");
            }
            return Ok(winner.clone());
        }
    }
    Err(format!("its servers disagree about message {sequence}"))
}

/// Some server's copy of the message, if that server has one.
async fn ask_any(stream: &Stream, sequence: u64) -> Result<Option<Bytes>, String> {
    match tokio::time::timeout(ANSWER_IN, stream.direct_get(sequence)).await {
        Ok(Ok(message)) => Ok(Some(message.payload)),
        Ok(Err(error)) if error.kind() == DirectGetErrorKind::NotFound => Ok(None),
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err(format!("no answer in {} s", ANSWER_IN.as_secs())),
    }
}

#[cfg(test)]
mod tests {
    use umpire_games::{Seed, Stream};

    use super::*;

    /// The winners of 200 seeded votes among servers that hold these copies.
    fn winners(servers: &[Option<&'static str>]) -> Vec<Bytes> {
        let mut chance = Stream::new(&Seed::from_number(1), "votes");
        let vote = |_| {
            let mut tally = Tally::default();
            (0..MOST_ROUNDS).find_map(|_| {
                for _ in 0..ROUND {
                    *tally.0.entry(chance.pick(servers).map(Bytes::from)).or_default() += 1;
                }
                tally.winner().cloned()
            })
        };
        (0..200).filter_map(vote).collect()
    }

    #[test]
    fn only_a_copy_that_most_servers_have_wins() {
        let (sound, stray) = (Some("sound"), Some("stray"));
        assert_eq!(winners(&[sound, sound]).len(), 200);
        for third in [stray, None] {
            let winners = winners(&[sound, sound, third]);
            assert!(winners.len() >= 195 && winners.iter().all(|winner| winner == "sound"), "{winners:?}");
        }
        for servers in [&[sound, stray][..], &[stray, None], &[stray, None, None], &[sound, stray, None]] {
            assert!(winners(servers).is_empty(), "{servers:?}");
        }
    }
}
