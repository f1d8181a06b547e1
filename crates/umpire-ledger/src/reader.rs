//! Reads a shard from any thread. What is committed never changes, so a long read needn't hold the writer up.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, PlayerId, Refusal, SessionId, binary};
use umpire_economy::{Entry, Event};

use crate::{
    Commit, Erasures, Error, Head, Record, Store,
    boards::Boards,
    commit::Frame,
    log::Log,
    views::{keys, times::steps_within},
};

const PAGE_ITEMS: usize = 256;
/// With one commit more, a page still fits in a NATS message.
pub(crate) const PAGE_BYTES: usize = 384 << 10;

/// Part of a list.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    /// May be empty, and still have a `next`.
    pub items: Vec<T>,
    /// The `cursor` for the rest. Null at the end.
    pub next: Option<u64>,
}

/// The instants from `since` up to but not including `until`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Span {
    pub since: Option<Instant>,
    pub until: Option<Instant>,
}

impl Span {
    /// A span that no event is in.
    pub const NOTHING: Self = Self { since: None, until: Some(0) };

    /// Whether `at` is in the span.
    pub fn holds(&self, at: Instant) -> bool {
        self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at < until)
    }
}

/// The part of a chain between two points.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Stretch {
    pub from: Head,
    pub to: Head,
}

/// The newest record of a player. Only the writer knows where that is, and each record links to the one before.
#[derive(Debug, Clone, PartialEq)]
pub struct PlayerCursor {
    pub(crate) player: PlayerId,
    pub(crate) newest: u64,
}

impl PlayerCursor {
    /// The same as a `next` of their history.
    pub fn position(&self) -> u64 {
        self.newest
    }
}

/// The newest record of a session, a grant or a spend.
#[derive(Debug, Clone, Copy)]
pub struct EntryCursor {
    pub(crate) id: SessionId,
    /// 0 if there is none.
    pub(crate) newest: u64,
}

/// A shard as it stood at one moment. It keeps the stores open, so don't hold it for long.
#[derive(Clone)]
pub struct Reader {
    pub(crate) log: Log,
    pub(crate) views: Arc<dyn Store>,
    pub erasures: Arc<Erasures>,
    /// These go on changing.
    pub(crate) boards: Arc<Boards>,
    pub(crate) head: Head,
}

impl Reader {
    /// The records of a session, grant or spend, oldest first. None, if there is no such id.
    pub fn entry_records(&self, cursor: EntryCursor) -> Result<Vec<Record>, Error> {
        entry_records(cursor, &self.erasures, |position| self.log.record(position))
    }

    /// A session, grant or spend.
    pub fn entry(&self, cursor: EntryCursor) -> Result<Option<Entry>, Error> {
        self.entry_records(cursor).map(Record::fold_entry)
    }

    /// A player's records, newest first. `next` is the last page's.
    pub fn history(
        &self,
        PlayerCursor { player, newest }: &PlayerCursor,
        next: Option<u64>,
    ) -> Result<Page<Record>, Error> {
        let mut position = next.unwrap_or(*newest);
        let mut items = Vec::new();
        let mut bytes = 0;
        while position != 0 && items.len() < PAGE_ITEMS && bytes < PAGE_BYTES {
            let frame = match (position <= *newest).then(|| self.log.record(position)) {
                Some(Ok(frame)) if frame.record.player.as_ref() == Some(player) => frame,
                Some(Err(error)) if next != Some(position) || matches!(error, Error::Archive(_)) => {
                    return Err(error);
                }
                _ => return Err(Refusal::malformed("the cursor is not one that this list gave out").into()),
            };
            bytes += binary::encode(&frame.record).len();
            position = frame.links.player;
            items.push(frame.record);
        }
        Ok(Page { items, next: (position != 0).then_some(position) })
    }

    /// All of a player's events without their replays, oldest first, each with its time.
    pub fn whole_history(&self, cursor: &PlayerCursor) -> Result<Vec<(Instant, Event)>, Error> {
        events_after(0, cursor.newest, |position| self.log.record(position))
    }

    /// Durable commits from the position `start`, oldest first.
    pub fn commits(&self, start: u64) -> Result<Page<Commit>, Error> {
        self.commits_within(start, PAGE_BYTES)
    }

