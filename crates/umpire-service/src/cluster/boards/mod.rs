//! Leaderboards across all shards: ranks, challenges, closing and prizes.

mod arrivals;
mod closing;
mod prizes;
pub(crate) mod ranks;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use arrivals::Arrivals;
use futures_util::future::try_join_all;
use umpire_calls::OpenChallenge;
use umpire_core::{Instant, Refusal};
use umpire_economy::events::Challenge;

use crate::{
    cluster::router::{HOME_SHARD, Router},
    host::system::lock,
    shard::Answer,
};

pub(crate) struct Boards {
    router: Arc<Router>,
    pub(crate) arrivals: Arrivals,
    /// The last of each board that this process has heard of. None ever changes.
    challenges: Mutex<BTreeMap<String, Challenge>>,
    /// Awarding is safe at any time, but two rounds at once would do the same work.
    awarding: tokio::sync::Mutex<()>,
    /// When a change last came with a time of its own, as only a sandbox allows.
    clock_set_at: Mutex<Option<std::time::Instant>>,
}

impl Boards {
    pub(crate) fn new(router: Arc<Router>) -> Self {
        Self {
            router,
            arrivals: Arrivals::default(),
            challenges: Mutex::default(),
            awarding: tokio::sync::Mutex::default(),
            clock_set_at: Mutex::default(),
        }
    }

    /// The period's challenge, which is this one if it has had no start yet.
    pub(crate) async fn open_challenge(
        &self,
        now: Instant,
        challenge: Challenge,
    ) -> Result<Challenge, Refusal> {
        if let Some(known) =
            lock(&self.challenges).get(&challenge.of.board).filter(|known| known.of == challenge.of)
        {
            return Ok(known.clone());
        }
        let challenge = self.router.ask(HOME_SHARD, OpenChallenge { now, challenge }).await?;
        lock(&self.challenges).insert(challenge.of.board.clone(), challenge.clone());
        Ok(challenge)
    }

    /// Asks every shard at once. The replies are in their order.
    async fn ask_all<C: Answer>(&self, call: impl Fn(u16) -> C) -> Result<Vec<C::Reply>, Refusal> {
        try_join_all((0..self.router.identity.shards).map(|shard| self.router.ask(shard, call(shard)))).await
    }

    fn shard_of(&self, slot: u8) -> u16 {
        self.router.identity.shard_of(slot)
    }
}
