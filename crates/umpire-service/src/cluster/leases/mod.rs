//! Leases, by which ledger processes share the shards out and take over from each other.
//!
//! Each process has one lease, which says how it stands to every shard. A lease only decides who tries to lead:
//! what stops a second owner is the conditional publish of each commit.

mod plan;
mod roster;

use std::{
    collections::BTreeMap,
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt};
use roster::{LISTEN_FIRST, Roster};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};
use umpire_calls::wire;
use umpire_ledger::Folder;

use crate::{
    Error,
    cluster::router::Router,
    host::system::{lock, random},
    nats::{Nats, in_time},
    shard::{Holding, Order, Standing},
};

const RENEW_EVERY: Duration = Duration::from_secs(1);
/// So that many shards' news goes in one renewal.
const GATHER_FOR: Duration = Duration::from_millis(10);
/// A process that is stopping waits this long for others to take its shards.
const HAND_OVER_WITHIN: Duration = Duration::from_secs(20);

/// What a ledger process tells the others.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Lease {
    name: String,
    /// The same for every process that starts on one folder.
    seat: String,
    /// True under `--own auto`, until it is told to stop.
    takes_shards: bool,
    owns_by_name: bool,
    /// It has stopped, and the lease only says what it had.
    has_left: bool,
    /// Its renewals don't come back to it.
    is_deaf: bool,
    holdings: BTreeMap<u16, Holding>,
}

impl Lease {
    fn holding(&self, shard: u16) -> Holding {
        self.holdings.get(&shard).copied().unwrap_or_default()
    }
}

/// The seat of the processes that start on this folder.
pub(crate) fn seat_in(folder: &Folder) -> Result<String, Error> {
    let path = folder.path().join("seat");
    umpire_ledger::create_once(&path, hex::encode(random::<8>()).as_bytes())?;
    let seat =
        fs::read(&path).map_err(|error| Error::Setup(format!("can't read {}: {error}", path.display())))?;
    Ok(String::from_utf8_lossy(&seat).into_owned())
}

/// One process's part in the leases.
pub(crate) struct Leases {
    router: Arc<Router>,
    /// Leases are renewed on the connection that commits, and heard on the one that takes calls. So a live one vouches for both.
    for_commits: Nats,
    name: String,
    seat: String,
    /// Wakes the renewing, when a shard's standing changes.
    news: Arc<Notify>,
    /// Wakes the ordering.
    heard: Notify,
    roster: Mutex<Roster>,
    is_leaving: AtomicBool,
}

impl Leases {
    pub(crate) fn new(
        router: Arc<Router>,
        for_commits: Nats,
        name: String,
        seat: String,
        news: Arc<Notify>,
    ) -> Self {
        Self {
            router,
            for_commits,
            name,
            seat,
            news,
            heard: Notify::new(),
            roster: Mutex::default(),
            is_leaving: false.into(),
        }
    }

    fn own(&self) -> Lease {
        Lease {
            name: self.name.clone(),
            seat: self.seat.clone(),
            takes_shards: self.router.is_automatic && !self.is_leaving.load(Ordering::Relaxed),
            owns_by_name: !self.router.is_automatic,
            has_left: false,
            is_deaf: lock(&self.roster).is_deaf(),
            holdings: self
                .router
                .owned
                .iter()
                .map(|shard| (shard.number, shard.controls.holding()))
                .collect(),
        }
    }

    /// Keeps this process's lease, hears the others', and under `--own auto` gives its shards their orders.
    pub(crate) async fn keep(self: Arc<Self>) {
        tokio::join!(self.keep_renewing(), self.keep_hearing(), self.keep_recalling(), self.keep_ordering());
    }

    async fn store(&self, lease: &Lease) -> bool {
        let nats = &self.for_commits;
        let publish = async {
            nats.jetstream.publish(nats.names.lease(&self.name), wire::encode(lease).into()).await?.await
        };
        nats.check().is_ok() && matches!(timeout(RENEW_EVERY, publish).await, Ok(Ok(_)))
    }

    async fn keep_renewing(&self) {
        loop {
            let next = Instant::now() + RENEW_EVERY;
            if self.store(&self.own()).await {
                lock(&self.roster).note_stored();
            }
            self.heard.notify_one();
            let _ = tokio::time::timeout_at(next, self.news.notified()).await;
            sleep(GATHER_FOR).await;
        }
    }

    async fn keep_hearing(&self) {
        let Some(nats) = &self.router.nats else { return };
        // The client keeps a subscription through every reconnection.
        let Ok(mut renewals) = nats.client.subscribe(nats.names.leases().1).await else { return };
        while let Some(message) = renewals.next().await {
            match wire::decode::<Lease>(&message.payload) {
                Ok(lease) if lease.name == self.name => lock(&self.roster).hear_self(),
                Ok(lease) => lock(&self.roster).hear(lease),
                // The clock's subject has no leases.
                Err(_) => continue,
            }
            self.heard.notify_one();
        }
    }

