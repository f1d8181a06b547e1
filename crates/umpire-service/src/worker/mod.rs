//! A worker's loop for one shard: pull replays, judge them, hand them to the shard, and only then acknowledge.

mod delivery;
pub(crate) mod judge;
mod pulling;
pub(crate) mod scans;
mod skipped;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use delivery::{Next, Part};

use crate::calls::wire;
pub(crate) use pulling::Stalls;
use tokio::sync::Semaphore;
use umpire_core::{Code, GameId, Refusal};

use crate::{
    auth::keys::Keyring,
    calls::{DeadLetter, Judged, Ping, Receipts, SettleAll},
    cluster::{modules::Modules, router::Router},
    host::system::lock,
    nats::{Nats, queued::QueuedReplay},
    worker::judge::Arrived,
};

/// A request to the shard stays well under a NATS message's 1 MiB.
const REQUEST_BYTES: usize = 512 << 10;
/// How soon a dead worker's replays go to another. A slow one's are settled twice, which pays once.
const ACK_WAIT: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(250);
/// How much of an undecodable message fits in an event.
const KEPT_BYTES: usize = 192 << 10;
/// The most replays of one module that a worker holds for one shard. Any more go back to the queue for a while.
const MOST_HELD_FOR_MODULE: usize = 1_024;

pub(crate) struct Worker {
    nats: Nats,
    shard: u16,
    router: Arc<Router>,
    keyring: Arc<Keyring>,
    modules: Arc<Modules>,
    /// Each version has its own, so that one that runs away takes no room from the others.
    room_for_modules: Mutex<BTreeMap<(GameId, u32), Arc<Semaphore>>>,
}

impl Worker {
    pub(crate) fn new(
        nats: Nats,
        shard: u16,
        router: Arc<Router>,
        keyring: Arc<Keyring>,
        modules: Arc<Modules>,
    ) -> Self {
        Self { nats, shard, router, keyring, modules, room_for_modules: Mutex::default() }
    }

    /// The replay in a message, and where its receipt is awaited.
    fn open(&self, payload: &[u8]) -> Result<(Arrived, Option<String>), Refusal> {
        let QueuedReplay { ticket: sealed, inputs, claim, arrived_at, reply_to } =
            QueuedReplay::read(payload)?;
        let key_id = sealed.key_id()?;
        let keys = self.keyring.with_generation(key_id);
        if keys.ticket_key(key_id).is_none() {
            return Err(Refusal::new(
                Code::UnsupportedRules,
                format!("its ticket was signed by key {key_id}"),
            ));
        }
        let (ticket, key) = keys.open(&sealed)?;
        if self.router.identity.shard_of(ticket.session.slot) != self.shard
            || !(0..=umpire_core::LAST_INSTANT).contains(&arrived_at)
        {
            return Err(Refusal::malformed("no gateway would have put it in this queue"));
        }
        umpire_core::Claim::check(claim.as_ref())?;
        let hidden_seed = key.hidden_seed(&sealed);
        Ok((Arrived { ticket, hidden_seed, inputs, claim, at: arrived_at }, reply_to))
    }

    async fn work(self: Arc<Self>, parts: Vec<Part>) {
        let mut batch = Vec::new();
        let mut origins = Vec::new();
        let mut bytes = 0;
        for (index, part) in parts.into_iter().enumerate() {
            // Judging a whole batch in one go would keep the connections from their sockets for milliseconds.
            if index % 16 == 15 {
                tokio::task::yield_now().await;
            }
            let judged = match self.open(&part.bytes) {
                Ok((arrived, reply_to)) if !self.modules.built_in.has(arrived.ticket.setup.game()) => {
                    tokio::spawn(self.clone().work_with_module(arrived, part, reply_to));
                    continue;
                }
                opened => opened
                    .and_then(|(arrived, reply_to)| Ok((arrived.judge(&self.modules.built_in)?, reply_to))),
            };
            match judged {
                Ok((judged, reply_to)) => {
                    batch.push(judged);
                    bytes += part.bytes.len() + 512;
                    origins.push((part, reply_to));
                }
                Err(refusal) => self.set_aside(part, refusal).await,
            }
            if bytes >= REQUEST_BYTES {
                self.settle(std::mem::take(&mut batch), std::mem::take(&mut origins)).await;
                bytes = 0;
            }
        }
        if !batch.is_empty() {
            self.settle(batch, origins).await;
        }
    }

