//! The calls that only read a shard.
//!
//! A player's own look-ups are quick, and are done on the writer. For a long read the writer only says where the newest
//! records are, which it alone knows, and the readers' threads do the rest.

use std::{sync::Arc, time::Duration};

use umpire_api::{JobKind, Outline, SessionRow, ShardAnswer};
use umpire_calls::{
    Commits, Done, EntryEvents, FindPlayers, FindSessions, FindSimilar, GetOutline, GetPlayer, GetRemarks,
    GetSession, GetShard, History, NearMisses, OwnedSession, Ping, PlayerRemarks, ReadLog, Records, Reviews,
};
use umpire_core::{Instant, PlayerId, Refusal, SessionId};
use umpire_economy::PlayerAnswer;
use umpire_ledger::{EntryCursor, Erasures, Error, Page, PlayerPage, Reader, Record, Span};

use super::{
    core::Failure,
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};
use crate::host::metrics::Metrics;

impl Shard {
    /// Has the writer `locate` something, and a reader's thread `read` from there.
    pub(super) async fn read_from<Place: Send + 'static, T: Send + 'static>(
        &self,
        locate: impl FnOnce(&mut Writer<'_>) -> Result<Place, Failure> + Send + 'static,
        read: impl FnOnce(&Reader, Place) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refusal> {
        // The turn comes first, because a reader that waited would keep the stores open, and the shard from reopening.
        let turn = self.readers.turn().await?;
        let (reader, place) =
            self.on_writer(|writer| Ok((writer.ledger().reader(), locate(writer)?))).await?;
        turn.run(move || read(&reader, place)).await
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.read_from(|_| Ok(()), |reader, ()| read(reader)).await
    }

    /// Checks a part of the shard's history this often, for ever, so that rot is found before the data is needed.
    pub(crate) async fn check_history(self, every: Duration, metrics: Arc<Metrics>) {
        // By the clock, so that a process which is often restarted doesn't always check the same parts.
        for number in crate::host::system::now().unsigned_abs() / 1_000 / every.as_secs().. {
            tokio::time::sleep(every).await;
            if let Ok(Err(error)) = self.read(move |reader| Ok(reader.check_part(number))).await {
                tracing::error!(shard = self.number, %error, "a check of the shard's history failed");
                metrics.upkeep_failed("check");
            }
        }
    }

    async fn history(
        &self,
        player: PlayerId,
        cursor: Option<u64>,
    ) -> Result<umpire_ledger::Page<Record>, Refusal> {
        let locate = move |writer: &mut Writer<'_>| Ok(writer.ledger().known_player(&player)?);
        self.read_from(locate, move |reader, newest| reader.history(&newest, cursor)).await
    }

    /// The row of each id, or None where it is not a session's, or its player has been erased.
    pub(super) async fn rows(
        &self,
        ids: Vec<SessionId>,
        now: Instant,
    ) -> Result<Vec<Option<SessionRow>>, Refusal> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let locate = |writer: &mut Writer<'_>| {
            let cursors = ids.into_iter().map(|id| writer.ledger().entry_cursor(id));
            Ok(cursors.collect::<Result<Vec<EntryCursor>, _>>()?)
        };
        let read = move |reader: &Reader, cursors: Vec<EntryCursor>| {
            let row = |cursor| {
                let entry = reader.entry(cursor)?.filter(|entry| !reader.erasures.names(&entry.player));
                Ok(entry.and_then(|entry| SessionRow::of(&entry, now)))
            };
            cursors.into_iter().map(row).collect()
        };
        self.read_from(locate, read).await
    }
}

impl Answer for Ping {
    async fn answer(self, shard: &Shard) -> Result<Done, Refusal> {
        shard.check().and(Ok(Done {}))
    }
}

impl Answer for GetSession {
    async fn answer(self, shard: &Shard) -> Result<OwnedSession, Refusal> {
        let Self { session: id, now } = self;
        let if_recent = move |writer: &mut Writer<'_>| {
            let cursor = writer.ledger().entry_cursor(id)?;
            if writer.ledger().is_sealed(cursor) {
                return Ok(None);
            }
            let entry = writer.entry(Some(id))?;
            writer.session(entry, now).map(Some)
        };
        if let Some(session) = shard.on_writer(if_recent).await? {
            return Ok(session);
        }
        // Any player may ask for an old session, and the archive may be slow.
        let locate = move |writer: &mut Writer<'_>| Ok(writer.ledger().entry_cursor(id)?);
        let entry = shard.read_from(locate, Reader::entry).await?.ok_or_else(|| no_session(Some(id)))?;
        shard.on_writer(move |writer| writer.session(entry, now)).await
    }
}

