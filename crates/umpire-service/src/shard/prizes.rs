//! The calls that open challenges, close periods and pay prizes.

use std::collections::{BTreeMap, BTreeSet};

use umpire_calls::{
    AwardPrizes, ClosePeriods, Done, GetUnawarded, OpenChallenge, ReleasePrizes,
    boards::{Closings, Unawarded},
};
use umpire_core::{Instant, PlayerId, Refusal};
use umpire_economy::{
    Event,
    boards::Table,
    check_is_current,
    config::BoardPrize,
    events::{Challenge, Closing},
};
use umpire_ledger::{Record, boards::Winner};

use super::{
    commands::{ROOM_FOR_NOTE, answered_by_writer},
    core::Failure,
    handle::{Answer, Shard, Writer},
};

const MOST_TABLES_IN_REPLY: usize = 1_000;
/// More than the longest list of prizes takes.
const ROOM_FOR_CLOSING: usize = 16 << 10;

impl Writer<'_> {
    fn open_challenge(
        &mut self,
        OpenChallenge { now, challenge }: OpenChallenge,
    ) -> Result<Challenge, Failure> {
        if let Some(first) = self.ledger().challenge(&challenge.of)? {
            return Ok(first);
        }
        self.record(now, Event::ChallengeOpened(challenge.clone()), ROOM_FOR_NOTE)?;
        Ok(challenge)
    }

    fn record(&mut self, now: Instant, event: Event, room: usize) -> Result<(), Failure> {
        self.check_writable()?;
        self.make_room(room)?;
        Ok(self.ledger().record(now, None, event)?)
    }

    fn unawarded(&mut self, GetUnawarded { within }: GetUnawarded) -> Result<Unawarded, Failure> {
        let ledger = self.ledger();
        let mut tables = Vec::from_iter(ledger.unawarded());
        match within {
            Some(period) => {
                tables.retain(|table| table.of == period);
                tables.truncate(MOST_TABLES_IN_REPLY);
            }
            None => tables.dedup_by_key(|table| &table.of),
        }
        Ok(Unawarded {
            tables: tables.into_iter().cloned().collect(),
            end: ledger.head().end,
            last_ban_at: ledger.boards().last_ban_at(),
            has_held_prizes: ledger.held_prizes().next().is_some(),
        })
    }

    fn close_periods(&mut self, call: ClosePeriods) -> Result<Closings, Failure> {
        let ClosePeriods { board, periods, due_at, now, dry_run } = call;
        // The boards show only what is durable, and another call in this batch may have closed a period.
        self.commit()?;
        let boards = self.ledger().boards().clone();
        let calendar = boards.calendar();
        let given = periods.iter().filter_map(|key| calendar.find(key, due_at));
        let all = BTreeMap::from_iter(
            given.chain(calendar.last_due(due_at)).map(|period| (period.key.clone(), period)),
        );
        let mut closings = Closings::default();
        for (key, period) in &all {
            let is_asked = board.as_ref().is_none_or(|board| *board == key.board);
            if is_asked && period.is_due(due_at) && boards.closed(key).is_none() {
                closings.new.push(key.clone());
                if !dry_run {
                    let closing = Closing { of: key.clone(), prizes: period.terms.prizes.clone() };
                    self.record(now, Event::PeriodClosed(closing), ROOM_FOR_CLOSING)?;
                }
            }
        }
        let closed = BTreeSet::from_iter(periods).into_iter().filter_map(|key| {
            let (ranking, closed) = all.get(&key).map(|period| period.ranking).zip(boards.closed(&key))?;
            Some((key, ranking, closed))
        });
        Ok(Closings { closed: closed.collect(), ..closings })
    }

    /// Call it after a commit, so that it knows who waits for review.
    fn award(
        &mut self,
        now: Instant,
        player: &PlayerId,
        (table, winner): (&Table, Winner),
        prizes: &[BoardPrize],
    ) -> Result<(), Failure> {
        if !self.ledger().is_erased(player) {
            let award = self.ledger().award(player, table, winner, prizes)?;
            self.carry_out(player, now, award, false)?;
        }
        Ok(())
    }

    fn award_all(&mut self, call: AwardPrizes, players: Vec<Option<PlayerId>>) -> Result<Done, Failure> {
        let AwardPrizes { now, table, end, prizes, winners, is_last } = call;
        check_is_current(self.ledger().is_unchanged(&table, end))?;
        self.commit()?;
        for (winner, player) in winners.into_iter().zip(players) {
            player.iter().try_for_each(|player| self.award(now, player, (&table, winner), &prizes))?;
        }
        if is_last && self.ledger().is_unawarded(&table) {
            self.record(now, Event::TableAwarded(table), ROOM_FOR_NOTE)?;
        }
        Ok(Done {})
    }

    fn release_prizes(&mut self, ReleasePrizes { now }: ReleasePrizes) -> Result<Done, Failure> {
        self.commit()?;
        for Record { at, player, event, .. } in self.ledger().held_prizes().collect::<Result<Vec<_>, _>>()? {
            if let Some((player, held)) = player.zip(event.prize()) {
                let winner = Winner { session: held.session, rank: held.rank };
                self.award(now.max(at), &player, (&held.table, winner), &[])?;
            }
        }
        Ok(Done {})
    }
}

answered_by_writer!(OpenChallenge => open_challenge, GetUnawarded => unawarded);
answered_by_writer!(ClosePeriods => close_periods, ReleasePrizes => release_prizes);

impl Answer for AwardPrizes {
    async fn answer(self, shard: &Shard) -> Result<Done, Refusal> {
        let rows = shard.rows(self.winners.iter().map(|winner| winner.session).collect(), self.now).await?;
        let players = rows.into_iter().map(|row| row.map(|row| row.player)).collect();
        shard.on_writer(|writer| writer.award_all(self, players)).await
    }
}
