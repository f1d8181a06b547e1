//! Reading a shard. Each call but [`PastPlayer::fold`] does a bounded amount of work, so none stalls the writer.

use umpire_economy::{Config, ConfigId, Entry, Event, Player};
use umpire_protocol::{Instant, PlayerId, Refusal, SessionId, api::PlayerAnswer, binary};

use crate::{Commit, Error, Head, Ledger, Record, commit::Stored, log::Log, views::keys};

const PAGE_ITEMS: usize = 256;
/// With one commit more, a page still fits in a NATS message.
const PAGE_BYTES: usize = 384 << 10;

/// Part of a list, and the cursor for the rest, if there is more.
#[derive(Debug, Clone)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<u64>,
}

/// The instants from `since` up to but not including `until`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Span {
    pub since: Option<Instant>,
    pub until: Option<Instant>,
}

impl Span {
    /// Whether `at` is in the span.
    pub fn holds(&self, at: Instant) -> bool {
        self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at < until)
    }
}

impl Ledger {
    fn stored(&self, position: u64) -> Result<Stored, Error> {
        match self.draft.body_at(position) {
            Some(body) => Stored::decode(position, body).map_err(Error::Unusable),
            None => self.log.record(position),
        }
    }

    /// A player's state, or nothing if the ledger has no event of theirs.
    pub fn player(&mut self, player: &PlayerId) -> Result<Option<&Player>, Error> {
        let (view, _) = self.views.player(player)?;
        Ok((view.last != 0).then_some(&view.state))
    }

    /// A player's wallet, caps and unlocks at `now`. Someone with no events is a new player.
    pub fn answer(&mut self, player: &PlayerId, now: Instant) -> Result<PlayerAnswer, Error> {
        let (view, configs) = self.views.player(player)?;
        Ok(view.state.answer(player, now, configs.current()))
    }

    /// The records of a session, grant or spend, oldest first. None, if there is no such id.
    pub fn entry_records(&mut self, id: SessionId) -> Result<Vec<Record>, Error> {
        let (mut position, mut records) = (self.views.entry_position(id)?, Vec::new());
        while position != 0 {
            let stored = self.stored(position)?;
            if stored.record.event.entry() != Some(id) {
                return Ok(Vec::new());
            }
            position = stored.links.entry;
            records.push(stored.record);
        }
        records.reverse();
        Ok(records)
    }

    /// A session, grant or spend.
    pub fn entry(&mut self, id: SessionId) -> Result<Option<Entry>, Error> {
        self.entry_records(id).map(Record::fold_entry)
    }

    /// A player's records, newest first.
    pub fn history(&mut self, player: &PlayerId, cursor: Option<u64>) -> Result<Page<Record>, Error> {
        let newest = self.views.player(player)?.0.last;
        let (mut position, mut items, mut bytes) = (cursor.unwrap_or(newest), Vec::new(), 0);
        while position != 0 && items.len() < PAGE_ITEMS && bytes < PAGE_BYTES {
            let stored = match (position <= newest).then(|| self.stored(position)) {
                Some(Ok(stored)) if stored.record.player.as_ref() == Some(player) => stored,
                Some(Err(error)) if cursor != Some(position) => return Err(error),
                _ => return Err(bad_cursor()),
            };
            bytes += binary::encode(&stored.record).len();
            position = stored.links.player;
            items.push(stored.record);
        }
        Ok(Page { items, next: (position != 0).then_some(position) })
    }

    /// Durable commits from the position `start`, oldest first.
    pub fn commits(&self, mut start: u64) -> Result<Page<Commit>, Error> {
        let (end, mut items, mut bytes) = (self.head().end, Vec::<Commit>::new(), 0);
        while start < end && items.len() < 4 * PAGE_ITEMS && bytes < PAGE_BYTES {
            let seq = items.last().map_or(u64::from(start == 0), |last| last.head().events + 1);
            let commit = match self.log.commit(start, seq) {
                Ok(commit) if commit.start() == start => commit,
                Ok(other) => {
                    return Err(Error::damaged(seq, format!("commit {} is in its place", other.number())));
                }
                Err(Error::Damaged { seq: 0, .. } | Error::Unusable(_)) if seq == 0 => {
                    let problem = format!(
                        "no commit starts at position {start}: if Umpire gave that cursor, run `umpire ledger audit`"
                    );
                    return Err(Refusal::malformed(problem).into());
                }
                Err(error) => return Err(error),
            };
            (start, bytes) = (commit.head().end, bytes + commit.bytes().len());
            items.push(commit);
        }
        Ok(Page { items, next: (start < end).then_some(start) })
    }

