//! The writer's part in boards: opening challenges, closing periods, awarding prizes, and correcting scores.

use std::collections::BTreeSet;

use umpire_core::{Instant, PlayerId, SessionId};
use umpire_economy::{
    Award, Command, Event,
    boards::{BoardHistory, PeriodKey, Recount, Table},
    config::BoardPrize,
    events::Challenge,
};

use super::Boards;
use crate::{
    Error, Ledger, PlayerCursor, Reader, Record,
    reader::events_after,
    views::{all, keys},
};

/// A page of a batch's corrections has no more players.
const MOST_HISTORIES: usize = 256;
/// Retention keeps the replays of at least so many of a table's best, until its period has closed.
const TOP_KEPT: usize = 100;

/// A session that has a rank with a prize.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Winner {
    pub session: SessionId,
    pub rank: u64,
}

impl Ledger {
    /// What is durable of the boards. It follows later commits by itself.
    pub fn boards(&self) -> &std::sync::Arc<Boards> {
        &self.views.boards.shared
    }

    /// What a challenge's first start in a period fixed, if it has had one.
    pub fn challenge(&self, period: &PeriodKey) -> Result<Option<Challenge>, Error> {
        Ok(match self.views.small_value(&keys::of_period(keys::CHALLENGE, period))? {
            Some(Record { event: Event::ChallengeOpened(challenge), .. }) => Some(challenge),
            _ => None,
        })
    }

    /// The tables that have changed since their prizes were last awarded, in order of board and period.
    pub fn unawarded(&self) -> impl Iterator<Item = &Table> {
        self.views.boards.unawarded.keys()
    }

    pub fn is_unawarded(&self, table: &Table) -> bool {
        self.views.boards.unawarded.contains_key(table)
    }

    /// Whether a table is sure to be as it was when the log ended at `end`.
    pub fn is_unchanged(&self, table: &Table, end: u64) -> bool {
        let boards = &self.views.boards;
        *boards.unawarded.get(table).unwrap_or(&boards.others_changed) < end
    }

    /// The time to give a ban. It is after every close that the shard has awarded, even if clocks disagree, so that it
    /// moves none of their prizes.
    pub fn time_of_ban(&self, now: Instant) -> Instant {
        self.views.boards.last_awarded_at.map_or(now, |awarded_at| now.max(awarded_at + 1))
    }

    /// The command that gives a player what a rank wins. Call it between commits.
    pub fn award(
        &self,
        player: &PlayerId,
        table: &Table,
        winner: Winner,
        prizes: &[BoardPrize],
    ) -> Result<Command, Error> {
        let earlier = self.views.small_value::<Record>(&keys::prize(keys::PRIZE, player, table))?;
        Ok(Command::Award(Box::new(Award {
            table: table.clone(),
            session: winner.session,
            rank: winner.rank,
            pay: BoardPrize::for_rank(prizes, winner.rank).cloned().unwrap_or_default(),
            earlier: earlier.map(|record| record.event),
            waits_for_review: self.views.waits_for_review(player)?,
        })))
    }

    /// The durable records of the prizes that are held.
    pub fn held_prizes(&self) -> impl Iterator<Item = Result<Record, Error>> {
        let held = self.views.store.range(&[keys::HELD_PRIZE], &[keys::HELD_PRIZE + 1]);
        held.map(|pair| umpire_core::binary::decode(&pair?.1).map_err(Error::bad_projection))
    }

    /// Where to read the history that a correction of this session may need, unless that is at hand.
    pub fn needs_board_history(&mut self, session: SessionId) -> Result<Option<PlayerCursor>, Error> {
        let entry = self.entry(session)?.filter(|entry| {
            let was_on_boards = |settled: &umpire_economy::events::Settlement| {
                !settled.boards.is_empty() || settled.verdict.reason.is_some()
            };
            entry.state.settled.as_ref().is_some_and(|(_, settled)| was_on_boards(settled))
                && !self.board_histories.contains_key(&entry.player)
        });
        entry.map_or(Ok(None), |entry| self.player_cursor(&entry.player))
    }

    /// Keeps histories that a reader has folded, so that the writer has only the newest events to add.
    pub fn keep_board_histories(&mut self, histories: Vec<(PlayerCursor, BoardHistory)>) {
        if self.board_histories.len() + histories.len() > 2 * MOST_HISTORIES {
            self.board_histories.clear();
        }
        self.board_histories
            .extend(histories.into_iter().map(|(cursor, history)| (cursor.player, (cursor.newest, history))));
    }

    /// The events that follow a correction which puts a session on its boards, or takes it off them.
    pub(crate) fn rerank(&mut self, player: &PlayerId, recount: Recount) -> Result<Vec<Event>, Error> {
        let (known, mut history) = self.board_histories.remove(player).unwrap_or_default();
        let newest = self.views.player(player)?.0.last;
        for (at, event) in events_after(known, newest, |position| self.stored(position))? {
            history.evolve(at, &event);
        }
        let events = history.rerank(recount);
        self.keep_board_histories(vec![(PlayerCursor { player: player.clone(), newest }, history)]);
        Ok(events)
    }
}

/// The sessions whose replays outlast retention.
#[derive(Default)]
pub(crate) struct KeptReplays {
    /// For as long as their prizes stand.
    pub(crate) winners: BTreeSet<SessionId>,
    /// Until their period has closed, or they are overtaken.
    pub(crate) leaders: BTreeSet<SessionId>,
}

impl Reader {
    /// A shard knows no ranks, so it keeps its own best, among which are all of its players who are in the top.
    pub(crate) fn kept_replays(&self, now: Instant) -> Result<KeptReplays, Error> {
        let mut kept = KeptReplays::default();
        for Record { event, .. } in all(&*self.views, keys::PRIZE, &[keys::PRIZE + 1])? {
            kept.winners.extend(event.prize().filter(|won| !won.prize.is_nothing()).map(|won| won.session));
        }
        let calendar = self.boards.calendar();
        for table in all::<Table>(&*self.views, keys::UNAWARDED, &[keys::UNAWARDED + 1])? {
            let winners =
                calendar.find(&table.of, now).map_or(0, |period| BoardPrize::winners(&period.terms.prizes));
            let count = TOP_KEPT.max(winners);
            // A frozen player may yet come back.
            let best = self.with_table(&table, now, |standings, bans| {
                [standings.best(count, |_| true), standings.best(count, |player| !bans.hides(player, now))]
            })?;
            kept.leaders.extend(best.iter().flatten().map(|score| score.session));
        }
        Ok(kept)
    }
}
