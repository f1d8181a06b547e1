//! A worker's loop for one shard: pull replays, judge them, hand them to the shard, and only then acknowledge.

mod delivery;
mod held;
mod in_session;
pub(crate) mod judge;
mod pulling;
pub(crate) mod scans;

use std::{sync::Arc, time::Duration};

use delivery::{Next, Part};
use held::Held;
pub(crate) use held::Rooms;
pub(crate) use pulling::Stalls;
use umpire_calls::{
    DeadLetter, Judged, Ping, Receipts, SettleAll,
    wire::{self, Fallible},
};
use umpire_core::{Code, Refusal};
use umpire_economy::Receipt;

use crate::{
    auth::keys::Keyring,
    cluster::{modules::Modules, router::Router},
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

/// A replay that has been judged, and where its receipt is awaited.
struct Unsettled {
    judged: Judged,
    part: Part,
    reply_to: Option<String>,
}

pub(crate) struct Worker {
    nats: Nats,
    shard: u16,
    router: Arc<Router>,
    keyring: Arc<Keyring>,
    modules: Arc<Modules>,
    rooms: Rooms,
    held: Held,
}

impl Worker {
    pub(crate) fn new(
        nats: Nats,
        shard: u16,
        router: Arc<Router>,
        keyring: Arc<Keyring>,
        modules: Arc<Modules>,
        rooms: Rooms,
    ) -> Self {
        Self { nats, shard, router, keyring, modules, rooms, held: Held::default() }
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
        Ok((
            Arrived {
                ticket,
                hidden_seed,
                inputs,
                claim,
                at: arrived_at,
                needs_session: sealed.needs_session(),
            },
            reply_to,
        ))
    }

    async fn work(self: Arc<Self>, parts: Vec<Part>) {
        let mut batch = Vec::new();
        let mut of_modules = Vec::new();
        for (index, part) in parts.into_iter().enumerate() {
            // Judging a whole batch in one go would keep the connections from their sockets for milliseconds.
            if index % 16 == 15 {
                tokio::task::yield_now().await;
            }
            match self.open(&part.bytes) {
                Ok((arrived, reply_to)) if self.modules.built_in.has(arrived.ticket.setup.game()) => {
                    batch.extend(self.judge(arrived, part, reply_to).await);
                }
                Ok((arrived, reply_to)) => of_modules.push((arrived, part, reply_to)),
                Err(refusal) => self.set_aside(part, refusal).await,
            }
        }
        tokio::join!(self.hold(of_modules), self.settle_all(batch));
    }

    /// None if it couldn't be judged, which has then been dealt with.
    async fn judge(&self, arrived: Arrived, part: Part, reply_to: Option<String>) -> Option<Unsettled> {
        // The room that the worker gives each game limits how many of a player's replays can wait.
        match arrived.judge_with(&self.modules, usize::MAX).await {
            Ok(judged) => return Some(Unsettled { judged, part, reply_to }),
            Err(refusal) => self.set_aside(part, refusal).await,
        }
        None
    }

    /// Settles them in as few requests as can hold them.
    async fn settle_all(&self, replays: Vec<Unsettled>) {
        let mut batch = Vec::new();
        let mut origins = Vec::new();
        let mut bytes = 0;
        for Unsettled { judged, part, reply_to } in replays {
            let errors = judged
                .summary
                .iter()
                .flat_map(|summary| &summary.timing)
                .map(|timing| timing.errors_ms.len());
            bytes += part.bytes.len() + 512 + 3 * errors.sum::<usize>();
            batch.push(judged);
            origins.push((part, reply_to));
            if bytes >= REQUEST_BYTES {
                self.settle(std::mem::take(&mut batch), std::mem::take(&mut origins)).await;
                bytes = 0;
            }
        }
        if !batch.is_empty() {
            self.settle(batch, origins).await;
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
            self.conclude(receipt, part, reply_to).await;
        }
    }

    /// Deals with a replay by what its shard said, and tells the gateway if that may still be waiting.
    async fn conclude(&self, receipt: Fallible<Receipt>, part: Part, reply_to: Option<String>) {
        let reply_to = reply_to.filter(|_| part.is_awaited(self.nats.clock.now()));
        match &receipt.0 {
            Err(refusal) if matches!(refusal.code, Code::Unavailable | Code::UnsupportedRules) => {
                return part.finish(Next::RetryLater).await;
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