    /// The starts and settlements within `span`, oldest first. A page may be empty and still have a next.
    pub fn plays(&self, span: Span, cursor: Option<u64>) -> Result<Page<Record>, Error> {
        let start = match (cursor, span.since) {
            (None, Some(since)) => self.before_time(since)?.end,
            _ => cursor.unwrap_or(0),
        };
        let Page { items: commits, mut next } = self.commits(start)?;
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

    /// A point in the chain before which every event is earlier than `at`.
    fn before_time(&self, at: Instant) -> Result<Head, Error> {
        let found = self.views.store.range(&[keys::TIME], &keys::time(at)).next_back().transpose()?;
        found.map_or(Ok(self.genesis), |(_, head)| binary::decode(&head).map_err(Error::bad_projection))
    }

    /// The sessions that wait for review, roughly oldest first.
    pub fn review_queue(&self, cursor: Option<u64>) -> Result<Page<SessionId>, Error> {
        let from = cursor.unwrap_or(0);
        let from = keys::queue(SessionId { ordinal: from >> 8, slot: from as u8, check: 0 });
        let decode =
            |pair: Result<crate::Pair, Error>| binary::decode(&pair?.1).map_err(Error::bad_projection);
        let mut items: Vec<SessionId> = self
            .views
            .store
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

    /// A player as they were at `at`, by the events dated up to then.
    pub fn player_at(&mut self, player: &PlayerId, at: Instant) -> Result<PastPlayer, Error> {
        let times = &self.views.config_times;
        let in_force = times
            .iter()
            .filter(|&&(since, _)| since <= at)
            .max_by_key(|&&(since, _)| since)
            .or(times.first());
        let config = in_force.map_or(self.views.configs.current_id(), |&(_, id)| id);
        let last = self.views.player(player)?.0.last;
        self.past(player, last, at, at, config)
    }

    /// A player as they were just after a grant or a spend, which is what its first answer said.
    pub fn player_after(&mut self, player: &PlayerId, id: SessionId) -> Result<PastPlayer, Error> {
        let (mut position, mut last) = (self.views.entry_position(id)?, 0);
        loop {
            let Stored { links, record, .. } = self.stored(position)?;
            match record.event {
                Event::Granted(made) | Event::Spent(made) => {
                    return self.past(player, last.max(position), Instant::MAX, record.at, made.config);
                }
                // The unlocks that follow it directly were part of it.
                Event::Unlocked { .. } => last = last.max(position),
                _ => last = 0,
            }
            position = links.entry;
        }
    }

    fn past(
        &self,
        player: &PlayerId,
        last: u64,
        up_to: Instant,
        now: Instant,
        config: ConfigId,
    ) -> Result<PastPlayer, Error> {
        let config = self.views.configs.get(config)?.clone();
        Ok(PastPlayer { log: self.log.clone(), player: player.clone(), last, up_to, now, config })
    }
}

fn bad_cursor() -> Error {
    Refusal::malformed("the cursor is not one that this list gave out").into()
}

impl Record {
    /// What one entry's records, oldest first, add up to.
    pub fn fold_entry(records: impl IntoIterator<Item = Self>) -> Option<Entry> {
        let mut records = records.into_iter();
        let first = records.next()?;
        let mut entry = Entry::open(first.player?, first.at, first.event)?;
        records.for_each(|record| entry.evolve(record.at, record.event));
        Some(entry)
    }
}

/// A look-up that reads a player's whole history. Run it on another thread, after the next commit.
pub struct PastPlayer {
    log: Log,
    player: PlayerId,
    last: u64,
    up_to: Instant,
    now: Instant,
    config: Config,
}

impl PastPlayer {
    /// Folds the history.
    pub fn fold(self) -> Result<PlayerAnswer, Error> {
        let (mut position, mut positions) = (self.last, Vec::new());
        while position != 0 {
            let Stored { links, record, .. } = self.log.record(position)?;
            positions.extend((record.at <= self.up_to).then_some(position));
            position = links.player;
        }
        let mut state = Player::default();
        for &position in positions.iter().rev() {
            let Record { at, event, .. } = self.log.record(position)?.record;
            state.evolve(at, &event);
        }
        Ok(state.answer(&self.player, self.now, &self.config))
    }
}
