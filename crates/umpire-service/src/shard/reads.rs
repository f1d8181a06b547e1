//! The calls that only read a shard.
//!
//! A player's own look-ups are quick, and are done on the writer. For a long read the writer only says where the newest
//! records are, which it alone knows, and the readers' threads do the rest.

use umpire_explain::SessionRow;
use umpire_ledger::{EntryCursor, PlayerCursor, Reader};
use umpire_protocol::{Instant, PlayerId, Refusal, SessionId, api::PlayerAnswer};

use super::{
    core::Failure,
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};
use crate::{
    calls::{
        Commits, Done, EntryEvents, FindSessions, FindSimilar, GetPlayer, GetSession, GetShard, History,
        NearMisses, OwnedSession, Ping, ReadLog, Records, Reviews,
    },
    staff::{Page, ShardAnswer},
};

impl Writer<'_> {
    fn known_player(&mut self, player: &PlayerId) -> Result<PlayerCursor, Failure> {
        let unknown =
            || Refusal::not_found(format!("there is no player {:?} in this ledger", player.as_str()));
        Ok(self.ledger().player_cursor(player)?.ok_or_else(unknown)?)
    }
}

impl Shard {
    async fn reader(&self) -> Result<Reader, Refusal> {
        self.on_writer(|writer| Ok(writer.ledger().reader())).await
    }

    async fn player_reader(&self, player: PlayerId) -> Result<(Reader, PlayerCursor), Refusal> {
        self.on_writer(move |writer| Ok((writer.ledger().reader(), writer.known_player(&player)?))).await
    }

    /// The row of each id, or None where it is not a session's.
    async fn rows(&self, ids: Vec<SessionId>, now: Instant) -> Result<Vec<Option<SessionRow>>, Refusal> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let locate = |writer: &mut Writer<'_>| {
            let cursors = ids.into_iter().map(|id| writer.ledger().entry_cursor(id));
            let cursors = cursors.collect::<Result<Vec<EntryCursor>, _>>()?;
            Ok((writer.ledger().reader(), cursors))
        };
        let (reader, cursors) = self.on_writer(locate).await?;
        let row = move |cursor| Ok(reader.entry(cursor)?.and_then(|entry| SessionRow::of(&entry, now)));
        self.readers.run(|| cursors.into_iter().map(row).collect()).await
    }
}

impl Answer for Ping {
    async fn answer(self, shard: &Shard) -> Result<Done, Refusal> {
        shard.check().and(Ok(Done {}))
    }
}

impl Answer for GetSession {
    async fn answer(self, shard: &Shard) -> Result<OwnedSession, Refusal> {
        shard.on_writer(move |writer| writer.session(self.session, self.now)).await
    }
}

impl Answer for GetPlayer {
    async fn answer(self, shard: &Shard) -> Result<PlayerAnswer, Refusal> {
        let Self { player, now, query } = self;
        let check = move |writer: &mut Writer<'_>, player: &PlayerId| match query.known {
            true => writer.known_player(player).map(drop),
            false => Ok(()),
        };
        let Some(at) = query.at else {
            let present = move |writer: &mut Writer<'_>| {
                check(writer, &player)?;
                Ok(writer.ledger().answer(&player, now)?)
            };
            return shard.on_writer(present).await;
        };
        let locate = move |writer: &mut Writer<'_>| {
            check(writer, &player)?;
            Ok(writer.ledger().player_at(&player, at)?)
        };
        let past = shard.on_writer(locate).await?;
        shard.readers.run(|| past.fold()).await
    }
}

impl Answer for EntryEvents {
    async fn answer(self, shard: &Shard) -> Result<Records, Refusal> {
        let id = self.entry;
        let locate =
            move |writer: &mut Writer<'_>| Ok((writer.ledger().reader(), writer.ledger().entry_cursor(id)?));
        let (reader, cursor) = shard.on_writer(locate).await?;
        let records = shard.readers.run(move || reader.entry_records(cursor)).await?;
        if records.is_empty() { Err(no_session(Some(id))) } else { Ok(Records { records, next: None }) }
    }
}

impl Answer for History {
    async fn answer(self, shard: &Shard) -> Result<Records, Refusal> {
        let (reader, player) = shard.player_reader(self.player).await?;
        let page = shard.readers.run(move || reader.history(&player, self.cursor)).await?;
        Ok(Records { records: page.items, next: page.next })
    }
}

impl Answer for FindSimilar {
    async fn answer(self, shard: &Shard) -> Result<NearMisses, Refusal> {
        let ids = shard.on_writer(|writer| Ok(writer.ledger().player_ids())).await?;
        Ok(NearMisses { players: shard.readers.run(move || ids.similar_to(&self.player)).await? })
    }
}

impl Answer for FindSessions {
    async fn answer(self, shard: &Shard) -> Result<Page<SessionRow>, Refusal> {
        let Self { search, now } = self;
        let (span, cursor) = (search.span(), search.cursor);
        let page = match search.player.clone() {
            Some(player) => {
                let (reader, player) = shard.player_reader(player).await?;
                shard.readers.run(move || reader.history(&player, cursor)).await?
            }
            None => {
                let reader = shard.reader().await?;
                shard.readers.run(move || reader.plays(span, cursor)).await?
            }
        };
        let candidates: Vec<_> = page.items.iter().filter_map(|record| search.candidate(record)).collect();
        let rows = shard.rows(candidates.iter().map(|candidate| candidate.session).collect(), now).await?;
        let found = candidates
            .iter()
            .zip(rows)
            .filter_map(|(candidate, row)| row.filter(|row| search.finds(candidate, row)));
        Ok(Page { items: found.collect(), next: page.next })
    }
}

impl Answer for Reviews {
    async fn answer(self, shard: &Shard) -> Result<Page<SessionRow>, Refusal> {
        let reader = shard.reader().await?;
        let page = shard.readers.run(move || reader.review_queue(self.cursor)).await?;
        let rows = shard.rows(page.items, self.now).await?;
        Ok(Page { items: rows.into_iter().flatten().collect(), next: page.next })
    }
}

impl Answer for ReadLog {
    async fn answer(self, shard: &Shard) -> Result<Commits, Refusal> {
        let reader = shard.reader().await?;
        let commits = shard.readers.run(move || reader.commits(self.cursor)).await?.items;
        Ok(Commits { bytes: commits.iter().map(|commit| commit.bytes()).collect::<Vec<_>>().concat() })
    }
}

impl Answer for GetShard {
    async fn answer(self, shard: &Shard) -> Result<ShardAnswer, Refusal> {
        let look = move |writer: &mut Writer<'_>| {
            if let Some(kind) = self.job
                && !writer.host.jobs.is_running(kind)?
            {
                writer.commit()?;
                let audit = writer.ledger().audit()?;
                writer.host.jobs.start(kind, audit, &writer.host.folder)?;
            }
            let head = writer.ledger().head();
            let job = writer.host.jobs.latest();
            Ok(ShardAnswer { events: head.events, end: head.end, hash: head.hash_text(), job })
        };
        shard.on_writer(look).await
    }
}