    /// A module may take seconds, so its replay leaves the batch, and holds up no other.
    async fn work_with_module(self: Arc<Self>, arrived: Arrived, part: Part, reply_to: Option<String>) {
        let version = (arrived.ticket.setup.game().clone(), arrived.ticket.rules);
        let empty = || Arc::new(Semaphore::new(MOST_HELD_FOR_MODULE));
        let room = lock(&self.room_for_modules).entry(version).or_insert_with(empty).clone();
        let Ok(_place) = room.try_acquire() else { return part.finish(Next::RetryLater).await };
        let judged = tokio::select! {
            judged = arrived.judge_with(&self.modules) => judged,
            never = part.hold() => match never {},
        };
        match judged {
            Ok(judged) => self.settle(vec![judged], vec![(part, reply_to)]).await,
            Err(refusal) => self.set_aside(part, refusal).await,
        }
    }

    /// Deals with a replay that couldn't be judged. It waits if what is lacking may yet come: a key, a module, or a
    /// worker that knows a newer format or rules version.
    async fn set_aside(&self, part: Part, Refusal { code, detail, .. }: Refusal) {
        match code {
            Code::UnsupportedRules => {
                tracing::warn!(shard = self.shard, why = detail, "a replay waits for a newer worker")
            }
            Code::Unavailable => {
                tracing::warn!(shard = self.shard, why = detail, "a replay waits for its module")
            }
            _ => return self.dead_letter(part, detail).await,
        }
        part.finish(Next::RetryLater).await;
    }

    async fn settle(&self, batch: Vec<Judged>, origins: Vec<(Part, Option<String>)>) {
        let asked = self.router.ask(self.shard, SettleAll { replays: batch });
        let Ok(Receipts { receipts }) = asked.await else { return self.return_later(origins).await };
        for (receipt, (part, reply_to)) in receipts.into_iter().zip(origins) {
            let reply_to = reply_to.filter(|_| part.is_awaited(self.nats.clock.now()));
            match &receipt.0 {
                Err(refusal) if refusal.code == Code::Unavailable => {
                    part.finish(Next::RetryLater).await;
                    continue;
                }
                // A true ticket for a session that the ledger lacks, as after restoring an old backup.
                Err(refusal) if refusal.code != Code::Conflict => {
                    self.dead_letter(part, refusal.detail.clone()).await
                }
                _ => part.finish(Next::Remove).await,
            }
            if let Some(reply_to) = reply_to {
                let _ = self.nats.client.publish(reply_to, wire::encode(&receipt).into()).await;
            }
        }
    }

    /// Holds messages until the shard is back, so that the worker pulls no more for it and spends nothing on it.
    async fn return_later(&self, origins: Vec<(Part, Option<String>)>) {
        tokio::time::sleep(RETRY_AFTER).await;
        while self.router.ask(self.shard, Ping {}).await.is_err() {
            tokio::time::sleep(RETRY_AFTER).await;
        }
        for (part, _) in origins {
            part.finish(Next::RetryNow).await;
        }
    }

    /// Records a message that can never be settled, and only then removes it.
    async fn dead_letter(&self, part: Part, detail: String) {
        tracing::error!(
            shard = self.shard,
            detail,
            "a queued message can't be settled, and is being recorded"
        );
        let size = part.bytes.len() as u64;
        let start = part.bytes.iter().copied().take(KEPT_BYTES).collect();
        match self
            .router
            .ask(self.shard, DeadLetter { now: self.nats.clock.now(), detail, size, start })
            .await
        {
            Ok(_) => part.finish(Next::Remove).await,
            Err(_) => part.finish(Next::RetryLater).await,
        }
    }
}
