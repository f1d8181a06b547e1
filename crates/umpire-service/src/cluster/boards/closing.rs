//! Closes periods. The process that serves shard 0 does so by itself, and staff may ask any gateway to.
//!
//! Nothing here is remembered: whatever is due is closed whenever all shards can be heard, so no downtime loses a prize.

use std::{convert::Infallible, time::Duration};

use futures_util::future::try_join_all;
use umpire_calls::{ClosePeriods, GetUnawarded, boards::Closings};
use umpire_core::{Instant, Refusal};
use umpire_economy::boards::PeriodKey;

use super::Boards;
use crate::{
    cluster::router::HOME_SHARD,
    host::system::lock,
    nats::{self, Nats},
};

const EVERY: Duration = Duration::from_secs(1);
const LOOK_AT_QUEUE_EVERY: Duration = Duration::from_millis(100);
/// A tester who plays "last week" must be let finish it. So a sandbox waits until no change has set its time for so long.
const QUIET_IN_SANDBOX: Duration = Duration::from_secs(10);

impl Boards {
    /// Says that a change has come with a time of its own.
    pub(crate) fn note_clock_was_set(&self) {
        *lock(&self.clock_set_at) = Some(std::time::Instant::now());
    }

    fn is_clock_set(&self) -> bool {
        lock(&self.clock_set_at).is_some_and(|at| at.elapsed() < QUIET_IN_SANDBOX)
    }

    /// Closes periods and awards prizes, for ever. They are apart so that a long queue delays no correction's prizes.
    pub(crate) async fn keep_closing(&self) -> Infallible {
        let close = |now| async move {
            if !self.is_clock_set() {
                self.close(None, now).await?;
            }
            Ok(())
        };
        tokio::select! {
            never = self.repeat("periods can't be closed yet", close) => never,
            never = self.repeat("prizes can't be awarded yet", |now| self.award(now)) => never,
        }
    }

    async fn repeat<F>(&self, failure: &str, work: impl Fn(Instant) -> F) -> Infallible
    where
        F: Future<Output = Result<(), Refusal>>,
    {
        let mut was_failing = false;
        loop {
            tokio::time::sleep(EVERY).await;
            let home = self.router.owned.iter().find(|shard| shard.number == HOME_SHARD);
            let has_boards =
                home.and_then(|home| home.boards().ok()).is_some_and(|boards| !boards.calendar().is_empty());
            if has_boards && self.router.clock().check().is_ok() {
                let result = work(self.router.clock().now()).await;
                if let Some(refusal) = result.as_ref().err().filter(|_| !was_failing) {
                    tracing::warn!(%refusal, "{failure}");
                }
                was_failing = result.is_err();
            }
        }
    }

    /// Closes the periods that are due, of one board or of all. It first waits for every replay that came in time.
    pub(crate) async fn close(&self, board: Option<String>, now: Instant) -> Result<Vec<PeriodKey>, Refusal> {
        // Another gateway may have stamped a replay, and still be queueing it.
        let is_exact = self.router.nats.is_none() || self.router.identity.sandbox;
        let due_at = if is_exact { now } else { now - 2 * nats::TIMEOUT.as_millis() as i64 };
        if self.close_periods(board.clone(), due_at, now, true).await?.new.is_empty() {
            return Ok(Vec::new());
        }
        self.arrivals.await_earlier().await;
        if let Some(nats) = &self.router.nats {
            try_join_all((0..self.router.identity.shards).map(|shard| await_queue(nats, shard))).await?;
        }
        // The wait may have been long, and whoever was frozen during it must take no prize.
        let now = if self.router.identity.sandbox { now } else { self.router.clock().now() };
        let closed = self.close_periods(board, due_at, now, false).await?.new;
        closed.iter().for_each(|period| tracing::info!(%period, "a board's period has closed"));
        Ok(closed)
    }

    /// Asks shard 0 about every period that any shard has entries in. So it fails while one is down.
    pub(super) async fn close_periods(
        &self,
        board: Option<String>,
        due_at: Instant,
        now: Instant,
        dry_run: bool,
    ) -> Result<Closings, Refusal> {
        let shards = self.ask_all(|_| GetUnawarded { within: None }).await?;
        // The close comes after every ban so far, even if clocks disagree.
        let now = shards.iter().filter_map(|shard| shard.last_ban_at).fold(now, Instant::max);
        let periods = shards.into_iter().flat_map(|shard| shard.tables).map(|table| table.of).collect();
        self.router.ask(HOME_SHARD, ClosePeriods { board, periods, due_at, now, dry_run }).await
    }
}

/// Returns once all that is in a shard's queue now has left it.
async fn await_queue(nats: &Nats, shard: u16) -> Result<(), Refusal> {
    // A worker may move a replay to the back of the queue twice: to bundle it, and to part it from its neighbours.
    for _ in 0..3 {
        let Some(waiting) = nats.waiting(shard).await.map_err(Refusal::unavailable)? else { return Ok(()) };
        while nats
            .waiting(shard)
            .await
            .map_err(Refusal::unavailable)?
            .is_some_and(|left| left.start() <= waiting.end())
        {
            tokio::time::sleep(LOOK_AT_QUEUE_EVERY).await;
        }
    }
    Ok(())
}
