//! Takes a call to a shard: by channel if this process serves it, and otherwise over NATS.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use umpire_calls::Ping;
use umpire_core::{Code, Refusal};
use umpire_ledger::Identity;

use crate::{
    nats::{self, Clock, Nats},
    shard::{Answer, Shard},
};

/// Holds what belongs to the whole ledger. Every restore has this shard, whatever its number of shards.
pub(crate) const HOME_SHARD: u16 = 0;

/// Without NATS only a stalled disk makes a request wait, and there is no 202 to fall back on.
const ALONE_TIMEOUT: Duration = Duration::from_secs(20);
const SEEK_EVERY: Duration = Duration::from_millis(250);

pub(crate) struct Router {
    pub(crate) identity: Identity,
    pub(crate) nats: Option<Nats>,
    /// Under `--own auto` that is every shard, whether or not it is served here now.
    pub(crate) owned: Vec<Shard>,
    pub(crate) is_automatic: bool,
    clock: Clock,
    health: Vec<Health>,
}

/// What the last ping of a shard found.
#[derive(Default)]
struct Health {
    /// Whether it has been asked anything since. If not, there is no need for another ping.
    wanted: AtomicBool,
    down: AtomicBool,
    /// It has an owner that doesn't answer. Requests are refused at once, so that they don't each wait it out.
    frozen: AtomicBool,
}

impl Router {
    pub(crate) fn new(identity: Identity, nats: Option<Nats>, owned: Vec<Shard>, is_automatic: bool) -> Self {
        let clock = nats.as_ref().map(|nats| nats.clock.clone()).unwrap_or_default();
        let health = (0..identity.shards).map(|_| Health::default()).collect();
        Self { identity, nats, owned, is_automatic, clock, health }
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    /// What is known of a shard that is about to be used.
    fn health(&self, shard: u16) -> &Health {
        let health = &self.health[usize::from(shard)];
        health.wanted.store(true, Ordering::Relaxed);
        health
    }

    async fn send<C: Answer>(&self, shard: u16, call: C) -> Result<C::Reply, Refusal> {
        let owned = self.owned.iter().find(|owned| owned.number == shard);
        match (owned.filter(|owned| self.nats.is_none() || owned.check().is_ok()), &self.nats) {
            (Some(owned), nats) => {
                let limit = if nats.is_some() { nats::TIMEOUT } else { ALONE_TIMEOUT };
                let asked = tokio::time::timeout(limit, call.answer(owned)).await;
                asked.unwrap_or_else(|_| Err(not_answering(shard)))
            }
            (None, Some(nats)) => Box::pin(nats.ask(shard, call)).await,
            (None, None) => Err(Refusal::new(
                Code::Unavailable,
                format!("shard {shard} is not in this folder: use --url"),
            )),
        }
    }

    /// Asks a shard.
    pub(crate) async fn ask<C: Answer>(&self, shard: u16, call: C) -> Result<C::Reply, Refusal> {
        if self.health(shard).frozen.load(Ordering::Relaxed) {
            return Err(not_answering(shard));
        }
        let reply = self.send(shard, call).await;
        reply.map_err(|refusal| if refusal.code == Code::Timeout { not_answering(shard) } else { refusal })
    }

    /// Asks the shard that owns a slot.
    pub(crate) async fn ask_slot<C: Answer>(&self, slot: u8, call: C) -> Result<C::Reply, Refusal> {
        self.ask(self.identity.shard_of(slot), call).await
    }

    /// Pings a shard that is in use or down, and remembers what was found.
    pub(crate) async fn watch(&self, shard: u16) {
        let health = &self.health[usize::from(shard)];
        if !health.wanted.swap(false, Ordering::Relaxed) && !health.down.load(Ordering::Relaxed) {
            return;
        }
        let failure = tokio::select! {
            answer = self.send(shard, Ping {}) => answer.err(),
            () = self.await_new_owner(shard), if health.frozen.load(Ordering::Relaxed) => None,
        };
        health.down.store(failure.is_some(), Ordering::Relaxed);
        health.frozen.store(failure.is_some_and(|refusal| refusal.code == Code::Timeout), Ordering::Relaxed);
    }

    /// Pings often. One that went to the old owner takes seconds to time out, and a new owner may be serving by then.
    async fn await_new_owner(&self, shard: u16) {
        let mut ticks = tokio::time::interval_at(tokio::time::Instant::now() + SEEK_EVERY, SEEK_EVERY);
        loop {
            ticks.tick().await;
            if let Ok(Ok(_)) = tokio::time::timeout(SEEK_EVERY, self.send(shard, Ping {})).await {
                return;
            }
        }
    }

    /// Whether a shard was down at the last ping, and still is.
    pub(crate) async fn is_down(&self, shard: u16) -> bool {
        self.health(shard).down.load(Ordering::Relaxed) && self.ask(shard, Ping {}).await.is_err()
    }
}

fn not_answering(shard: u16) -> Refusal {
    Refusal::unavailable(format!("shard {shard} is not answering"))
}