    /// Reads the stored leases, which also say what processes had that are no longer there.
    async fn recall(&self) -> Result<(), String> {
        let nats = &self.for_commits;
        let stream = nats.stream(nats.leases_config()).await?;
        let subjects = in_time(async {
            stream.info_with_subjects(nats.names.leases().1).await?.try_collect::<Vec<_>>().await
        });
        for (subject, _) in subjects.await? {
            let message = in_time(stream.get_last_raw_message_by_subject(&subject)).await?;
            let age_ms = nats.clock.nats_now() - (message.time.unix_timestamp_nanos() / 1_000_000) as i64;
            if let Some(lease) =
                wire::decode::<Lease>(&message.payload).ok().filter(|lease| lease.name != self.name)
            {
                lock(&self.roster).recall(lease, Duration::from_millis(age_ms.max(0) as u64));
            }
        }
        Ok(())
    }

    /// Two NATS servers that can't reach each other may both reach the stream. So a silent process may still be storing its lease.
    async fn keep_recalling(&self) {
        loop {
            sleep(RENEW_EVERY / 2).await;
            if !lock(&self.roster).is_everyone_heard() {
                let _ = self.recall().await;
            }
        }
    }

    async fn keep_ordering(&self) {
        while lock(&self.roster).in_touch_for() < LISTEN_FIRST || self.recall().await.is_err() {
            self.heard.notified().await;
        }
        loop {
            for name in self.give_orders() {
                let nats = self.for_commits.clone();
                // One that stays is cleared away by the next process to start.
                tokio::spawn(async move {
                    let stream = in_time(nats.jetstream.get_stream_no_info(nats.names.leases().0)).await?;
                    in_time(stream.purge().filter(nats.names.lease(&name)).into_future()).await
                });
            }
            self.heard.notified().await;
        }
    }

    /// Returns the names of the leases that are of no more use.
    fn give_orders(&self) -> Vec<String> {
        let me = self.own();
        let mut roster = lock(&self.roster);
        roster.note_lapses(&me);
        for shard in &self.router.owned {
            shard.controls.set_followers(
                roster.live().filter_map(|lease| lease.holding(shard.number).erasures).collect(),
            );
        }
        if self.router.is_automatic {
            let live: Vec<_> = roster.live().chain([&me]).collect();
            let is_everyone_heard = roster.is_everyone_heard();
            for (shard, part) in
                self.router.owned.iter().zip(plan::parts(&me, &live, self.router.identity.shards))
            {
                shard.order(Order {
                    part,
                    known_commits: roster.known_commits(shard.number),
                    is_everyone_heard,
                });
            }
        }
        roster.clear_away(&me)
    }

    /// Waits until every shard has a leader or has failed here, but no longer than `limit`.
    pub(crate) async fn await_leaders(&self, limit: Duration) {
        self.wait_until(limit, |me, roster| {
            me.holdings.iter().all(|(&shard, holding)| {
                let leads = |lease: &Lease| lease.holding(shard).standing == Standing::Leading;
                holding.standing == Standing::Failed || roster.live().chain([me]).any(leads)
            })
        })
        .await;
    }

    /// Stops taking shards, and waits until other processes lead those that it has, if there are any to.
    pub(crate) async fn hand_over(&self) {
        self.is_leaving.store(true, Ordering::Relaxed);
        self.news.notify_one();
        self.wait_until(HAND_OVER_WITHIN, |me, roster| {
            let may_take = |shard| {
                roster
                    .live()
                    .any(|lease| lease.takes_shards && lease.holding(shard).standing != Standing::Failed)
            };
            let is_due = |(&shard, holding): (&u16, &Holding)| {
                holding.standing == Standing::Leading && may_take(shard)
            };
            me.owns_by_name || self.for_commits.check().is_err() || !me.holdings.iter().any(is_due)
        })
        .await;
    }

    async fn wait_until(&self, limit: Duration, holds: impl Fn(&Lease, &Roster) -> bool) {
        let began = Instant::now();
        let is_so = || {
            let me = self.own();
            holds(&me, &lock(&self.roster))
        };
        while began.elapsed() < limit && !is_so() {
            sleep(2 * GATHER_FOR).await;
        }
    }

    /// Tells the others not to wait for this lease to lapse. Call it once the shards are closed and the renewing has stopped.
    pub(crate) async fn leave(&self) {
        self.store(&Lease { has_left: true, ..self.own() }).await;
    }
}