    /// The same, ending with the commit that takes the page past `most_bytes`.
    pub(crate) fn commits_within(&self, mut start: u64, most_bytes: usize) -> Result<Page<Commit>, Error> {
        let end = self.head.end;
        let mut items = Vec::<Commit>::new();
        let mut bytes = 0;
        while start < end && items.len() < 4 * PAGE_ITEMS && bytes < most_bytes {
            let seq = items.last().map_or(u64::from(start == 0), |last| last.head().events + 1);
            let commit = match self.log.find(start, seq).and_then(|found| found.whole(seq)) {
                Ok(commit) if commit.start() == start => commit,
                Ok(other) => {
                    return Err(Error::damaged(seq, format!("commit {} is in its place", other.number())));
                }
                Err(Error::Damaged { seq: 0, .. } | Error::Unusable(_) | Error::Newer(_)) if seq == 0 => {
                    let problem = format!(
                        "no commit starts at position {start}: if Umpire gave that cursor, run `umpire ledger audit`"
                    );
                    return Err(Refusal::malformed(problem).into());
                }
                Err(error) => return Err(error),
            };
            start = commit.head().end;
            bytes += commit.bytes().len();
            items.push(commit);
        }
        Ok(Page { items, next: (start < end).then_some(start) })
    }

    /// The starts and settlements within `span`, oldest first. A page may be empty and still have a next.
    pub fn plays(&self, span: Span, cursor: Option<u64>) -> Result<Page<Record>, Error> {
        let cursor = cursor.unwrap_or(0);
        let Some(step) = steps_within(&*self.views, span, cursor, self.head).next().transpose()? else {
            return Ok(Page { items: Vec::new(), next: None });
        };
        let Page { items: commits, mut next } = self.commits(cursor.max(step.from.end))?;
        let mut items = Vec::new();
        for commit in commits {
            if items.len() >= PAGE_ITEMS {
                next = Some(commit.start());
                break;
            }
            let is_play = |record: &Record| matches!(record.event, Event::Started(_) | Event::Settled(_));
            items.extend(
                commit.records()?.into_iter().filter(|record| is_play(record) && span.holds(record.at)),
            );
        }
        Ok(Page { items, next })
    }

    /// Reads one part of the shard's history afresh, and checks it. Consecutive numbers go round all the parts.
    pub fn check_part(&self, number: u64) -> Result<(), Error> {
        let Log { sealed, recent, .. } = &self.log;
        let index = sealed.index();
        let snapshot = index
            .snapshot
            .iter()
            .flat_map(|snapshot| snapshot.names().enumerate().map(move |(part, _)| (snapshot, part)));
        let snapshot: Vec<_> = snapshot.collect();
        let part = (number % (index.segments.len() + snapshot.len() + 1) as u64) as usize;
        let checked = match part.checked_sub(index.segments.len()).map(|part| snapshot.get(part)) {
            None => sealed.check(&index.segments[part]),
            Some(Some(&(snapshot, part))) => snapshot.part(&*sealed.archive, part).map(drop),
            Some(None) => index
                .check_copy_in(&*sealed.archive)
                .and_then(|()| recent.check_from(index.head().end, index.head().events + 1, Some(self.head))),
        };
        // A compaction may have removed what was being read.
        if Arc::ptr_eq(&index, &sealed.index()) { checked } else { Ok(()) }
    }

    /// The sessions that wait for review, roughly oldest first.
    pub fn review_queue(&self, cursor: Option<u64>) -> Result<Page<SessionId>, Error> {
        let from = cursor.unwrap_or(0);
        let from = keys::queue(SessionId { ordinal: from >> 8, slot: from as u8, check: 0 });
        let decode =
            |pair: Result<crate::Pair, Error>| binary::decode(&pair?.1).map_err(Error::bad_projection);
        let mut items: Vec<SessionId> = self
            .views
            .range(&from, &[keys::QUEUE + 1])
            .take(PAGE_ITEMS + 1)
            .map(decode)
            .collect::<Result<_, _>>()?;
        let next = (items.len() > PAGE_ITEMS)
            .then(|| items.pop())
            .flatten()
            .map(|id| id.ordinal << 8 | u64::from(id.slot));
        Ok(Page { items, next })
    }
}

/// Follows a player's links back from `newest`, until the position `known`. Returns the events oldest first, without replays.
pub(crate) fn events_after(
    known: u64,
    newest: u64,
    read: impl Fn(u64) -> Result<Frame, Error>,
) -> Result<Vec<(Instant, Event)>, Error> {
    let mut events = Vec::new();
    let mut position = newest;
    while position > known {
        let Frame { links, mut record, .. } = read(position)?;
        record.event.drop_replay();
        events.push((record.at, record.event));
        position = links.player;
    }
    events.reverse();
    Ok(events)
}

/// Follows an entry's links back, with `read` giving the frame at each position.
pub(crate) fn entry_records(
    EntryCursor { id, newest }: EntryCursor,
    erasures: &Erasures,
    read: impl Fn(u64) -> Result<Frame, Error>,
) -> Result<Vec<Record>, Error> {
    let mut position = newest;
    let mut records = Vec::new();
    while position != 0 {
        let mut frame = read(position)?;
        if frame.record.event.entry() != Some(id) {
            return Ok(Vec::new());
        }
        position = frame.links.entry;
        erasures.apply(&mut frame.record);
        records.push(frame.record);
    }
    records.reverse();
    Ok(records)
}
