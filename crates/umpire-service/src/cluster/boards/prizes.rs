//! Gives each player of a closed table what their rank wins.
//!
//! A table is *unawarded* on a shard from any change to it until its prizes have been paid there. Paying is idempotent,
//! so the same round serves the close, a later correction, and a retry after any fault.

use std::collections::BTreeSet;

use umpire_calls::{AwardPrizes, ClosePeriods, GetContenders, GetUnawarded, ReleasePrizes};
use umpire_core::{Instant, Refusal};
use umpire_economy::{
    boards::{PeriodKey, Table},
    config::BoardPrize,
    is_stale,
};
use umpire_ledger::boards::{Closed, Winner};

use super::Boards;
use crate::cluster::router::HOME_SHARD;

const WINNERS_IN_CALL: usize = 256;
/// Past this, a table that keeps being corrected is left for the next round.
const MOST_STALE_TRIES: usize = 8;

impl Boards {
    /// Pays all that is owed on every closed table, and the held prizes that need wait no longer.
    pub(crate) async fn award(&self, now: Instant) -> Result<(), Refusal> {
        let _alone = self.awarding.lock().await;
        let shards = self.ask_all(|_| GetUnawarded { within: None }).await?;
        for (shard, _) in (0..).zip(&shards).filter(|(_, shard)| shard.has_held_prizes) {
            self.router.ask(shard, ReleasePrizes { now }).await?;
        }
        let periods = shards.into_iter().flat_map(|shard| shard.tables).map(|table| table.of).collect();
        let asked = ClosePeriods { board: None, periods, due_at: now, now, dry_run: true };
        for (period, ranking, closed) in self.router.ask(HOME_SHARD, asked).await?.closed {
            self.award_period(&period, ranking, &closed, now.max(closed.at)).await?;
        }
        Ok(())
    }

    async fn award_period(
        &self,
        period: &PeriodKey,
        ranking: u32,
        closed: &Closed,
        now: Instant,
    ) -> Result<(), Refusal> {
        let mut stale_tries = 0;
        while stale_tries < MOST_STALE_TRIES {
            let shards = self.ask_all(|_| GetUnawarded { within: Some(period.clone()) }).await?;
            let ends = Vec::from_iter(shards.iter().map(|shard| shard.end));
            let tables = BTreeSet::from_iter(shards.into_iter().flat_map(|shard| shard.tables));
            if tables.is_empty() {
                break;
            }
            let mut was_stale = false;
            for table in tables {
                // No board shows a table of another ranking, which only a shard that missed a config can have made.
                let prizes = if table.ranking == ranking { closed.prizes.as_slice() } else { &[] };
                match self.award_table(&table, &ends, (closed.at, prizes), now).await {
                    Err(refusal) if is_stale(&refusal) => was_stale = true,
                    awarded => awarded?,
                }
            }
            stale_tries += usize::from(was_stale);
        }
        Ok(())
    }

    /// `ends` has where each shard's log ended before anything was read.
    async fn award_table(
        &self,
        table: &Table,
        ends: &[u64],
        (closed_at, prizes): (Instant, &[BoardPrize]),
        now: Instant,
    ) -> Result<(), Refusal> {
        let call = |shard: u16, winners: &[Winner], is_last| AwardPrizes {
            now,
            table: table.clone(),
            end: ends[usize::from(shard)],
            prizes: prizes.to_vec(),
            winners: winners.to_vec(),
            is_last,
        };
        let count = BoardPrize::winners(prizes);
        if count > 0 {
            let shards = self.ask_all(|_| GetContenders { table: table.clone(), closed_at, count }).await?;
            // If no shard has changed meanwhile, these were all true at once.
            self.ask_all(|shard| call(shard, &[], false)).await?;
            let mut scores = Vec::from_iter(shards.into_iter().flat_map(|shard| shard.scores));
            scores.sort_unstable();
            let ranked = (1..).zip(scores).take(count);
            let mut winners =
                Vec::from_iter(ranked.map(|(rank, score)| Winner { session: score.session, rank }));
            let home = |winner: &Winner| self.shard_of(winner.session.slot);
            winners.sort_by_key(home);
            for some in
                winners.chunk_by(|a, b| home(a) == home(b)).flat_map(|all| all.chunks(WINNERS_IN_CALL))
            {
                self.router.ask(home(&some[0]), call(home(&some[0]), some, false)).await?;
            }
        }
        // Only now, so that a fault before this leaves the table to be awarded again.
        self.ask_all(|shard| call(shard, &[], true)).await.map(drop)
    }
}