impl Answer for GetPlayer {
    async fn answer(self, shard: &Shard) -> Result<PlayerAnswer, Refusal> {
        let Self { player, now, query } = self;
        let check = move |writer: &mut Writer<'_>, player: &PlayerId| match query.known {
            true => writer.ledger().known_player(player).map(drop),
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
        shard.read_from(locate, |_, past| past.fold()).await
    }
}

impl Answer for EntryEvents {
    async fn answer(self, shard: &Shard) -> Result<Records, Refusal> {
        let id = self.entry;
        let locate = move |writer: &mut Writer<'_>| Ok(writer.ledger().entry_cursor(id)?);
        let records = shard.read_from(locate, Reader::entry_records).await?;
        if records.is_empty() { Err(no_session(Some(id))) } else { Ok(Records { records, next: None }) }
    }
}

impl Answer for History {
    async fn answer(self, shard: &Shard) -> Result<Records, Refusal> {
        let page = shard.history(self.player, self.cursor).await?;
        Ok(Records { records: page.items, next: page.next })
    }
}

impl Answer for GetRemarks {
    async fn answer(self, shard: &Shard) -> Result<PlayerRemarks, Refusal> {
        let locate = move |writer: &mut Writer<'_>| {
            let cursor = writer.ledger().known_player(&self.player)?;
            let wallet = writer.ledger().player(&self.player)?.map(|player| player.wallet().clone());
            Ok((cursor, wallet.unwrap_or_default()))
        };
        let read = |reader: &Reader, (cursor, wallet)| {
            let (records, has_more) = reader.remarks(&cursor)?;
            Ok(PlayerRemarks { wallet, cursor: cursor.position(), records, has_more })
        };
        shard.read_from(locate, read).await
    }
}

impl Answer for FindPlayers {
    async fn answer(self, shard: &Shard) -> Result<PlayerPage, Refusal> {
        let Self { mut search, now } = self;
        let locate = move |writer: &mut Writer<'_>| {
            if let Some(name) = &mut search.top {
                *name = writer.ledger().configs_at(now).current().holdable(name)?;
            }
            Ok(writer.ledger().scan_players(search, now))
        };
        shard.read_from(locate, |_, scan| scan.finish()).await
    }
}

impl Answer for FindSimilar {
    async fn answer(self, shard: &Shard) -> Result<NearMisses, Refusal> {
        let locate = |writer: &mut Writer<'_>| Ok(writer.ledger().player_ids());
        let players = shard.read_from(locate, move |_, ids| ids.similar_to(&self.player)).await?;
        Ok(NearMisses { players })
    }
}

impl Answer for FindSessions {
    async fn answer(self, shard: &Shard) -> Result<Page<SessionRow>, Refusal> {
        let Self { search, now } = self;
        let (span, cursor) = (search.span(), search.cursor);
        let page = match search.player.clone() {
            Some(player) => shard.history(player, cursor).await?,
            None => shard.read(move |reader| reader.plays(span, cursor)).await?,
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
        let page = shard.read(move |reader| reader.review_queue(self.cursor)).await?;
        let rows = shard.rows(page.items, self.now).await?;
        Ok(Page { items: rows.into_iter().flatten().collect(), next: page.next })
    }
}

impl Answer for ReadLog {
    async fn answer(self, shard: &Shard) -> Result<Commits, Refusal> {
        let commits = shard.read(move |reader| reader.commits_without_erased(self.cursor)).await?;
        Ok(Commits { bytes: commits.iter().map(|commit| commit.bytes()).collect::<Vec<_>>().concat() })
    }
}

impl Answer for GetOutline {
    async fn answer(self, shard: &Shard) -> Result<Outline, Refusal> {
        let span = Span { since: self.period.since, until: self.period.until };
        shard
            .read(move |reader| {
                let (stretches, sums) = reader.outline(span)?;
                let earlier = sums.into_iter().map(|(currency, sum)| (currency, sum.to_string())).collect();
                Ok(Outline { stretches, earlier: Some(earlier), erasures: Erasures::default() })
            })
            .await
    }
}

impl Answer for GetShard {
    async fn answer(self, shard: &Shard) -> Result<ShardAnswer, Refusal> {
        let look = move |writer: &mut Writer<'_>| {
            let head = writer.ledger().head();
            if let Some(kind) = self.job {
                if kind == JobKind::Compact {
                    writer.check_writable()?;
                }
                writer.host.jobs.ask(kind, head.events)?;
            }
            let job = writer.host.jobs.latest();
            Ok(ShardAnswer {
                events: head.events,
                end: head.end,
                hash: head.hash_text(),
                job,
                unfinished_erasures: writer.ledger().reader().erasures.pending() as u64,
                outdated_copies: writer
                    .host
                    .controls
                    .copies_with_fewer_erasures(writer.owner.ledger.erasure_count()),
            })
        };
        shard.on_writer(look).await
    }
}
