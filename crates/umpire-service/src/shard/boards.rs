//! The calls that read a shard's boards. Most are answered from memory on the caller's thread.

use std::sync::Arc;

use umpire_api::{Board, ListedBoard, PeriodState, SessionRow};
use umpire_calls::{
    FindPeriod, GetContenders, GetNames, GetRows, ListBoards, ReadTable,
    boards::{Contenders, FoundPeriod, Names, TablePart, Which},
};
use umpire_core::{Refusal, SessionId};
use umpire_economy::{
    Player,
    boards::{BoardHistory, PeriodKey},
};
use umpire_ledger::{
    Error, Page, PlayerCursor, Reader,
    boards::{Boards, PlayerKey},
};

use super::{
    commands::answered_by_writer,
    core::Failure,
    handle::{Answer, Shard, Writer},
    made_up_names::made_up_name,
};

impl Shard {
    /// The shard's boards, if it is serving.
    pub(crate) fn boards(&self) -> Result<Arc<Boards>, Refusal> {
        self.check()?;
        Ok(self.controls.boards.borrow().clone())
    }

    /// The same, once a commit has shown that no other process has taken the shard over.
    async fn current_boards(&self) -> Result<Arc<Boards>, Refusal> {
        if self.has_replica {
            self.on_writer(|writer| Ok(writer.ledger().boards().clone())).await
        } else {
            self.boards()
        }
    }

    /// Reads a table on a thread of its own. Players ask for those, so they don't wait behind staff's long reads.
    async fn read_table<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.board_readers.turn().await?;
        let reader = self.on_writer(|writer| Ok(writer.ledger().reader())).await?;
        turn.run(move || read(&reader)).await
    }

    /// Reads the histories that corrections of these sessions may need, so that the writer doesn't have to.
    pub(super) async fn read_board_histories(&self, sessions: Vec<SessionId>) -> Result<(), Refusal> {
        if self.boards()?.calendar().is_empty() {
            return Ok(());
        }
        let locate = move |writer: &mut Writer<'_>| {
            let cursors =
                sessions.into_iter().filter_map(|id| writer.ledger().needs_board_history(id).transpose());
            Ok(cursors.collect::<Result<Vec<_>, _>>()?)
        };
        let read = |reader: &Reader, mut cursors: Vec<PlayerCursor>| {
            cursors.sort_by_key(PlayerCursor::position);
            cursors.dedup();
            let fold = |cursor| Ok((BoardHistory::from_iter(&reader.whole_history(&cursor)?), cursor));
            cursors
                .into_iter()
                .map(|cursor| fold(cursor).map(|(history, cursor)| (cursor, history)))
                .collect()
        };
        let shard = self.clone();
        // A long history may outlast its caller's patience. The work then goes on, and the retry finds it done.
        let reading = tokio::spawn(async move {
            let histories = shard.read_from(locate, read).await?;
            let keep = move |writer: &mut Writer<'_>| {
                writer.ledger().keep_board_histories(histories);
                Ok(())
            };
            shard.on_writer_early(keep, |()| true).await
        });
        reading.await.map_err(|_| Refusal::unavailable("the service is stopping"))?
    }
}

impl Writer<'_> {
    fn list_boards(&mut self, ListBoards { player, now }: ListBoards) -> Result<umpire_api::Boards, Failure> {
        let configs = self.ledger().configs_at(now);
        let periods =
            configs.current().boards.keys().filter_map(|name| configs.calendar().period(name, now, now));
        let periods = Vec::from_iter(periods);
        let new_player = Player::default();
        let player =
            player.map(|id| self.ledger().player(&id)).transpose()?.map(|known| known.unwrap_or(&new_player));
        let listed = periods.iter().map(|period| {
            let entrant = player.filter(|_| period.ranked_by.is_challenge());
            let attempts_left = entrant.and_then(|player| player.attempts_left(&period.key, &period.terms));
            ListedBoard { board: Board::of(period, PeriodState::Open), attempts_left }
        });
        Ok(umpire_api::Boards { items: listed.collect() })
    }
}

answered_by_writer!(ListBoards => list_boards);

impl Answer for FindPeriod {
    async fn answer(self, shard: &Shard) -> Result<FoundPeriod, Refusal> {
        let Self { board, which, now } = self;
        let boards = shard.boards()?;
        let calendar = boards.calendar();
        let board = calendar.named(&board, now)?;
        let period = match which {
            Which::Current => calendar.latest(board, now),
            Which::Previous => calendar.latest(board, now).and_then(|latest| calendar.before(&latest, now)),
            Which::Id(period) => calendar.find(&PeriodKey { board: board.to_owned(), period }, now),
        };
        let closed = period.as_ref().and_then(|period| boards.closed(&period.key));
        // A sandbox's clock may go back.
        let period =
            period.filter(|period| period.starts_at <= now || closed.is_some()).ok_or_else(|| {
                let missing = match which {
                    Which::Id(period) => format!("period {period}"),
                    _ => "previous period".to_owned(),
                };
                let latest = calendar
                    .latest(board, now)
                    .map(|latest| format!(": its latest is {}", latest.key.period));
                Refusal::not_found(format!(
                    "the board {board} has had no {missing}{}",
                    latest.unwrap_or_default()
                ))
            })?;
        let is_closed_if_empty =
            period.is_due(now) && (calendar.predates_board(&period) || boards.has_closed_after(&period.key));
        Ok(FoundPeriod { period, is_closed: closed.is_some(), is_closed_if_empty })
    }
}

impl Answer for ReadTable {
    async fn answer(self, shard: &Shard) -> Result<TablePart, Refusal> {
        let Self { table, now, lookup } = self;
        let found = match shard.current_boards().await?.look_up(&table, now, &lookup) {
            Some(found) => found,
            None => shard.read_table(move |reader| reader.look_up(&table, now, &lookup)).await?,
        };
        Ok(TablePart { found })
    }
}

impl Answer for GetNames {
    async fn answer(self, shard: &Shard) -> Result<Names, Refusal> {
        let boards = shard.boards()?;
        let key = &shard.keyring.get().for_names;
        let name = |player: PlayerKey| {
            (!boards.hides(player, self.now))
                .then(|| boards.name(player).unwrap_or_else(|| made_up_name(key, player)))
        };
        Ok(Names { names: self.players.into_iter().map(name).collect() })
    }
}

impl Answer for GetRows {
    async fn answer(self, shard: &Shard) -> Result<Page<SessionRow>, Refusal> {
        Ok(Page {
            items: shard.rows(self.sessions, self.now).await?.into_iter().flatten().collect(),
            next: None,
        })
    }
}

impl Answer for GetContenders {
    async fn answer(self, shard: &Shard) -> Result<Contenders, Refusal> {
        let Self { table, closed_at, count } = self;
        Ok(Contenders {
            scores: shard.read_table(move |reader| reader.contenders(&table, closed_at, count)).await?,
        })
    }
}
